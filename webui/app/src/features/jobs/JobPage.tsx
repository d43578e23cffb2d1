import { useState } from "react";
import { useQuery } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Failure } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Spinner } from "@/ui/Spinner";
import { useCommon } from "@/ui/strings";
import { useJobEvents } from "./live";
import { Metrics } from "./Metrics";
import { Output } from "./Output";
import { useStrings } from "./strings";
import { Summary } from "./Summary";

export function JobPage({ id }: { id: string }) {
  const t = useStrings();
  const common = useCommon();
  const { data, error, reload } = useQuery("job.get", { id });
  const [asking, setAsking] = useState<"kill" | "delete">();
  useJobEvents(reload);
  const job = error ? undefined : data;
  const facts = [
    [t.command, job?.command],
    [t.workspace, job?.workspace],
    [t.gate, job?.gate?.script],
    [t.health, job?.health?.script],
  ].filter(([, value]) => value);

  return (
    <Page
      title={id}
      actions={
        <>
          <a className="button quiet" href="#/jobs">
            {t.all}
          </a>
          {job && (
            <button className="button" onClick={() => setAsking(job.status === "running" ? "kill" : "delete")}>
              {job.status === "running" ? t.kill : common.delete}
            </button>
          )}
        </>
      }
    >
      <Failure error={error} />
      {!data && !error && <Spinner />}
      {job && (
        <>
          <section className="card">
            <div className="card-row">
              <Summary job={job} />
            </div>
            <dl className="card-row job-facts small">
              {facts.map(([name, value]) => (
                <div key={name}>
                  <dt className="muted">{name}</dt>
                  <dd className="mono verbatim">{value}</dd>
                </div>
              ))}
            </dl>
            {job.session && (
              <div className="card-row small">
                <a href={`#/chat/${job.session}`}>{t.chat}</a>
              </div>
            )}
          </section>
          <Metrics id={id} />
          <Output id={id} />
        </>
      )}
      {asking === "kill" && (
        <Dialog
          title={t.killJob}
          verb={t.kill}
          danger
          onSubmit={() => call("job.kill", { id }).then(reload)}
          onClose={() => setAsking(undefined)}
        >
          <p className="mono">{job?.label}</p>
        </Dialog>
      )}
      {asking === "delete" && (
        <Dialog
          title={t.deleteJob}
          verb={common.delete}
          danger
          onSubmit={() => call("job.delete", { id }).then(() => navigate("#/jobs"))}
          onClose={() => setAsking(undefined)}
        >
          <p className="mono">{job?.label}</p>
        </Dialog>
      )}
    </Page>
  );
}
