import { type MouseEvent, useEffect } from "react";
import { onEvent } from "@/lib/events";
import { useQuery } from "@/lib/query";
import { reveal } from "@/lib/reveal";
import { call } from "@/lib/rpc";
import { Failure } from "@/ui/Notice";
import { useAction } from "@/ui/useAction";
import { useStrings } from "./strings";

const risks = ["deletes", "network", "extends"] as const;

/** Shows the whole call, as the session has it, for as long as it waits. The notification's own text may be clipped. */
export function OpenApproval({ session, id, onDecided }: { session: string; id: string; onDecided: () => void }) {
  const t = useStrings();
  const { busy, error, run } = useAction();
  const { data, reload } = useQuery("session.get", { session, limit: 1 });
  useEffect(() => onEvent(({ actor, seq }) => seq && actor === `session/${session}` && reload()), [session, reload]);

  const approval = data?.approval;
  if (approval?.id !== id) return null;
  if (approval.question) return <a href={`#/chat/${encodeURIComponent(session)}`}>{t.answer}</a>;

  // The list moves when an approval closes, and a double click must not answer another.
  const decide = (allow: boolean) => (event: MouseEvent) =>
    event.detail < 2 && run(() => call("session.approve", { session, approval: id, allow }).then(onDecided));
  return (
    <>
      <div className="row wrap">
        <strong>{t.asks(approval.tool)}</strong>
        {risks
          .filter((name) => approval.risk[name])
          .map((name) => (
            <span key={name} className="badge warning">
              {t.risks[name]}
            </span>
          ))}
      </div>
      <pre className="code" tabIndex={0}>
        {reveal(JSON.stringify(approval.arguments, null, 2))}
      </pre>
      <Failure error={error} />
      <fieldset className="row end" disabled={busy}>
        <button className="button" onClick={decide(false)}>
          {t.deny}
        </button>
        <button className="button primary" onClick={decide(true)}>
          {t.allow}
        </button>
      </fieldset>
    </>
  );
}
