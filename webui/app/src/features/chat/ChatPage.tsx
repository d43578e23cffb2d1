import "./chat.css";
import { lazy, Suspense, useEffect, useRef, useState } from "react";
import { call } from "@/lib/rpc";
import { load, save } from "@/lib/saved";
import { useStore } from "@/lib/store";
import { Failure } from "@/ui/Notice";
import { PageHeader } from "@/ui/Page";
import { complain } from "@/ui/Toast";
import { ApprovalPrompt } from "./ApprovalPrompt";
import { ChatHeader } from "./ChatHeader";
import { Composer, type ComposerHandle } from "./Composer";
import { CommandReply } from "./CommandReply";
import { Conversation } from "./Conversation";
import { NewChat } from "./NewChat";
import { commandReply, discard, outbox, send, type Unsent } from "./outbox";
import { closePanel, panel } from "./panel";
import { type Choices, Pickers } from "./Pickers";
import { Plan } from "./Plan";
import { SafetyNote } from "./SafetyNote";
import { useSessions } from "./sessions";
import { useStrings } from "./strings";
import { keepAttachments } from "./useAttachments";
import { useSession } from "./useSession";

const FilePanel = lazy(() => import("./FilePanel"));

/** The path is a chat's id, and may go on with that of a message to show. */
export function ChatPage({ path }: { path: string }) {
  const [id, line] = path.split("/");
  return id ? <Chat id={id} line={line && decodeURIComponent(line)} /> : <NewChat />;
}

function Chat({ id, line }: { id: string; line?: string }) {
  const t = useStrings();
  const { view, error, reload, showEarlier } = useSession(id);
  const listedTitle = useSessions().find((chat) => chat.id === id)?.title;
  const composer = useRef<ComposerHandle>(null);
  const shownFile = useStore(panel);
  useEffect(() => closePanel, []);
  const unsent = useStore(outbox).filter((message) => message.params.session === id);
  // Between the first message's acknowledgement and its events, the session is neither unsent nor known.
  const [starting, setStarting] = useState(false);
  const answered = useStore(commandReply)?.session === id; // by a command, which made no session
  const startingNow = !view && (unsent.length > 0 ? unsent.some((message) => !message.refusal) : starting && !answered);
  if (startingNow !== starting) setStarting(startingNow);
  const [takenBack, setTakenBack] = useState<string>();
  if (view === null && unsent.length === 0 && !starting) return <NewChat id={id} />;

  const takeBack = (message: Unsent) => {
    save(`draft.${id}`, [message.params.text, load(`draft.${id}`)].filter(Boolean).join("\n\n"));
    if (message.params.attachments?.length) keepAttachments(id, message.params.attachments);
    discard(message);
    setTakenBack(message.params.id); // the composer starts again, from that draft
  };
  const running = view ? view.status !== "idle" : false;
  const configure = (choices: Choices) => call("session.configure", { session: id, ...choices }).then(reload, complain);
  const stop = () => call("session.stop", { session: id }).catch(complain);
  // Until the session exists, each message must say what the first one chose.
  const { workspace, style, mode, model } = (!view && unsent[0]?.params) || {};
  return (
    <div className="chat">
      <div className="chat-main">
        {view ? <ChatHeader view={view} /> : <PageHeader title={listedTitle || t.newChat} />}
        <Conversation view={view} wanted={line} unsent={unsent} onShowEarlier={showEarlier} onTakeBack={takeBack} />
        <div className="column dock">
          <Failure error={error} />
          {view && <Plan goal={view.goal} todos={view.todos ?? []} />}
          <CommandReply session={id} />
          {view?.approval && <ApprovalPrompt key={view.approval.id} session={id} approval={view.approval} />}
          <Composer
            key={takenBack}
            ref={composer}
            draftKey={id}
            workspace={view?.workspace ?? workspace ?? ""}
            onSend={(message) => send({ ...message, session: id, workspace, style, mode, model })}
            onStop={running ? stop : undefined}
          >
            {view && <Pickers style={view.style} mode={view.mode} model={view.model} onChange={configure} />}
          </Composer>
          <SafetyNote mode={view?.mode} />
        </div>
      </div>
      {view && shownFile !== undefined && (
        <Suspense>
          <FilePanel
            workspace={view.workspace}
            path={shownFile}
            onMention={(path) => composer.current?.mention(path)}
          />
        </Suspense>
      )}
    </div>
  );
}
