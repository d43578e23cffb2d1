import { useId, useState } from "react";
import type { Schedule, ScheduledEdit } from "@/api.gen";
import { useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { useServer } from "@/lib/server";
import { Dialog } from "@/ui/Dialog";
import { Field, Select, TextBox } from "@/ui/Field";
import { Failure } from "@/ui/Notice";
import { useStrings } from "./strings";
import { inZone } from "./time";

type TextField = "name" | "kind" | "schedule" | "timezone" | "cwd" | "script" | "sandbox" | "prompt" | "model" | "mode";
type Change = { target: { value: string } };

export function Editor({ edit, defaultZone, onClose }: { edit: ScheduledEdit; defaultZone: string; onClose(): void }) {
  const t = useStrings();
  const server = useServer();
  const zones = useId();
  const [task, setTask] = useState<Schedule>(edit.task);
  const text = (field: TextField) => ({
    value: task[field] ?? "",
    onChange: ({ target }: Change) => setTask({ ...task, [field]: target.value }),
  });
  const number = (field: "timeoutSec" | "cooldownMin") => ({
    type: "number",
    min: 0,
    step: "any",
    defaultValue: task[field],
    onChange: ({ target }: Change) => setTask({ ...task, [field]: Number(target.value) }),
  });
  const isWatch = task.kind !== "agent";
  const models = Object.fromEntries((server?.models ?? []).map(({ ref }) => [ref, ref]));

  return (
    <Dialog
      title={edit.revision ? edit.task.name || edit.task.id : t.add}
      editor
      onSubmit={() => call("schedule.save", { ...edit, task })}
      onClose={onClose}
    >
      <div className="schedule-pair">
        <Field label={t.name} required {...text("name")} />
        <Select label={t.kind} options={t.kinds} {...text("kind")} />
        <Field label={t.when} help={t.whenHelp} required {...text("schedule")}>
          <select className="input schedule-examples" aria-label={t.examples} {...text("schedule")} value="">
            <option value="" disabled>
              {t.examples}
            </option>
            {Object.entries(t.presets).map(([cron, label]) => (
              <option key={cron} value={cron}>
                {label}
              </option>
            ))}
          </select>
        </Field>
        <Field label={t.timezone} placeholder={defaultZone} list={zones} {...text("timezone")} />
      </div>
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone}>{zone}</option>
        ))}
      </datalist>
      {task.schedule.trim() !== "@manual" && (
        <Upcoming cron={task.schedule} zone={task.timezone?.trim() || defaultZone} />
      )}
      {isWatch ? (
        <TextBox label={t.script} help={t.scriptHelp} rows={5} required {...text("script")} />
      ) : (
        <TextBox label={t.prompt} help={t.promptHelp} rows={5} required {...text("prompt")} />
      )}
      <div className="schedule-pair">
        <Field label={t.folder} placeholder={server?.workspace} {...text("cwd")} />
        {isWatch ? (
          <Select label={t.sandbox} options={t.sandboxes} {...text("sandbox")} />
        ) : (
          <Select label={t.mode} options={{ "": t.usual, ...t.modes }} {...text("mode")} />
        )}
        <Field label={t.timeout} placeholder={isWatch ? "60" : "1800"} {...number("timeoutSec")} />
        <Field label={t.cooldown} placeholder="0" {...number("cooldownMin")} />
        {!isWatch && <Select label={t.model} options={{ "": t.usual, ...models }} {...text("model")} />}
      </div>
    </Dialog>
  );
}

function Upcoming({ cron, zone }: { cron: string; zone: string }) {
  const t = useStrings();
  const { data, error } = useQuery("schedule.next", { cron, timezone: zone, count: 4 });
  if (error) return <Failure error={error} />;
  return (
    <div className="field">
      <span>{t.upcoming}</span>
      <ul className="schedule-upcoming" aria-label={t.upcoming}>
        {(data?.times ?? [""]).map((time) => (
          <li key={time} className="badge muted">
            {time ? inZone(time, zone) : "…"}
          </li>
        ))}
      </ul>
    </div>
  );
}
