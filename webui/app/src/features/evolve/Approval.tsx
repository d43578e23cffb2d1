import type { GateReport } from "@/api.gen";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { useServer } from "@/lib/server";
import { Field, Select } from "@/ui/Field";
import { Form, useForm } from "@/ui/Form";
import { Failure } from "@/ui/Notice";
import { useAction } from "@/ui/useAction";
import { address } from "./route";
import { useStrings } from "./strings";

function unused(name: string, taken: string[]): string {
  let free = name;
  for (let n = 2; taken.includes(free); n++) free = `${name}-${n}`;
  return free;
}

/** Starts a run on the digest of the report on show, which the server refuses if a file has changed since. */
export function Approval({ dir, report, taken }: { dir: string; report: GateReport; taken: string[] }) {
  const t = useStrings();
  const server = useServer();
  const [form, bind] = useForm({
    name: unused(report.name, taken),
    parallel: "1",
    model: server?.model ?? "",
    tokens: "",
    cost: "",
  });
  const { busy, error, run } = useAction();

  const start = async () => {
    const started = await call("evolve.start", {
      dir,
      approve: report.digest,
      name: form.name.trim(),
      parallel: Number(form.parallel),
      model: form.model,
      max_tokens: Number(form.tokens),
      max_cost: Number(form.cost),
    });
    navigate(address(started.dir, started.name));
  };

  return (
    <Form className="card card-body" onSubmit={() => run(start)}>
      <div className="evolve-fields">
        <Field label={t.runName} required {...bind("name")} />
        <Select label={t.model} options={server?.models.map(({ ref }) => ref) ?? []} {...bind("model")} />
        <Field label={t.parallel} type="number" min={1} max={64} required {...bind("parallel")} />
        <Field label={t.maxTokens} type="number" min={1} placeholder={t.noLimit} {...bind("tokens")} />
        <Field label={t.maxCost} type="number" min={0.01} step="any" placeholder={t.noLimit} {...bind("cost")} />
      </div>
      <Failure error={error} />
      <div className="row wrap end">
        <p className="muted small evolve-promise">{t.approveHelp(report.budget)}</p>
        <button className="button primary" disabled={busy}>
          {t.approve}
        </button>
      </div>
    </Form>
  );
}
