import { useState } from "react";
import type { NoteDomain, NoteInfo } from "@/api.gen";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Field, Select } from "@/ui/Field";
import { complain } from "@/ui/Toast";
import { beside, type Place } from "./place";
import { useDomainLabel } from "./Shelves";
import { useStrings } from "./strings";

interface Props {
  place: Place;
  onClose: () => void;
}

export function NewNote({ title: start, domains, place, onClose }: Props & { title: string; domains: NoteDomain[] }) {
  const t = useStrings();
  const labelOf = useDomainLabel();
  const [title, setTitle] = useState(start);
  const [domain, setDomain] = useState(place.domain || "inbox");
  const choices = domains.some(({ name }) => name === "inbox") ? domains : [{ name: "inbox" }, ...domains];
  const create = async () => {
    const { path } = await call("notes.create", { title, domain });
    navigate(beside(place.domain ? { domain } : {}, path));
  };
  return (
    <Dialog title={t.newNote} verb={t.create} onSubmit={create} onClose={onClose}>
      <Field label={t.noteTitle} required value={title} onChange={(e) => setTitle(e.target.value)} />
      <Select
        label={t.domain}
        options={Object.fromEntries(choices.filter(({ name }) => name).map((choice) => [choice.name, labelOf(choice)]))}
        value={domain}
        onChange={(e) => setDomain(e.target.value)}
      />
    </Dialog>
  );
}

export function Rename({ note, place, onClose }: Props & { note: NoteInfo }) {
  const t = useStrings();
  const [title, setTitle] = useState(note.title);
  const [to, setTo] = useState(note.path);
  const move = async () => {
    const moved = await call("notes.move", { path: note.path, to, title });
    if (moved.problems.length > 0) complain(moved.problems.join("\n"));
    navigate(beside(place, moved.path));
  };
  return (
    <Dialog title={t.rename} onSubmit={move} onClose={onClose}>
      <Field label={t.noteTitle} required value={title} onChange={(e) => setTitle(e.target.value)} />
      <Field label={t.path} help={t.renameHelp} required value={to} onChange={(e) => setTo(e.target.value)} />
    </Dialog>
  );
}
