import { Archive, ArchiveRestore, Braces, Download, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Command } from "@/lib/commands";
import { download } from "@/lib/files";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { save } from "@/lib/saved";
import { useStore } from "@/lib/store";
import { askFirst } from "@/ui/Confirm";
import { Dialog } from "@/ui/Dialog";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { archive, sessions } from "./sessions";
import { useStrings } from "./strings";
import { keepAttachments } from "./useAttachments";

/** What can be done to a whole chat, and the dialogs that this opens. */
export function useChatActions(session: string, currentTitle: string) {
  const t = useStrings();
  const common = useCommon();
  const [renaming, setRenaming] = useState(false);
  const [title, setTitle] = useState("");
  const archived = useStore(archive).data?.sessions.includes(session) ?? false;

  const startRenaming = () => {
    setTitle(currentTitle);
    setRenaming(true);
  };
  const rename = () => call("session.rename", { session, title }).then(sessions.reload);
  const switchArchived = () => call("session.archive", { session, archived: !archived }).then(archive.reload, complain);
  const exportAs = (format: string) =>
    call("session.export", { session, format }).then(({ name, text }) => download(name, text), complain);
  const remove = async () => {
    if (archived) await call("session.archive", { session, archived: false }); // its id may be used again
    await call("session.delete", { session });
    save(`draft.${session}`, "");
    keepAttachments(session, []);
    sessions.reload();
    if (location.hash.split("/")[2] === session) navigate("#/chat");
  };

  const commands: Command[] = [
    { label: t.rename, icon: Pencil, run: startRenaming },
    { label: archived ? t.unarchive : t.archive, icon: archived ? ArchiveRestore : Archive, run: switchArchived },
    { label: t.exportAs("Markdown"), icon: Download, run: () => exportAs("markdown") },
    { label: t.exportAs("JSON"), icon: Braces, run: () => exportAs("json") },
    {
      label: common.delete,
      icon: Trash2,
      run: () => askFirst({ title: t.deleteChat, text: t.deleteWarning(currentTitle || t.newChat), run: remove }),
    },
  ];
  const dialogs = renaming && (
    <Dialog title={t.rename} onSubmit={rename} onClose={() => setRenaming(false)}>
      <input className="input" aria-label={t.title} required value={title} onChange={(e) => setTitle(e.target.value)} />
    </Dialog>
  );
  return { commands, dialogs, archived };
}
