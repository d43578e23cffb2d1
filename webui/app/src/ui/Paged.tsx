import { type ReactNode, useState } from "react";
import { useCommon } from "./strings";

/** Renders the start of a list that may be very long, and more on request. */
export function Paged<T>({
  items,
  size,
  children,
}: {
  items: T[];
  size: number;
  children: (item: T, index: number) => ReactNode;
}) {
  const t = useCommon();
  const [shown, setShown] = useState(size);
  return (
    <>
      {items.slice(0, shown).map((item, index) => children(item, index))}
      {items.length > shown && (
        <button type="button" className="button quiet" onClick={() => setShown(shown * 2)}>
          {t.showMore(items.length - shown)}
        </button>
      )}
    </>
  );
}
