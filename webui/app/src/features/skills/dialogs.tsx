import { useState } from "react";
import type { SaveSkill, Skill } from "@/api.gen";
import { readBase64 } from "@/lib/files";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Field, TextBox } from "@/ui/Field";
import { useStrings } from "./strings";

const maxMegabytes = 32;

interface Props {
  onSaved: (skill: Skill) => void;
  onClose: () => void;
}

/** Edits a SKILL.md. It keeps the hash that it started with, so that a change made meanwhile is not overwritten. */
export function EditSkill({ title, start, onSaved, onClose }: Props & { title: string; start: SaveSkill }) {
  const [edit, setEdit] = useState(start);
  return (
    <Dialog title={title} editor onSubmit={() => call("skills.save", edit).then(onSaved)} onClose={onClose}>
      <TextBox
        label="SKILL.md"
        rows={22}
        required
        value={edit.content}
        onChange={(event) => setEdit({ ...edit, content: event.target.value })}
      />
    </Dialog>
  );
}

export function ImportSkill({ onSaved, onClose }: Props) {
  const t = useStrings();
  const [file, setFile] = useState<File>();
  const [path, setPath] = useState("");
  const submit = async () => {
    if (!file && !path.trim()) throw new Error(t.chooseOne);
    if (file && file.size > maxMegabytes * 2 ** 20) throw new Error(t.tooLarge(maxMegabytes));
    const source = file ? { fileName: file.name, data: await readBase64(file) } : { path: path.trim() };
    onSaved(await call("skills.import", source));
  };
  return (
    <Dialog title={t.importTitle} verb={t.import} onSubmit={submit} onClose={onClose}>
      {/* Typing a path puts the file aside, so that it is plain which of the two is imported. */}
      <Field
        key={String(path === "")}
        label={t.zip}
        type="file"
        accept=".zip,.skill"
        disabled={path !== ""}
        onChange={(event) => setFile(event.target.files?.[0])}
      />
      <Field
        label={t.path}
        help={t.pathHelp}
        value={path}
        onChange={(event) => {
          setPath(event.target.value);
          setFile(undefined);
        }}
      />
    </Dialog>
  );
}
