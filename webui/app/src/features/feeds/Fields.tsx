import { Plus, X } from "lucide-react";
import type { ChangeEvent } from "react";
import { Field, Select } from "@/ui/Field";
import { Fold } from "@/ui/Fold";
import { IconButton } from "@/ui/IconButton";
import { type Draft, type Extractor, numberOf, readBack, spellOut } from "./spec";
import { useStrings } from "./strings";

type Typed = ChangeEvent<HTMLInputElement>;

export function Fields({ drafts, onChange }: { drafts: Draft[]; onChange: (drafts: Draft[]) => void }) {
  const t = useStrings();
  const add = () => onChange([...drafts, { key: (drafts.at(-1)?.key ?? 0) + 1, name: "", kind: "path", field: {} }]);
  return (
    <>
      {drafts.map((draft, index) => (
        <OneField
          key={draft.key}
          draft={draft}
          onChange={(changed) => onChange(drafts.with(index, changed))}
          onRemove={() => onChange(drafts.toSpliced(index, 1))}
        />
      ))}
      <div>
        <button type="button" className="button small" onClick={add}>
          <Plus />
          {t.addField}
        </button>
      </div>
    </>
  );
}

function OneField(props: { draft: Draft; onChange: (draft: Draft) => void; onRemove: () => void }) {
  const t = useStrings();
  const { draft, onChange, onRemove } = props;
  const { kind, field } = draft;
  const set = (change: Extractor) => onChange({ ...draft, field: { ...field, ...change } });
  const text = (key: "const" | "path" | "regex" | "prefix" | "suffix") => ({
    label: t.parts[key],
    value: field[key] ?? "",
    onChange: (event: Typed) => set({ [key]: event.target.value || undefined }),
  });
  const number = (key: "group" | "index" | "scale" | "digits") => ({
    label: t.parts[key],
    type: "number",
    defaultValue: field[key],
    onChange: (event: Typed) => set({ [key]: numberOf(event.target.value) }),
  });
  return (
    <div className="card feed-field">
      <IconButton icon={X} label={t.removeField(draft.name)} onClick={onRemove} />
      <div className="feed-grid">
        <Field
          label={t.fieldName}
          required
          value={draft.name}
          onChange={(event) => onChange({ ...draft, name: event.target.value })}
        />
        <Select
          label={t.takenBy}
          value={kind}
          options={t.kinds}
          onChange={(event) => onChange({ ...draft, kind: event.target.value as Draft["kind"] })}
        />
        {kind === "index" ? <Field key={kind} {...number(kind)} /> : <Field key={kind} {...text(kind)} />}
        {kind === "regex" && <Field placeholder="1" {...number("group")} />}
        {kind === "index" && (
          <Field
            label={t.parts.sep}
            placeholder=","
            value={spellOut(field.sep)}
            onChange={(event) => set({ sep: readBack(event.target.value) })}
          />
        )}
      </div>
      <Fold summary={t.formatting}>
        <div className="feed-grid">
          <Field step="any" {...number("scale")} />
          <Field min={0} max={8} {...number("digits")} />
          <Field {...text("prefix")} />
          <Field {...text("suffix")} />
        </div>
        <label className="row">
          <input type="checkbox" checked={!!field.plus} onChange={(event) => set({ plus: event.target.checked })} />
          {t.parts.plus}
        </label>
      </Fold>
    </div>
  );
}
