import { Pencil, RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import type { MCPInfo, ToolInfo } from "@/api.gen";
import { word } from "@/lib/i18n";
import { useQuery, useReloadOn } from "@/lib/query";
import { call } from "@/lib/rpc";
import { useServer } from "@/lib/server";
import { AddButton } from "@/ui/AddButton";
import { askFirst } from "@/ui/Confirm";
import { Countdown } from "@/ui/Countdown";
import { Fold } from "@/ui/Fold";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { useCommon } from "@/ui/strings";
import { Switch } from "@/ui/Switch";
import { complain } from "@/ui/Toast";
import { AddServers, EditServer } from "./dialogs";
import { useStrings } from "./strings";

/** Changes of status come as events. This catches edits to the file that change no status. */
const refreshEvery = 5000;
const tones = { connected: "good", retrying: "warning", invalid: "danger" };

export default function ServersPage() {
  const t = useStrings();
  const { data, error, reload } = useQuery("mcp.list", {}, refreshEvery);
  const { data: offered, reload: reloadTools } = useQuery("tools.list", {});
  const inBanner = useServer()?.problems.includes(data?.problem ?? "");
  const [adding, setAdding] = useState(false);
  useReloadOn(reload, "mcp.status");
  useReloadOn(reloadTools, "mcp.status");

  const addButton = <AddButton label={t.add} onClick={() => setAdding(true)} />;
  return (
    <Page title={t.title} actions={addButton}>
      <Loading data={data} error={error ?? (!inBanner && data?.problem)} />
      {data?.on_demand && <Notice>{t.onDemand}</Notice>}
      {data?.servers.length === 0 && !data.problem && <p className="empty">{t.none}</p>}
      {data?.servers.map((info) => (
        <ServerCard
          key={info.server.name}
          {...info}
          tools={offered?.tools.filter(({ source }) => source === `mcp/${info.server.name}`) ?? []}
          onChange={reload}
        />
      ))}
      {adding && <AddServers onSaved={reload} onClose={() => setAdding(false)} />}
    </Page>
  );
}

function ServerCard({ server, health, tools, onChange }: MCPInfo & { tools: ToolInfo[]; onChange: () => void }) {
  const t = useStrings();
  const common = useCommon();
  const [editing, setEditing] = useState(false);
  const { name } = server;
  const remove = () =>
    askFirst({
      title: t.removeServer(name),
      text: t.removeWarning,
      verb: t.remove,
      run: () => call("mcp.remove", { name }).then(onChange),
    });
  return (
    <section className="card card-body" aria-label={name}>
      <div className="row">
        <div className="row wrap grow">
          <h2 className="clip">{name}</h2>
          <span className={`badge ${word(tones, health.status, "muted")}`}>{word(t.statuses, health.status)}</span>
        </div>
        {server.enabled && (
          <IconButton
            icon={RotateCw}
            label={t.restart}
            onClick={() => call("mcp.restart", { name }).then(onChange, complain)}
          />
        )}
        <IconButton icon={Pencil} label={common.edit} onClick={() => setEditing(true)} />
        <IconButton icon={Trash2} label={t.remove} onClick={remove} />
        <Switch
          label={t.enable(name)}
          on={server.enabled}
          onChange={(enabled) => call("mcp.enable", { name, enabled }).then(onChange, complain)}
        />
      </div>
      <p className="mono muted two-lines">{server.url || [server.command, ...(server.args ?? [])].join(" ")}</p>
      {health.reason && (
        <Notice tone={health.status === "invalid" ? "danger" : "warning"}>
          {health.reason}
          {health.retry_at && (
            <p>
              {t.nextRetry} · <Countdown key={health.retry_at} to={health.retry_at} />
            </p>
          )}
        </Notice>
      )}
      {health.stderr && (
        <Fold summary={t.output}>
          <pre className="code" tabIndex={0}>
            {health.stderr}
          </pre>
        </Fold>
      )}
      {tools.length > 0 && (
        <Fold summary={t.tools(tools.length)}>
          <Paged items={tools} size={50}>
            {(tool) => (
              <div key={tool.name}>
                <span className="mono verbatim">{tool.name}</span>{" "}
                {!tool.enabled && <span className="badge muted">{t.off}</span>}
                <p className="muted small two-lines">{tool.description}</p>
              </div>
            )}
          </Paged>
        </Fold>
      )}
      {editing && <EditServer server={server} onSaved={onChange} onClose={() => setEditing(false)} />}
    </section>
  );
}
