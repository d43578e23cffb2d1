import { useState } from "react";
import type { InboundHook } from "@/api.gen";
import { call } from "@/lib/rpc";
import { CopyButton } from "@/ui/CopyButton";
import { Failure } from "@/ui/Notice";
import { useAction } from "@/ui/useAction";
import { useStrings } from "./strings";

/** A task's webhook. Its secret is fetched only when asked for, and forgotten when this is folded away. */
export function Webhook({ id, on }: { id: string; on: boolean }) {
  const t = useStrings();
  const [hook, setHook] = useState<InboundHook>();
  const { busy, error, run } = useAction();
  const button = (label: string, request: () => Promise<InboundHook>) => (
    <button className="button small" disabled={busy} onClick={() => run(() => request().then(setHook))}>
      {label}
    </button>
  );
  const set = (enabled: boolean) => () => call("schedule.set_webhook", { id, enabled });
  const example =
    on &&
    hook?.secret &&
    `curl ${new URL(`.${hook.path}`, location.href)} -H 'Authorization: Bearer ${hook.secret}' --data hello`;
  return (
    <>
      <p className="muted small">{t.webhookHelp}</p>
      {example && (
        <div className="row">
          <pre className="code grow">{example}</pre>
          <CopyButton text={() => example} />
        </div>
      )}
      <div className="row wrap">
        {on && !example && button(t.showSecret, () => call("schedule.webhook", { id }))}
        {on && button(t.newSecret, set(true))}
        {button(on ? t.turnOff : t.turnOn, set(!on))}
      </div>
      <Failure error={error} />
    </>
  );
}
