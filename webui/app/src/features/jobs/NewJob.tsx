import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Field, TextBox } from "@/ui/Field";
import { Fold } from "@/ui/Fold";
import { useForm } from "@/ui/Form";
import { useStrings } from "./strings";
import { rulesOf } from "./text";

export function NewJob({ onClose }: { onClose: () => void }) {
  const t = useStrings();
  const [form, bind] = useForm({ command: "", workspace: "", gate: "", health: "", interval: "30", metrics: "" });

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
      <TextBox label={t.command} help={t.unconfined} rows={3} required {...bind("command")} />
      <Field label={t.workspace} placeholder={t.defaultWorkspace} {...bind("workspace")} />
      <Fold summary={t.more}>
        <Field label={t.gate} className="input mono" placeholder={t.gateHelp} {...bind("gate")} />
        <Field label={t.health} className="input mono" placeholder={t.healthHelp} {...bind("health")} />
        <Field label={t.interval} type="number" min={1} max={86_400} {...bind("interval")} />
        <TextBox label={t.metrics} help={t.metricsHelp} rows={2} placeholder="loss=loss: (\S+)" {...bind("metrics")} />
      </Fold>
    </Dialog>
  );
}
