import { Folder } from "lucide-react";
import { useId, useState } from "react";
import { navigate } from "@/lib/route";
import { useServer } from "@/lib/server";
import { useStore } from "@/lib/store";
import { PageHeader } from "@/ui/Page";
import { type Composed, Composer } from "./Composer";
import { CommandReply } from "./CommandReply";
import { newID, send } from "./outbox";
import { type Choices, Pickers } from "./Pickers";
import { SafetyNote } from "./SafetyNote";
import { chooseWorkspace, nextWorkspace, useSessions } from "./sessions";
import { useStrings } from "./strings";

/** A chat that has no messages yet. Its settings travel with the first one. */
export function NewChat({ id }: { id?: string }) {
  const t = useStrings();
  const info = useServer();
  const [choices, setChoices] = useState<Choices>({});
  const workspace = useStore(nextWorkspace);
  const mode = choices.mode ?? info?.mode;

  const start = (message: Composed) => {
    const session = id ?? newID();
    send({ ...message, ...choices, session, workspace: workspace.trim() || undefined });
    navigate(`#/chat/${session}`);
  };
  return (
    <>
      <PageHeader title={t.newChat} />
      <div className="column welcome">
        <h2>{t.greeting}</h2>
        <CommandReply session={id} />
        <Composer draftKey={id ?? ""} workspace={workspace.trim()} onSend={start}>
          <Pickers
            style={choices.style}
            mode={mode}
            model={choices.model ?? info?.model}
            onChange={(c) => setChoices({ ...choices, ...c })}
          />
        </Composer>
        <WorkspaceField value={workspace} onChange={chooseWorkspace} />
        <SafetyNote mode={mode} />
      </div>
    </>
  );
}

function WorkspaceField({ value, onChange }: { value: string; onChange: (folder: string) => void }) {
  const t = useStrings();
  const list = useId();
  const recent = [...new Set(useSessions().map((session) => session.workspace))].slice(0, 20);
  return (
    <label className="row muted small workspace-field">
      <Folder />
      {t.workspace}
      <input
        className="input grow mono"
        list={list}
        value={value}
        placeholder={useServer()?.workspace}
        spellCheck={false}
        autoCapitalize="off"
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={list}>
        {recent.map((folder) => (
          <option key={folder} value={folder} />
        ))}
      </datalist>
    </label>
  );
}
