import { Shrink, Undo2 } from "lucide-react";
import { compact, dollars, dotted } from "@/lib/format";
import { word } from "@/lib/i18n";
import { LineCounts } from "@/ui/Diff";
import { Fold } from "@/ui/Fold";
import { Markdown } from "@/ui/Markdown";
import { Failure, Notice } from "@/ui/Notice";
import { Paged } from "@/ui/Paged";
import { panel } from "./panel";
import { useStrings } from "./strings";
import type { Note, Report } from "./types";

/** Something that Kalo itself said. */
export function NoteView({ note, onUndo, onAgain }: { note: Note; onUndo?: () => void; onAgain?: () => void }) {
  const t = useStrings();
  const { report } = note;
  if (note.kind === "compaction") {
    const summary = (
      <>
        <Shrink />
        {t.noteKinds.compaction}
      </>
    );
    return (
      <Fold summary={summary}>
        <Markdown text={note.text ?? ""} />
      </Fold>
    );
  }
  if (!report) {
    return (
      <Notice>
        <b>{word(t.noteKinds, note.kind)}</b> · {note.text}
      </Notice>
    );
  }
  // Trying again replaces the turn, so it is not offered where that would throw work away.
  const again = onAgain && !report.spent.calls && (
    <button className="button small" onClick={onAgain}>
      {t.tryAgain}
    </button>
  );
  return (
    <>
      {report.outcome === "stopped" ? (
        <Notice>{report.error || t.stopped}</Notice>
      ) : (
        <Failure error={report.error} action={again} />
      )}
      <Changes changes={report.changes ?? []} onUndo={onUndo} />
      <Spending spent={report.spent} />
      {report.judge && <Spending label={t.judge} spent={report.judge} />}
    </>
  );
}

function Spending({ label, spent }: { label?: string; spent: Report["spent"] }) {
  const t = useStrings();
  if (!spent.calls) return null;
  const parts = [
    label,
    t.calls(spent.calls),
    spent.input + spent.output > 0 && t.tokens(compact(spent.input), compact(spent.output)),
    spent.cached > 0 && t.cached(Math.round((spent.cached / spent.input) * 100)),
    spent.cost > 0 && dollars(spent.cost),
  ];
  return <p className="spending">{dotted(...parts)}</p>;
}

function Changes({ changes, onUndo }: { changes: NonNullable<Report["changes"]>; onUndo?: () => void }) {
  const t = useStrings();
  if (changes.length === 0) return null;
  return (
    <section className="card changes">
      <div className="card-row">
        <b className="grow">{t.changed(changes.length)}</b>
        {onUndo && changes.some((change) => !change.unsaved) && (
          <button className="button small" onClick={onUndo}>
            <Undo2 />
            {t.undo}
          </button>
        )}
      </div>
      <Paged items={changes} size={8}>
        {({ path, kind, added, removed, unsaved }) => (
          <div key={path} className="card-row">
            <button
              className="mono clip changed-file"
              title={path}
              disabled={kind === "deleted"}
              onClick={() => panel.set(path)}
            >
              {path}
            </button>
            <span className="muted small">{word(t.changeKinds, kind)}</span>
            {unsaved && <span className="badge warning">{t.unsaved}</span>}
            <span className="grow" />
            <LineCounts added={added} removed={removed} />
          </div>
        )}
      </Paged>
    </section>
  );
}
