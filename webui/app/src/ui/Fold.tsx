import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** A line that opens. What is folded away is not rendered. */
export function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {summary}
        <ChevronRight className="chevron" />
      </summary>
      {open && <div className="fold-body">{children}</div>}
    </details>
  );
}
