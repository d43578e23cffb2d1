import { ArrowLeft, History, Pencil, Trash2, Undo2 } from "lucide-react";
import { type KeyboardEvent, useDeferredValue, useEffect, useRef, useState } from "react";
import type { NoteFile } from "@/api.gen";
import { word } from "@/lib/i18n";
import { useLive } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call, Refusal } from "@/lib/rpc";
import { load, save } from "@/lib/saved";
import { Dialog } from "@/ui/Dialog";
import { IconButton } from "@/ui/IconButton";
import { Failure, Notice } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { useAction } from "@/ui/useAction";
import { Rename } from "./dialogs";
import { beside, type Place } from "./place";
import { Preview } from "./Preview";
import { useStrings } from "./strings";
import { bodyOf, editable, rangeOfLine, withEdit } from "./text";
import { Copies } from "./Trash";
import { useDraft } from "./useDraft";

const nothing = { content: "", revision: "" };

interface Props {
  path: string;
  place: Place;
  onMissing: (title: string) => void;
}

/** The third column. */
export function Editor({ path, place, onMissing }: Props) {
  const t = useStrings();
  const common = useCommon();
  const query = useLive("notes.read", { path });
  const gone = query.error instanceof Refusal && query.error.code === "not_found";
  const file = gone ? undefined : query.data;
  const draft = useDraft(path, gone ? nothing : file);
  const { busy, error, run } = useAction();
  const [mode, setMode] = useState(load("notes.mode") || "both");
  const [panel, setPanel] = useState<"rename" | "delete" | "versions">();
  const text = editable(draft.content);
  const body = bodyOf(useDeferredValue(text));

  const close = () => setPanel(undefined);
  const store = (over?: string) => run(() => draft.save(over).finally(query.reload));
  const setField = async (key: string, value: string) => {
    const revision = await draft.save();
    await call("notes.set_field", { path, revision, key, value });
    if (draft.dirty) draft.discard();
  };
  const leave = async () => {
    draft.forget();
    const queue = place.view === "review" ? await call("notes.list", { unreviewed: true, limit: 1 }) : undefined;
    navigate(beside(place, queue?.notes[0]?.path));
  };
  const pass = () => run(() => setField("_reviewed", "true").then(place.view === "review" ? leave : query.reload));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!busy) store();
  };

  return (
    <article className="kb-editor" aria-label={file?.note.title ?? path} onKeyDown={onKeyDown}>
      <div className="row wrap kb-bar">
        <IconButton className="kb-back" icon={ArrowLeft} label={t.back} onClick={() => navigate(beside(place))} />
        <span className="grow clip mono muted" title={path}>
          {path}
        </span>
        {file && (
          <IconButton icon={Pencil} label={t.rename} disabled={draft.dirty} onClick={() => setPanel("rename")} />
        )}
        <IconButton icon={History} label={t.versions} onClick={() => setPanel(panel ? undefined : "versions")} />
        {file && <IconButton icon={Trash2} label={common.delete} onClick={() => setPanel("delete")} />}
      </div>
      <div className="row wrap kb-bar">
        <div className="kb-modes">
          {Object.entries(t.modes).map(([name, label]) => (
            <button
              key={name}
              aria-pressed={mode === name}
              onClick={() => {
                setMode(name);
                save("notes.mode", name);
              }}
            >
              {label}
            </button>
          ))}
        </div>
        {file && <Status file={file} disabled={busy} onChange={(status) => run(() => setField("status", status))} />}
        <span className="grow" />
        {draft.dirty && <IconButton icon={Undo2} label={t.discard} onClick={draft.discard} />}
        <button className="button small primary" disabled={!draft.dirty || busy} onClick={() => store()}>
          {draft.dirty ? common.save : t.saved}
        </button>
      </div>

      <div className="kb-notices">
        {draft.overtaken && !busy ? (
          <Overtaken theirs={file?.content} onKeep={() => store(file?.revision ?? "")} />
        ) : (
          <Failure error={error ?? query.error ?? file?.note.problem} />
        )}
        {file?.note.unreviewed && (
          <Notice
            tone="warning"
            action={
              <button className="button small" disabled={busy} onClick={pass}>
                {t.pass}
              </button>
            }
          >
            {t.unreviewed}
          </Notice>
        )}
        {panel === "versions" && <Copies path={path} onRestored={close} />}
      </div>

      {(file || draft.dirty) && (
        <div className="kb-panes">
          {mode !== "preview" && (
            <Source
              text={text}
              line={Number(place.line)}
              readOnly={!!file?.note.problem}
              onChange={(edited) => draft.type(withEdit(draft.content, edited))}
            />
          )}
          {mode !== "source" && (
            <section className="kb-preview stack" aria-label={t.modes.preview}>
              <h2>{file?.note.title}</h2>
              <Preview note={file?.note} text={body} place={place} onMissing={onMissing} />
            </section>
          )}
        </div>
      )}
      {!!file?.backlinks.length && (
        <nav className="row wrap kb-backlinks small" aria-label={t.backlinks}>
          <span className="muted">{t.backlinks}</span>
          {file.backlinks.map((note) => (
            <a key={note.path} className="clip" href={beside(place, note.path)}>
              {note.title}
            </a>
          ))}
        </nav>
      )}

      {file && panel === "rename" && <Rename note={file.note} place={place} onClose={close} />}
      {file && panel === "delete" && (
        <Dialog
          title={t.deleteNote(file.note.title)}
          verb={common.delete}
          danger
          onSubmit={() => call("notes.delete", { path, revision: file.revision }).then(leave)}
          onClose={close}
        >
          <p>{t.deleteHelp}</p>
        </Dialog>
      )}
    </article>
  );
}

function Status({ file, disabled, onChange }: { file: NoteFile; disabled: boolean; onChange: (to: string) => void }) {
  const t = useStrings();
  const status = file.note.status ?? "";
  return (
    <select
      className="input kb-status"
      aria-label={t.status}
      value={status}
      disabled={disabled}
      onChange={(e) => onChange(e.target.value)}
    >
      {[...new Set([...Object.keys(t.statuses), status])].map((name) => (
        <option key={name} value={name}>
          {word(t.statuses, name)}
        </option>
      ))}
    </select>
  );
}

function Overtaken({ theirs, onKeep }: { theirs?: string; onKeep: () => void }) {
  const t = useStrings();
  return (
    <>
      <Notice
        tone="danger"
        action={
          <button className="button small" onClick={onKeep}>
            {t.keepMine}
          </button>
        }
      >
        {t.changed}
      </Notice>
      <p className="muted small">{t.theirs}</p>
      <pre className="code">{theirs ?? t.deleted}</pre>
    </>
  );
}

interface SourceProps {
  text: string;
  /** A line to bring into view and select. */
  line: number;
  readOnly: boolean;
  onChange: (text: string) => void;
}

function Source({ text, line, readOnly, onChange }: SourceProps) {
  const t = useStrings();
  const ref = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!line) return;
    const box = ref.current!;
    const [start, end] = rangeOfLine(box.value, line);
    // Browsers scroll to a caret when the focus arrives, but not to a selection.
    box.blur();
    box.setSelectionRange(start, start);
    box.focus();
    box.setSelectionRange(start, end);
  }, [line]);
  return (
    <textarea
      ref={ref}
      className="mono"
      aria-label={t.source}
      spellCheck={false}
      autoCapitalize="off"
      readOnly={readOnly}
      value={text}
      onChange={(e) => onChange(e.target.value)}
    />
  );
}
