import "./sessions.css";
import { ArrowDown, ArrowUp, ChevronRight, Plus, SquarePen } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useCommands } from "@/lib/commands";
import { onSync } from "@/lib/events";
import { useReloadOn } from "@/lib/query";
import { navigate, useRoute } from "@/lib/route";
import { load, save } from "@/lib/saved";
import { useServer } from "@/lib/server";
import { useStore } from "@/lib/store";
import { Menu } from "@/ui/Menu";
import { Failure } from "@/ui/Notice";
import { Paged } from "@/ui/Paged";
import { Spinner } from "@/ui/Spinner";
import { archive, byProject, chooseWorkspace, sessions } from "./sessions";
import { useStrings } from "./strings";
import type { Summary } from "./types";
import { useAttention } from "./useAttention";
import { useChatActions } from "./useChatActions";

export function SessionList() {
  const t = useStrings();
  const { data, error } = useStore(sessions);
  const { name, path } = useRoute();
  const current = name === "chat" ? path.split("/")[0] : undefined;
  const unseen = useAttention(current);
  useEffect(() => onSync(sessions.reload), []);
  useEffect(() => onSync(archive.reload), []);
  useReloadOn(sessions.reload, "session.changed", "session.deleted", "turn.started", "turn.ended");
  useReloadOn(archive.reload, "session.archived");

  const all = data?.sessions ?? [];
  const archivedIDs = new Set(useStore(archive).data?.sessions);
  const projects = byProject(
    all.filter(({ id }) => !archivedIDs.has(id)),
    useServer()?.workspace,
  );
  const archived = all.filter(({ id }) => archivedIDs.has(id));

  const step = (by: number) => {
    const order = projects.flatMap(({ chats }) => chats);
    const next = order[order.findIndex(({ id }) => id === current) + by];
    if (next) navigate(`#/chat/${next.id}`);
  };
  useCommands([
    { label: t.newChat, icon: SquarePen, keys: "Mod+Shift+O", run: () => navigate("#/chat") },
    all.length > 0 && { label: t.nextChat, icon: ArrowDown, keys: "Alt+ArrowDown", run: () => step(1) },
    all.length > 0 && { label: t.previousChat, icon: ArrowUp, keys: "Alt+ArrowUp", run: () => step(-1) },
  ]);

  const row = (chat: Summary) => (
    <Row key={chat.id} chat={chat} current={chat.id === current} unseen={unseen.has(chat.id)} />
  );
  return (
    <>
      <a className="nav-entry" href="#/chat">
        <SquarePen />
        {t.newChat}
      </a>
      <div className="scroller sessions">
        <Failure error={error} />
        {data && all.length === 0 && <p className="muted small">{t.noChats}</p>}
        {projects.map(({ folder, name, chats }) => (
          <Group key={folder} name={name || t.chats} folder={folder} chats={chats} row={row} />
        ))}
        {archived.length > 0 && <Group name={t.archived} chats={archived} row={row} />}
      </div>
    </>
  );
}

interface GroupProps {
  name: string;
  /** Left out for the archive, which starts folded. */
  folder?: string;
  chats: Summary[];
  row: (chat: Summary) => ReactNode;
}

/** A project's chats. Those at work or waiting stay in sight however it is folded. */
function Group({ name, folder, chats, row }: GroupProps) {
  const t = useStrings();
  const [open, setOpen] = useState(() => folder !== undefined && !load(`folded.${folder}`));
  const switchOpen = () => {
    if (folder !== undefined) save(`folded.${folder}`, open ? "yes" : "");
    setOpen(!open);
  };
  const busy = chats.filter(({ status }) => status !== "idle");
  const idle = chats.filter(({ status }) => status === "idle");
  return (
    <div role="group" aria-label={name}>
      <div className="row project">
        <button className="row grow" aria-expanded={open} title={folder} onClick={switchOpen}>
          <span className="clip">{name}</span>
          <ChevronRight className="chevron" />
        </button>
        {folder !== undefined && (
          <a
            className="icon-button"
            href="#/chat"
            aria-label={t.startIn(name)}
            title={t.startIn(name)}
            onClick={() => chooseWorkspace(folder)}
          >
            <Plus />
          </a>
        )}
      </div>
      <Paged items={open ? [...busy, ...idle] : busy} size={folder ? 6 : 30}>
        {row}
      </Paged>
    </div>
  );
}

function Row({ chat, current, unseen }: { chat: Summary; current: boolean; unseen: boolean }) {
  const t = useStrings();
  const { commands, dialogs } = useChatActions(chat.id, chat.title);
  const title = chat.title || t.newChat;
  return (
    <div className="session-row">
      <a className="nav-entry" href={`#/chat/${chat.id}`} title={title} aria-current={current ? "page" : undefined}>
        <span className="clip grow">{title}</span>
        {chat.status === "running" && <Spinner label={t.working} />}
        {chat.status === "waiting" && <span className="badge warning">{t.needsYou}</span>}
        {chat.status === "idle" && unseen && <span className="dot unseen" role="img" aria-label={t.unseen} />}
      </a>
      <span className="session-actions">
        <Menu label={t.options} commands={commands} />
      </span>
      {dialogs}
    </div>
  );
}
