import { Pencil, Pin, PinOff, Trash2 } from "lucide-react";
import { useState } from "react";
import type { MemoryCard, Recollection } from "@/api.gen";
import { moment } from "@/lib/format";
import { call } from "@/lib/rpc";
import { askFirst } from "@/ui/Confirm";
import { Dialog } from "@/ui/Dialog";
import { Field, TextBox } from "@/ui/Field";
import { IconButton } from "@/ui/IconButton";
import { Notice } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { useStrings } from "./strings";

export function Card({ card, lit, onEdit }: { card: MemoryCard; lit?: Recollection; onEdit: () => void }) {
  const t = useStrings();
  const common = useCommon();
  const remove = () =>
    askFirst({
      title: t.deleteMemory(title),
      text: t.deleteWarning,
      run: () => call("memory.delete", { slug, version }),
    });
  const { slug, title, content, version, pinned } = card;
  // Saving is the user's word that the text is theirs to keep, so it also lifts a flag.
  const save = (pinned: boolean) => void call("memory.save", { slug, title, content, version, pinned }).catch(complain);
  const allowButton = (
    <button className="button" onClick={() => save(pinned)}>
      {t.allow}
    </button>
  );
  return (
    <section className="card card-body" aria-label={title}>
      <div className="row">
        <h2 className="grow memory-text">{title}</h2>
        {!card.flagged && (
          <IconButton icon={pinned ? PinOff : Pin} label={pinned ? t.unpin : t.pin} onClick={() => save(!pinned)} />
        )}
        <IconButton icon={Pencil} label={common.edit} onClick={onEdit} />
        <IconButton icon={Trash2} label={common.delete} onClick={remove} />
      </div>
      <p className="memory-text">{content}</p>
      {card.flagged && (
        <Notice tone="warning" action={allowButton}>
          {t.flagged(card.flagged)}
        </Notice>
      )}
      <div className="row memory-facts">
        {card.standing && <span className="badge good">{t.standing}</span>}
        {lit && <span className={`badge ${lit.given ? "good" : ""}`}>{t.score(lit.score, lit.given)}</span>}
        {card.tags.map((tag) => (
          <span key={tag} className="badge">
            {tag}
          </span>
        ))}
        <span className="muted small" title={card.source}>
          {moment(card.updated)}
          {card.source && ` · ${t.byKalo}`}
        </span>
      </div>
    </section>
  );
}

/** Writes a new memory, or edits one unless its file has changed since it was opened. */
export function Editor({ card, onClose }: { card?: MemoryCard; onClose: () => void }) {
  const t = useStrings();
  const common = useCommon();
  const [title, setTitle] = useState(card?.title ?? "");
  const [content, setContent] = useState(card?.content ?? "");
  const [tags, setTags] = useState(card?.tags.join(", ") ?? "");
  return (
    <Dialog
      title={card ? common.edit : t.add}
      editor
      onSubmit={() => call("memory.save", { slug: card?.slug, version: card?.version, title, content, tags: [tags] })}
      onClose={onClose}
    >
      <Field label={t.name} required value={title} onChange={(event) => setTitle(event.target.value)} />
      <TextBox label={t.content} rows={8} required value={content} onChange={(e) => setContent(e.target.value)} />
      <Field label={t.tags} help={t.tagsHelp} value={tags} onChange={(event) => setTags(event.target.value)} />
    </Dialog>
  );
}
