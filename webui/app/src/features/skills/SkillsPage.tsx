import "./skills.css";
import { Import } from "lucide-react";
import { useState } from "react";
import { useQuery, useReloadOn, useReloadOnFocus } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { AddButton } from "@/ui/AddButton";
import { Loading } from "@/ui/Loading";
import { Problems } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { complain } from "@/ui/Toast";
import { EditSkill, ImportSkill } from "./dialogs";
import { Labels, linkTo } from "./skill";
import { SkillPage } from "./SkillPage";
import { useStrings } from "./strings";

export default function SkillsPage({ path }: { path: string }) {
  return path ? <SkillPage name={decodeURIComponent(path)} /> : <SkillList />;
}

function SkillList() {
  const t = useStrings();
  const { data, error, reload } = useQuery("skills.list", {});
  const [dialog, setDialog] = useState<"add" | "import">();
  const close = () => setDialog(undefined);
  useReloadOnFocus(reload);
  useReloadOn(reload, "turn.ended");

  const actions = (
    <>
      <button className="button" onClick={() => setDialog("import")}>
        <Import />
        {t.import}
      </button>
      <AddButton label={t.add} onClick={() => setDialog("add")} />
    </>
  );
  return (
    <Page title={t.title} actions={actions}>
      <Loading data={data} error={error} />
      <Problems problems={data?.problems} />
      <p className="muted">{t.help}</p>
      {data && (
        <section className="card link-list">
          {data.skills.length === 0 && <p className="empty">{t.none}</p>}
          <Paged items={data.skills} size={200}>
            {(skill) => (
              <a key={skill.path} className="card-row" href={linkTo(skill)}>
                <div className="grow">
                  <div className="row">
                    <h2 className="grow clip">{skill.name}</h2>
                    <Labels skill={skill} />
                  </div>
                  <p className="muted small two-lines">{skill.error || skill.description}</p>
                </div>
              </a>
            )}
          </Paged>
        </section>
      )}
      {data && data.removed.length > 0 && (
        <section className="card" aria-label={t.removed}>
          <h2 className="card-row">{t.removed}</h2>
          {data.removed.map((name) => (
            <div key={name} className="card-row">
              <span className="grow clip">{name}</span>
              <button className="button small" onClick={() => call("skills.restore", { name }).then(reload, complain)}>
                {t.restore}
              </button>
            </div>
          ))}
        </section>
      )}
      {dialog === "add" && (
        <EditSkill
          title={t.addTitle}
          start={{ content: t.template }}
          onSaved={(skill) => navigate(linkTo(skill))}
          onClose={close}
        />
      )}
      {dialog === "import" && <ImportSkill onSaved={(skill) => navigate(linkTo(skill))} onClose={close} />}
    </Page>
  );
}
