import type { JobInfo } from "@/api.gen";
import { dotted, moment } from "@/lib/format";
import { word } from "@/lib/i18n";
import { useStrings } from "./strings";
import { clock } from "./text";

const tones: Record<string, string> = { running: "job-running", completed: "good", failed: "danger", killed: "muted" };

export function Summary({ job }: { job: JobInfo }) {
  const t = useStrings();
  const { started_at: start, finished_at: end } = job;
  const facts = [
    job.id,
    start && moment(start),
    start && end && t.took(clock(Date.parse(end) - Date.parse(start))),
    typeof job.exit_code === "number" && t.exitCode(job.exit_code),
  ];
  return (
    <div className="grow">
      <div className="row">
        <span className="mono clip grow">{job.label}</span>
        <span className={`badge ${word(tones, job.phase, "warning")}`}>{word(t.phases, job.phase)}</span>
      </div>
      <p className="muted small">{dotted(...facts)}</p>
      {job.detail && <p className={`small verbatim ${job.phase === "running" ? "warning" : "muted"}`}>{job.detail}</p>}
    </div>
  );
}
