import "./sessions.css";
import { Pencil, SquarePen, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { onEvent, onSync } from "@/lib/events";
import { navigate, useRoute } from "@/lib/route";
import { call } from "@/lib/rpc";
import { save } from "@/lib/saved";
import { useStore } from "@/lib/store";
import { Dialog } from "@/ui/Dialog";
import { IconButton } from "@/ui/IconButton";
import { Failure } from "@/ui/Notice";
import { Paged } from "@/ui/Paged";
import { Spinner } from "@/ui/Spinner";
import { useCommon } from "@/ui/strings";
import { sessions } from "./sessions";
import { useStrings } from "./strings";
import type { Summary } from "./types";

const listChanges = new Set(["session.changed", "session.deleted", "turn.started", "turn.ended"]);

export function SessionList() {
  const t = useStrings();
  const { data, error } = useStore(sessions);
  const { name, path } = useRoute();
  useEffect(() => onSync(sessions.reload), []);
  useEffect(() => onEvent((event) => listChanges.has(event.type) && sessions.reload()), []);
  const list = data?.sessions ?? [];
  return (
    <>
      <a className="nav-entry" href="#/chat">
        <SquarePen />
        {t.newChat}
      </a>
      <h2 className="sessions-heading">{t.chats}</h2>
      <div className="scroller sessions">
        <Failure error={error} />
        {data && list.length === 0 && <p className="muted small">{t.noChats}</p>}
        <Paged items={list} size={100}>
          {(session) => <Row key={session.id} session={session} current={name === "chat" && path === session.id} />}
        </Paged>
      </div>
    </>
  );
}

function Row({ session, current }: { session: Summary; current: boolean }) {
  const t = useStrings();
  const common = useCommon();
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const [title, setTitle] = useState("");
  const shownTitle = session.title || t.newChat;
  const close = () => setDialog(undefined);

  const startRenaming = () => {
    setTitle(session.title);
    setDialog("rename");
  };
  const rename = () => call("session.rename", { session: session.id, title }).then(sessions.reload);
  const remove = async () => {
    await call("session.delete", { session: session.id });
    save(`draft.${session.id}`, "");
    sessions.reload();
    if (current) navigate("#/chat");
  };
  return (
    <div className="session-row">
      <a
        className="nav-entry"
        href={`#/chat/${session.id}`}
        title={shownTitle}
        aria-current={current ? "page" : undefined}
      >
        <span className="clip grow">{shownTitle}</span>
        {session.status === "running" && <Spinner label={t.working} />}
        {session.status === "waiting" && <span className="badge warning">{t.needsYou}</span>}
      </a>
      <span className="session-actions">
        <IconButton icon={Pencil} label={t.rename} onClick={startRenaming} />
        <IconButton icon={Trash2} label={common.delete} onClick={() => setDialog("delete")} />
      </span>
      {dialog === "rename" && (
        <Dialog title={t.rename} verb={common.save} onSubmit={rename} onClose={close}>
          <input
            className="input"
            aria-label={t.title}
            required
            value={title}
            onChange={(e) => setTitle(e.target.value)}
          />
        </Dialog>
      )}
      {dialog === "delete" && (
        <Dialog title={t.deleteChat} verb={common.delete} danger onSubmit={remove} onClose={close}>
          <p>{t.deleteWarning(shownTitle)}</p>
        </Dialog>
      )}
    </div>
  );
}
