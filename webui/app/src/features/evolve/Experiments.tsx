import { FolderOpen } from "lucide-react";
import { useState } from "react";
import type { Experiment } from "@/api.gen";
import { baseName } from "@/lib/format";
import { word } from "@/lib/i18n";
import { useQuery, useReloadOnFocus } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { useServer } from "@/lib/server";
import { AddButton } from "@/ui/AddButton";
import { Dialog } from "@/ui/Dialog";
import { Field, TextBox } from "@/ui/Field";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { complain } from "@/ui/Toast";
import { tellDesigner } from "./design";
import { address } from "./route";
import { useStrings } from "./strings";
import { Workers } from "./Workers";

const open = ({ dir }: Experiment) => navigate(address(dir));

export function Experiments() {
  const t = useStrings();
  const { data, error, reload } = useQuery("evolve.experiments", {});
  const [asking, setAsking] = useState<"new" | "open">();
  const close = () => setAsking(undefined);
  useReloadOnFocus(reload);

  return (
    <Page
      title={t.title}
      actions={
        <>
          <IconButton icon={FolderOpen} label={t.openFolder} onClick={() => setAsking("open")} />
          <AddButton label={t.newExperiment} onClick={() => setAsking("new")} />
        </>
      }
    >
      <p className="muted">{t.about}</p>
      <Loading data={data} error={error} />
      {data && data.experiments.length > 0 && (
        <section className="card link-list" aria-label={t.experiments}>
          <Paged items={data.experiments} size={50}>
            {(experiment) => <Row key={experiment.dir} experiment={experiment} />}
          </Paged>
        </section>
      )}
      {data && <h2>{t.exampleList}</h2>}
      <div className="evolve-examples">
        {data?.examples.map((name) => (
          <button
            key={name}
            className="card card-body"
            onClick={() => call("evolve.example", { name }).then(open, complain)}
          >
            <strong>{word(t.examples, name)}</strong>
            <span className="muted small grow">{word(t.exampleHelp, name, "")}</span>
            <span className="evolve-accent small">{t.tryExample}</span>
          </button>
        ))}
      </div>
      {data && <Workers />}
      {asking === "new" && <Design onClose={close} />}
      {asking === "open" && <OpenFolder onClose={close} />}
    </Page>
  );
}

function Row({ experiment: { dir, task, has_spec, problem } }: { experiment: Experiment }) {
  const t = useStrings();
  return (
    <a className="card-row" href={address(dir)}>
      <div className="grow">
        <div className="row">
          <strong className="clip">{baseName(dir)}</strong>
          <span className="mono muted clip grow">{dir}</span>
        </div>
        <p className={`small two-lines ${problem ? "danger" : "muted"}`}>{problem || (has_spec ? task : t.noSpec)}</p>
      </div>
    </a>
  );
}

/** Opens the design chat of a new experiment or, given its folder, of one that is listed. */
export function Design({ dir, onClose }: { dir?: string; onClose: () => void }) {
  const t = useStrings();
  const workspace = useServer()?.workspace;
  const [folder, setFolder] = useState(dir ?? `${workspace ?? ""}/experiment`);
  const [goal, setGoal] = useState("");
  const begin = async () => {
    const experiment = await call("evolve.create", { dir: folder.trim() });
    await tellDesigner(experiment.dir, goal);
  };
  return (
    <Dialog title={dir ? t.design : t.newExperiment} verb={t.openChat} editor onSubmit={begin} onClose={onClose}>
      <TextBox
        label={t.goal}
        help={t.goalHelp}
        rows={4}
        required
        value={goal}
        onChange={(e) => setGoal(e.target.value)}
      />
      {!dir && <Field label={t.folder} required value={folder} onChange={(e) => setFolder(e.target.value)} />}
    </Dialog>
  );
}

function OpenFolder({ onClose }: { onClose: () => void }) {
  const t = useStrings();
  const [dir, setDir] = useState("");
  return (
    <Dialog
      title={t.openFolder}
      verb={t.open}
      onSubmit={() => call("evolve.add", { dir: dir.trim() }).then(open)}
      onClose={onClose}
    >
      <Field label={t.folder} help={t.folderHelp} required value={dir} onChange={(e) => setDir(e.target.value)} />
    </Dialog>
  );
}
