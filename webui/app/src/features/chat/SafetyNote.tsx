import { ShieldOff } from "lucide-react";
import { useServer } from "@/lib/server";
import { useStrings } from "./strings";

/** Says so when commands are not confined, whether by choice or for want of a sandbox. */
export function SafetyNote({ mode }: { mode?: string }) {
  const t = useStrings();
  const sandbox = useServer()?.sandbox;
  const bypass = mode === "bypass";
  if (!bypass && (!sandbox || (sandbox.files && sandbox.network))) return null;
  return (
    <p className={`safety-note ${bypass ? "danger" : "muted"}`} title={bypass ? undefined : sandbox?.detail}>
      <ShieldOff /> {bypass ? t.bypassWarning : sandbox?.files ? t.noNetworkSandbox : t.noSandbox}
    </p>
  );
}
