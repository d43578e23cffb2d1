import "./tools.css";
import { useCallback, useState } from "react";
import type { CustomStatus, ToolInfo } from "@/api.gen";
import { groupBy } from "@/lib/groupBy";
import { word } from "@/lib/i18n";
import { useQuery, useReloadOn, useReloadOnFocus } from "@/lib/query";
import { reveal } from "@/lib/reveal";
import { call } from "@/lib/rpc";
import { useServer } from "@/lib/server";
import { SearchBox } from "@/ui/Field";
import { Fold } from "@/ui/Fold";
import { Loading } from "@/ui/Loading";
import { Failure, Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Switch } from "@/ui/Switch";
import { complain } from "@/ui/Toast";
import { useAction } from "@/ui/useAction";
import { useStrings } from "./strings";

export default function ToolsPage() {
  const t = useStrings();
  const { data, error, reload: reloadTools } = useQuery("tools.list", {});
  const { data: custom, error: customError, reload: reloadCustom } = useQuery("tools.custom", {});
  const inBanner = useServer()?.problems.includes(data?.problem ?? "");
  const [filter, setFilter] = useState("");
  const reload = useCallback(() => {
    reloadTools();
    reloadCustom();
  }, [reloadTools, reloadCustom]);
  useReloadOnFocus(reload);
  useReloadOn(reload, "mcp.status", "turn.ended");

  const quarantined = custom?.tools.filter(({ approved }) => !approved) ?? [];
  const code = new Map(custom?.tools.filter(({ approved }) => approved).map(({ name, code }) => [name, code]));
  const wanted = filter.trim().toLowerCase();
  const matching = data?.tools.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(wanted),
  );
  const groups = groupBy(matching ?? [], ({ name, source }) => {
    if (source.startsWith("mcp/")) return t.server(source.slice("mcp/".length));
    return code.has(name) ? t.made : t.builtIn;
  });

  return (
    <Page title={t.title}>
      <Loading data={data} error={error ?? customError ?? (!inBanner && data?.problem)} />
      {quarantined.length > 0 && (
        <section className="stack" aria-label={t.quarantine}>
          <div>
            <h2>{t.quarantine}</h2>
            <p className="muted small">{t.quarantineHelp}</p>
          </div>
          {quarantined.map((tool) => (
            <Quarantined key={tool.file} tool={tool} onChange={reload} />
          ))}
        </section>
      )}
      <p className="muted">{t.help}</p>
      <SearchBox label={t.filter} value={filter} onChange={setFilter} />
      {data && groups.size === 0 && <p className="empty">{t.noMatch}</p>}
      {[...groups].map(([title, tools]) => (
        <section key={title} className="card" aria-label={title}>
          <h2 className="card-row verbatim">{title}</h2>
          <Paged items={tools} size={50}>
            {(tool) => <ToolRow key={tool.name} tool={tool} code={code.get(tool.name)} onChange={reloadTools} />}
          </Paged>
        </section>
      ))}
    </Page>
  );
}

function ToolRow({ tool, code, onChange }: { tool: ToolInfo; code?: string; onChange: () => void }) {
  const t = useStrings();
  const { name, description } = tool;
  return (
    <div className="card-row">
      <div className="grow">
        <p className="mono verbatim">{name}</p>
        <p className="muted small two-lines" title={description}>
          {description}
        </p>
        {code && (
          <Fold summary={t.code}>
            <Code text={code} />
          </Fold>
        )}
      </div>
      <Switch
        label={name}
        on={tool.enabled}
        onChange={(enabled) => call("tools.switch", { name, enabled }).then(onChange, complain)}
      />
    </div>
  );
}

function Quarantined({ tool, onChange }: { tool: CustomStatus; onChange: () => void }) {
  const t = useStrings();
  const { busy, error, run } = useAction();
  const { name, hash, code } = tool;
  return (
    <div className="card card-body">
      <div className="row wrap">
        <b className="mono verbatim">{name}</b>
        {tool.network && <span className="badge warning">{t.network}</span>}
      </div>
      {tool.description && <p className="verbatim">{reveal(tool.description)}</p>}
      <Notice tone="warning">{word(t.reasons, tool.reason ?? "")}</Notice>
      {code && <Code text={code} />}
      <Failure error={error} />
      <div className="row">
        <span className="grow muted small verbatim">{tool.file}</span>
        {code && (
          <button
            className="button primary"
            disabled={busy}
            onClick={() => run(() => call("tools.approve", { name, hash }).finally(onChange))}
          >
            {t.approve}
          </button>
        )}
      </div>
    </div>
  );
}

function Code({ text }: { text: string }) {
  return <pre className="code tool-code">{reveal(text)}</pre>;
}
