import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Prompt, SavePrompt } from "@/api.gen";
import { useQuery, useReloadOnFocus } from "@/lib/query";
import { call } from "@/lib/rpc";
import { AddButton } from "@/ui/AddButton";
import { askFirst } from "@/ui/Confirm";
import { CopyButton } from "@/ui/CopyButton";
import { Dialog } from "@/ui/Dialog";
import { Field, TextBox } from "@/ui/Field";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Failure } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { useCommon } from "@/ui/strings";
import { useStrings } from "./strings";

export default function PromptsPage() {
  const t = useStrings();
  const common = useCommon();
  const { data, error, reload } = useQuery("prompts.list", {});
  const [editing, setEditing] = useState<SavePrompt>();
  useReloadOnFocus(reload);

  const remove = ({ id, title }: Prompt) =>
    askFirst({
      title: t.deletePrompt(title),
      text: t.deleteWarning,
      run: () => call("prompts.delete", { id }).then(reload),
    });
  const addButton = <AddButton label={t.add} onClick={() => setEditing({ title: "", content: "" })} />;
  return (
    <Page title={t.title} actions={addButton}>
      <Loading data={data} error={error} />
      <p className="muted">{t.help}</p>
      {data?.prompts.length === 0 && <p className="empty">{t.none}</p>}
      {data?.prompts.map((prompt) => {
        const { id, title, content } = prompt;
        const command = `/prompt use ${handleOf(prompt, data.prompts)}`;
        return (
          <section key={id} className="card card-body" aria-label={title}>
            <div className="row">
              <h2 className="grow clip">{title}</h2>
              {!prompt.error && (
                <IconButton icon={Pencil} label={common.edit} onClick={() => setEditing({ id, title, content })} />
              )}
              <IconButton icon={Trash2} label={common.delete} onClick={() => remove(prompt)} />
            </div>
            {prompt.error ? (
              <Failure error={prompt.error} />
            ) : (
              <>
                <p className="two-lines">{content}</p>
                <div className="row">
                  <span className="mono muted clip">{command}</span>
                  <CopyButton text={() => command} />
                </div>
              </>
            )}
          </section>
        );
      })}
      {editing && (
        <Dialog
          title={editing.id ? common.edit : t.add}
          editor
          onSubmit={() => call("prompts.save", editing).then(reload)}
          onClose={() => setEditing(undefined)}
        >
          <Field
            label={t.name}
            required
            value={editing.title}
            onChange={(event) => setEditing({ ...editing, title: event.target.value })}
          />
          <TextBox
            label={t.content}
            rows={14}
            required
            value={editing.content}
            onChange={(event) => setEditing({ ...editing, content: event.target.value })}
          />
        </Dialog>
      )}
    </Page>
  );
}

/** Names a prompt by its title, which is easier to remember than its id, unless that could mean another. */
function handleOf(prompt: Prompt, all: Prompt[]): string {
  const starts = (name: string) => name.toLowerCase().startsWith(prompt.title.toLowerCase());
  return all.some((other) => other !== prompt && (starts(other.title) || starts(other.id))) ? prompt.id : prompt.title;
}
