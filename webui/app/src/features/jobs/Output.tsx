import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { useQuery } from "@/lib/query";
import { CopyButton } from "@/ui/CopyButton";
import { Failure } from "@/ui/Notice";
import { useJobEvents } from "./live";
import { useStrings } from "./strings";
import { plain } from "./text";

const pageSize = 64 << 10;
const tail = { offset: -pageSize, limit: pageSize };

/** Shows one page of a job's log, so that its size never matters. The last page follows new output. */
export function Output({ id }: { id: string }) {
  const t = useStrings();
  const [range, setRange] = useState(tail);
  const { data: page, error, reload } = useQuery("job.output", { id, ...range });
  useJobEvents(reload, id);
  const text = useMemo(() => plain(page?.text ?? ""), [page?.text]);

  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (text && range === tail && atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, range]);
  const show = (next: typeof tail) => {
    atEnd.current = true;
    setRange(next);
  };

  return (
    <section className="stack" aria-label={t.output}>
      <div className="row wrap">
        <h2 className="grow">{t.output}</h2>
        {page && page.start > page.first && (
          <button
            className="button small"
            onClick={() => show({ offset: Math.max(page.first, page.start - pageSize), limit: pageSize })}
          >
            {t.earlier}
          </button>
        )}
        {page && range !== tail && page.end < page.size && (
          <button className="button small" onClick={() => show({ offset: page.end, limit: pageSize })}>
            {t.later}
          </button>
        )}
        {range !== tail && (
          <button className="button small" onClick={() => show(tail)}>
            {t.latest}
          </button>
        )}
        <CopyButton text={() => text} />
      </div>
      <Failure error={error} />
      {page && page.first > 0 && page.start === page.first && <p className="muted small">{t.dropped}</p>}
      <pre
        ref={box}
        className="code job-output"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
        }}
      >
        {text || (page && <span className="muted">{t.noOutput}</span>)}
      </pre>
    </section>
  );
}
