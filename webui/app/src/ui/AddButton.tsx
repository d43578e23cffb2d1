import { Plus } from "lucide-react";

/** The button in a page's header that makes a new one of what the page lists. */
export function AddButton({ label, ...button }: { label: string; disabled?: boolean; onClick: () => void }) {
  return (
    <button className="button" {...button}>
      <Plus />
      {label}
    </button>
  );
}
