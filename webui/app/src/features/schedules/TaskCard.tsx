import { Pencil, Play, Square, Trash2 } from "lucide-react";
import type { Firing, ScheduledTask } from "@/api.gen";
import { word } from "@/lib/i18n";
import { useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { Fold } from "@/ui/Fold";
import { IconButton } from "@/ui/IconButton";
import { Failure } from "@/ui/Notice";
import { Paged } from "@/ui/Paged";
import { Spinner } from "@/ui/Spinner";
import { useCommon } from "@/ui/strings";
import { Switch } from "@/ui/Switch";
import { complain } from "@/ui/Toast";
import { useStrings } from "./strings";
import { inZone } from "./time";
import { Webhook } from "./Webhook";

const tones = { alerted: "good", error: "danger", interrupted: "warning" };

export function TaskCard({ item, onEdit, onDelete }: { item: ScheduledTask; onEdit(): void; onDelete(): void }) {
  const t = useStrings();
  const common = useCommon();
  const { task, zone, current, last } = item;
  const { id } = task;
  const name = task.name || id;
  const enabled = task.enabled !== false;
  const outlook = !enabled ? t.paused : item.next ? t.next(inZone(item.next, zone)) : t.onRequest;
  return (
    <section className="card card-body" aria-label={name}>
      <div className="row wrap schedule-head">
        <h2 className="clip grow">{name}</h2>
        <div className="row">
          <IconButton
            icon={current ? Square : Play}
            label={current ? t.stop : t.runNow}
            disabled={!current && !!item.problem}
            onClick={() => call(current ? "schedule.stop" : "schedule.run", { id }).catch(complain)}
          />
          <IconButton icon={Pencil} label={common.edit} onClick={onEdit} />
          <IconButton icon={Trash2} label={common.delete} onClick={onDelete} />
          <Switch
            label={t.enabled}
            on={enabled}
            onChange={(enabled) => call("schedule.enable", { id, enabled }).catch(complain)}
          />
        </div>
      </div>
      <p className="muted small">
        {word(t.kinds, task.kind)} · <span className="mono">{task.schedule}</span> · {zone}
        {!item.problem && ` · ${outlook}`}
      </p>
      <Failure error={item.problem} />
      {current ? (
        <p className="row small">
          <Spinner />
          <span className={item.status === "waiting" ? "warning" : "muted"}>
            {item.status === "waiting" ? t.waiting : t.running}
          </span>
          {current.session && <a href={`#/chat/${current.session}`}>{t.openChat}</a>}
        </p>
      ) : (
        last && <Run run={last} zone={zone} brief />
      )}
      {item.failures > 1 && <p className="warning small">{t.failures(item.failures)}</p>}
      <div>
        <Fold summary={t.history}>
          <History key={`${last?.id} ${current?.id}`} id={id} zone={zone} />
        </Fold>
        <Fold summary={item.webhook ? t.webhookOn : t.webhook}>
          <Webhook id={id} on={item.webhook} />
        </Fold>
      </div>
    </section>
  );
}

function History({ id, zone }: { id: string; zone: string }) {
  const t = useStrings();
  const { data, error } = useQuery("schedule.history", { id });
  return (
    <>
      <Failure error={error} />
      {data?.runs?.length === 0 && <p className="muted small">{t.neverRan}</p>}
      <Paged items={data?.runs ?? []} size={10}>
        {(run) => <Run key={run.id} run={run} zone={zone} />}
      </Paged>
    </>
  );
}

function Run({ run, zone, brief }: { run: Firing; zone: string; brief?: boolean }) {
  const t = useStrings();
  const result = run.result ?? "";
  return (
    <>
      <p className="row wrap small">
        <span className={`badge ${word(tones, result, "muted")}`}>{word(t.results, result)}</span>
        <span className="muted">
          {inZone(run.started, zone)} · {word(t.causes, run.cause)}
        </span>
        {run.session && <a href={`#/chat/${run.session}`}>{t.openChat}</a>}
      </p>
      {run.output &&
        (brief ? <p className="two-lines small">{run.output}</p> : <pre className="code">{run.output}</pre>)}
    </>
  );
}
