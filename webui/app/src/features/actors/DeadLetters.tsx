import { useEffect, useState } from "react";
import { onEvent } from "@/lib/events";
import { language } from "@/lib/i18n";
import { useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Failure } from "@/ui/Notice";
import { Paged } from "@/ui/Paged";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { useStrings } from "./strings";

export function DeadLetters() {
  const t = useStrings();
  const common = useCommon();
  const { data, error, reload } = useQuery("actors.dead_letters", {});
  useEffect(() => onEvent((event) => event.type === "actor.dead_letter" && reload()), [reload]);
  const [dropping, setDropping] = useState<string>();
  const letters = data?.letters ?? [];
  const doomed = letters.find(({ id }) => id === dropping);

  return (
    <section className="card" aria-label={t.deadLetters}>
      <h2 className="card-row">{t.deadLetters}</h2>
      <Failure error={error} />
      {data && letters.length === 0 && <p className="card-row muted">{t.noLetters}</p>}
      <Paged items={letters} size={25}>
        {({ id, actor, message, reason, time }) => (
          <div key={id} className="card-row actor">
            <div className="grow">
              <p className="mono verbatim">
                {message} → {actor}
              </p>
              <p className="danger small verbatim">{reason}</p>
              <p className="muted small">{new Date(time).toLocaleString(language.get())}</p>
            </div>
            <button className="button small" onClick={() => call("actors.retry", { id }).then(reload, complain)}>
              {common.retry}
            </button>
            <button className="button small" onClick={() => setDropping(id)}>
              {t.drop}
            </button>
          </div>
        )}
      </Paged>
      {doomed && (
        <Dialog
          title={t.dropLetter}
          verb={t.drop}
          danger
          onSubmit={() => call("actors.drop", { id: doomed.id }).then(reload)}
          onClose={() => setDropping(undefined)}
        >
          <p className="mono">
            {doomed.message} → {doomed.actor}
          </p>
        </Dialog>
      )}
    </section>
  );
}
