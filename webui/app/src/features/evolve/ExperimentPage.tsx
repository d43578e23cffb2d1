import { ListX, MessageSquare } from "lucide-react";
import { useState } from "react";
import type { SearchSummary } from "@/api.gen";
import { baseName, dotted, moment } from "@/lib/format";
import { useQuery, useReloadOnFocus } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { IconButton } from "@/ui/IconButton";
import { Failure, Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { complain } from "@/ui/Toast";
import { visitDesigner } from "./design";
import { Design } from "./Experiments";
import { Gate } from "./Gate";
import { Status } from "./parts";
import { address } from "./route";
import { figure } from "./scores";
import { useStrings } from "./strings";

export function ExperimentPage({ dir }: { dir: string }) {
  const t = useStrings();
  // Polled: the spec is written by a chat or an editor, which is no event.
  const list = useQuery("evolve.experiments", {}, 3000);
  const { data, error, reload } = useQuery("evolve.runs", { dir }, 3000);
  const [asking, setAsking] = useState<"design" | "forget">();
  const close = () => setAsking(undefined);
  const experiment = list.data?.experiments.find((other) => other.dir === dir);
  const runs = data?.runs ?? [];
  useReloadOnFocus(reload);

  return (
    <Page
      title={baseName(dir)}
      actions={
        <>
          <a className="button quiet" href="#/evolve">
            {t.all}
          </a>
          <IconButton icon={ListX} label={t.forget} onClick={() => setAsking("forget")} />
          <button
            className="button"
            onClick={() => visitDesigner(dir).then((found) => found || setAsking("design"), complain)}
          >
            <MessageSquare />
            {t.design}
          </button>
        </>
      }
    >
      <p className="mono muted verbatim">{dir}</p>
      {experiment?.task && <p className="verbatim">{experiment.task}</p>}
      <Failure error={experiment?.problem || error} />
      {runs.length > 0 && (
        <>
          <h2>{t.runs}</h2>
          <section className="card link-list" aria-label={t.runs}>
            <Paged items={runs} size={8}>
              {(run) => <Row key={run.name} run={run} />}
            </Paged>
          </section>
        </>
      )}
      {experiment?.has_spec === false ? (
        <Notice>{t.noSpec}</Notice>
      ) : (
        <Gate dir={dir} taken={runs.map((run) => run.name)} />
      )}
      {asking === "design" && <Design dir={dir} onClose={close} />}
      {asking === "forget" && (
        <Dialog
          title={t.forget}
          verb={t.remove}
          onSubmit={() => call("evolve.forget", { dir }).then(() => navigate("#/evolve"))}
          onClose={close}
        >
          <p>{t.forgetHelp}</p>
        </Dialog>
      )}
    </Page>
  );
}

function Row({ run }: { run: SearchSummary }) {
  const t = useStrings();
  const started = run.started && moment(run.started);
  return (
    <a className="card-row" href={address(run.dir, run.name)}>
      <div className="grow">
        <div className="row">
          <strong className="clip">{run.name}</strong>
          <Status status={run.status} />
        </div>
        <p className="muted small">{dotted(started, t.tried(run.done, run.budget))}</p>
      </div>
      <span className="mono">{figure(run.best_score)}</span>
    </a>
  );
}
