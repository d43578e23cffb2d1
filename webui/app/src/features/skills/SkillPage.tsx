import { ArrowLeft, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Skill, SkillDetail } from "@/api.gen";
import { useQuery, useReloadOnFocus } from "@/lib/query";
import { reveal } from "@/lib/reveal";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { askFirst } from "@/ui/Confirm";
import { Dialog } from "@/ui/Dialog";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Failure, Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { EditSkill } from "./dialogs";
import { Labels } from "./skill";
import { useStrings } from "./strings";

export function SkillPage({ name }: { name: string }) {
  const t = useStrings();
  const { data, error, reload } = useQuery("skills.get", { name });
  useReloadOnFocus(reload);
  const inHome = data && data.skill.origin !== "project";
  return (
    <Page title={data?.skill.name ?? t.title} actions={inHome && <Actions {...data} onChange={reload} />}>
      <div className="row wrap">
        <a className="button small" href="#/skills">
          <ArrowLeft />
          {t.all}
        </a>
        <span className="grow" />
        {data && <Labels skill={data.skill} />}
      </div>
      <Loading data={data} error={error ?? data?.skill.error} />
      {data && (
        <>
          <div>
            <p className="verbatim">{data.skill.description}</p>
            <p className="muted small verbatim">{data.skill.path}</p>
          </div>
          {data.skill.status === "shadowed" && <Notice>{t.shadowed}</Notice>}
          {data.skill.status === "held" && <Held skill={data.skill} onChange={reload} />}
          <Findings skill={data.skill} onChange={reload} />
          <Files {...data} />
        </>
      )}
    </Page>
  );
}

function Actions({ skill, content, onChange }: SkillDetail & { onChange: () => void }) {
  const t = useStrings();
  const common = useCommon();
  const [dialog, setDialog] = useState<"edit" | "reset">();
  const close = () => setDialog(undefined);
  const remove = () =>
    askFirst({
      title: t.deleteSkill(skill.name),
      text: t.deleteWarning,
      run: () => call("skills.delete", { name: skill.path }).then(() => navigate("#/skills")),
    });
  return (
    <>
      {skill.origin === "builtin" && skill.edited && (
        <button className="button small" onClick={() => setDialog("reset")}>
          {t.reset}
        </button>
      )}
      <IconButton icon={Pencil} label={common.edit} onClick={() => setDialog("edit")} />
      <IconButton icon={Trash2} label={common.delete} onClick={remove} />
      {dialog === "edit" && (
        <EditSkill
          title={skill.name}
          start={{ name: skill.path, hash: skill.hash, content }}
          onSaved={onChange}
          onClose={close}
        />
      )}
      {dialog === "reset" && (
        <Dialog
          title={t.reset}
          verb={t.restore}
          onSubmit={() => call("skills.restore", { name: skill.name, force: true }).then(onChange)}
          onClose={close}
        >
          <p>{t.resetWarning}</p>
        </Dialog>
      )}
    </>
  );
}

/** A project's skill is listed only while it waits. */
function trust(skill: Skill, onChange: () => void) {
  return call("skills.trust", { name: skill.path, hash: skill.hash })
    .then(() => skill.origin === "project" && navigate("#/skills"), complain)
    .then(onChange);
}

function Held({ skill, onChange }: { skill: Skill; onChange: () => void }) {
  const t = useStrings();
  const pass = (
    <button className="button small" onClick={() => trust(skill, onChange)}>
      {t.pass}
    </button>
  );
  return (
    <Notice tone="warning" action={pass}>
      {t.held}
    </Notice>
  );
}

function Findings({ skill, onChange }: { skill: Skill; onChange: () => void }) {
  const t = useStrings();
  if (skill.findings.length === 0) return null;
  return (
    <section className="card card-body" aria-label={t.findings}>
      <h2>{t.findings}</h2>
      {skill.status === "flagged" && <Notice tone="warning">{t.flagged}</Notice>}
      {skill.status === "ready" && <Notice>{t.trusted}</Notice>}
      <Paged items={skill.findings} size={50}>
        {({ file, line, reason, text }, index) => (
          <div key={index} className="field">
            <p className="verbatim">
              <span className="mono muted">{line ? `${file}:${line}` : file}</span> {reason}
            </p>
            {text && <pre className="code">{reveal(text)}</pre>}
          </div>
        )}
      </Paged>
      {skill.status === "flagged" && (
        <div className="row end">
          <button className="button" onClick={() => trust(skill, onChange)}>
            {t.trust}
          </button>
        </div>
      )}
    </section>
  );
}

/** Shows a skill's files as they are written: formatting would hide comments that the model still reads. */
function Files({ skill, files, content }: SkillDetail) {
  const t = useStrings();
  const [file, setFile] = useState("");
  const others = files.filter((name) => name.toLowerCase() !== "skill.md");
  return (
    <>
      {others.length > 0 && files.length > 1 && (
        <select className="input mono" aria-label={t.file} value={file} onChange={(e) => setFile(e.target.value)}>
          <option value="">SKILL.md</option>
          {others.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      {file ? <OtherFile key={skill.hash} name={skill.path} file={file} /> : <Text text={content} />}
    </>
  );
}

function OtherFile({ name, file }: { name: string; file: string }) {
  const { data, error } = useQuery("skills.get", { name, file });
  return data ? <Text text={data.content} /> : <Failure error={error} />;
}

function Text({ text }: { text: string }) {
  return text && <pre className="code skill-text">{reveal(text)}</pre>;
}
