import "./commandReply.css";
import { Download, X } from "lucide-react";
import { download } from "@/lib/files";
import { baseName } from "@/lib/format";
import { call } from "@/lib/rpc";
import { useStore } from "@/lib/store";
import { IconButton } from "@/ui/IconButton";
import { Markdown } from "@/ui/Markdown";
import { Failure } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { useAction } from "@/ui/useAction";
import { commandReply } from "./outbox";

/** The answer of a command that acted at once, which no conversation holds. */
export function CommandReply({ session }: { session?: string }) {
  const common = useCommon();
  const receipt = useStore(commandReply);
  if (!receipt?.reply || receipt.session !== session) return null;
  return (
    <div className="card command-reply" data-testid="command-reply" role="status">
      <div className="stack grow">
        <Markdown text={receipt.reply} />
        {receipt.files?.map((path) => (
          <Offer key={path} path={path} />
        ))}
      </div>
      <IconButton icon={X} label={common.dismiss} onClick={() => commandReply.set(undefined)} />
    </div>
  );
}

function Offer({ path }: { path: string }) {
  const { busy, error, run } = useAction();
  return (
    <div className="row">
      <button className="button" disabled={busy} onClick={() => run(() => fetchFile(path))}>
        <Download /> <span className="clip">{baseName(path)}</span>
      </button>
      <Failure error={error} />
    </div>
  );
}

async function fetchFile(path: string) {
  const { name, data } = await call("slot.file", { path });
  const text = atob(data ?? "");
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  download(name, bytes);
}
