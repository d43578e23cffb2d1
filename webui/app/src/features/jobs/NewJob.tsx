import { type ChangeEvent, useState } from "react";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Fold } from "@/ui/Fold";
import { useStrings } from "./strings";
import { rulesOf } from "./text";

export function NewJob({ onClose }: { onClose: () => void }) {
  const t = useStrings();
  const [form, setForm] = useState({ command: "", workspace: "", gate: "", health: "", interval: "30", metrics: "" });
  const field = (name: keyof typeof form) => ({
    className: "input mono",
    value: form[name],
    spellCheck: false,
    autoCapitalize: "off",
    onChange: (e: ChangeEvent<{ value: string }>) => setForm({ ...form, [name]: e.target.value }),
  });
  const probe = (script: string) => (script.trim() ? { script, intervalSec: Number(form.interval) } : undefined);
  const start = async () => {
    const { id } = await call("job.run", {
      command: form.command,
      workspace: form.workspace.trim(),
      gate: probe(form.gate),
      health: probe(form.health),
      rules: rulesOf(form.metrics),
    });
    navigate(`#/jobs/${id}`);
  };

  return (
    <Dialog title={t.newJob} verb={t.start} onSubmit={start} onClose={onClose}>
      <label className="field">
        <span>{t.command}</span>
        <textarea rows={3} required {...field("command")} />
        <span className="muted small">{t.unconfined}</span>
      </label>
      <label className="field">
        <span>{t.workspace}</span>
        <input placeholder={t.defaultWorkspace} {...field("workspace")} />
      </label>
      <Fold summary={t.more}>
        <label className="field">
          <span>{t.gate}</span>
          <input placeholder={t.gateHelp} {...field("gate")} />
        </label>
        <label className="field">
          <span>{t.health}</span>
          <input placeholder={t.healthHelp} {...field("health")} />
        </label>
        <label className="field">
          <span>{t.interval}</span>
          <input type="number" min={1} max={86_400} {...field("interval")} />
        </label>
        <label className="field">
          <span>{t.metrics}</span>
          <textarea rows={2} placeholder="loss=loss: (\S+)" {...field("metrics")} />
          <span className="muted small">{t.metricsHelp}</span>
        </label>
      </Fold>
    </Dialog>
  );
}
