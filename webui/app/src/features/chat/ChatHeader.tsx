import { Folder, FolderTree, FoldVertical, Layers, Shrink, ZoomIn, ZoomOut } from "lucide-react";
import { useCommands } from "@/lib/commands";
import { baseName, compact } from "@/lib/format";
import { useStore } from "@/lib/store";
import { IconButton } from "@/ui/IconButton";
import { Menu } from "@/ui/Menu";
import { PageHeader } from "@/ui/Page";
import { send } from "./outbox";
import { panel } from "./panel";
import { useStrings } from "./strings";
import type { View } from "./types";
import { useChatActions } from "./useChatActions";
import { setZoom, zoom } from "./useZoom";

export function ChatHeader({ view }: { view: View }) {
  const t = useStrings();
  const { commands, dialogs, archived } = useChatActions(view.id, view.title);
  const percent = Math.round(useStore(zoom));
  const filesOpen = useStore(panel) !== undefined;
  const switchFiles = () => panel.set(filesOpen ? undefined : "");
  const shrink = () => send({ session: view.id, text: "/compact" });
  useCommands([
    { label: t.files, icon: FolderTree, keys: "Mod+Shift+E", run: switchFiles },
    ...[
      ...commands,
      { label: t.showLayers, icon: Layers, run: () => send({ session: view.id, text: "/context" }) },
      { label: t.foldTasks, icon: FoldVertical, run: () => send({ session: view.id, text: "/context fold" }) },
      { label: t.compact, icon: Shrink, run: shrink },
      { label: t.zoomIn, icon: ZoomIn, run: () => setZoom(percent + 10) },
      { label: t.zoomOut, icon: ZoomOut, run: () => setZoom(percent - 10) },
    ].map((command) => ({ ...command, detail: t.thisChat })),
  ]);
  return (
    <PageHeader title={view.title || t.newChat}>
      {archived && <span className="badge muted">{t.archived}</span>}
      <span className="row muted small header-workspace" title={view.workspace}>
        <Folder />
        <span className="clip">{baseName(view.workspace)}</span>
      </span>
      <span className="grow" />
      <div className="row header-tools">
        {percent !== 100 && (
          <button className="button quiet small" title={t.resetZoom} onClick={() => setZoom(100)}>
            <ZoomIn />
            {percent}%
          </button>
        )}
        <ContextRing view={view} onCompact={shrink} />
        <IconButton icon={FolderTree} label={t.files} aria-pressed={filesOpen} onClick={switchFiles} />
        <Menu label={t.chatOptions} commands={commands} />
      </div>
      {dialogs}
    </PageHeader>
  );
}

/** How full the model's context is. A click compacts it. */
function ContextRing({ view: { context, window, status }, onCompact }: { view: View; onCompact: () => void }) {
  const t = useStrings();
  if (!context || !window) return null;
  const percent = Math.min(100, Math.ceil((context / window) * 100));
  const label = `${t.context(compact(context), compact(window))} · ${t.compact}`;
  return (
    <button
      className="button quiet small ring"
      data-full={percent >= 80}
      aria-label={`${percent}% · ${label}`}
      title={label}
      disabled={status !== "idle"}
      onClick={onCompact}
    >
      <svg viewBox="0 0 16 16">
        <circle cx="8" cy="8" r="6.5" />
        <circle cx="8" cy="8" r="6.5" pathLength={100} strokeDasharray={`${percent} 100`} />
      </svg>
      {percent}%
    </button>
  );
}
