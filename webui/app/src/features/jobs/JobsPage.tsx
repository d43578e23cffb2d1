import "./jobs.css";
import { useState } from "react";
import { useQuery } from "@/lib/query";
import { AddButton } from "@/ui/AddButton";
import { Loading } from "@/ui/Loading";
import { Problems } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { JobPage } from "./JobPage";
import { useJobEvents } from "./live";
import { NewJob } from "./NewJob";
import { useStrings } from "./strings";
import { Summary } from "./Summary";

export default function JobsPage({ path }: { path: string }) {
  return path ? <JobPage key={path} id={path} /> : <JobList />;
}

function JobList() {
  const t = useStrings();
  // Also polled, because a record edited by hand is no event.
  const { data, error, reload } = useQuery("job.list", {}, 2000);
  const [adding, setAdding] = useState(false);
  useJobEvents(reload);
  const jobs = data?.jobs.toSorted((a, b) => Number(b.status === "running") - Number(a.status === "running"));

  return (
    <Page title={t.title} actions={<AddButton label={t.newJob} onClick={() => setAdding(true)} />}>
      <Loading data={data} error={error} />
      <Problems problems={data?.problems} />
      {jobs?.length === 0 && <p className="empty">{t.none}</p>}
      {jobs && jobs.length > 0 && (
        <section className="card link-list">
          <Paged items={jobs} size={50}>
            {(job) => (
              <a key={job.id} className="card-row" href={`#/jobs/${job.id}`}>
                <Summary job={job} />
              </a>
            )}
          </Paged>
        </section>
      )}
      {adding && <NewJob onClose={() => setAdding(false)} />}
    </Page>
  );
}
