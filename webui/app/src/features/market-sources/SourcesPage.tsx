import { RefreshCw } from "lucide-react";
import type { MarketHistory, MarketSource } from "@/api.gen";
import { dotted, moment } from "@/lib/format";
import { defineStrings, word } from "@/lib/i18n";
import { useLive } from "@/lib/query";
import { call } from "@/lib/rpc";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Notice, Problems } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Spinner } from "@/ui/Spinner";
import { useAction } from "@/ui/useAction";

const useStrings = defineStrings(
  {
    title: "Market sources",
    checkAll: "Check all",
    check: "Check",
    history: "History",
    none: "There is none yet. The Market page can fill in a year.",
    span: (h: MarketHistory) => `${h.days} days, from ${h.first} to ${h.last}`,
    behind: (n: number) => (n === 0 ? "Up to date" : `Weekdays missed: ${n}`),
    offline: "The offline setting is on: no source can be reached, and the daily watch is neither added nor run.",
    asOf: "as of",
    checked: "checked",
    override: "To change, add or switch off a source, edit market/sources.json in Kalo's home.",
    status: { ok: "Answers", partial: "In part", frozen: "Frozen", failed: "Failed", off: "Off", new: "Not asked yet" },
  },
  {
    title: "行情数据源",
    checkAll: "全部检测",
    check: "检测",
    history: "历史",
    none: "还没有历史。可以在“市场”页补全一年。",
    span: (h) => `${h.days} 天，${h.first} 至 ${h.last}`,
    behind: (n) => (n === 0 ? "已是最新" : `缺 ${n} 个工作日`),
    offline: "已开启 offline 设置：无法访问数据源，每日快照任务不会添加，也不会运行。",
    asOf: "数据时间",
    checked: "检测于",
    override: "要修改、添加或停用数据源，请编辑 Kalo 主目录中的 market/sources.json。",
    status: { ok: "正常", partial: "部分缺失", frozen: "已停更", failed: "失败", off: "已停用", new: "尚未检测" },
  },
);

const tones = { ok: "good", partial: "warning", frozen: "warning", failed: "danger" };

export default function SourcesPage() {
  const t = useStrings();
  const { data, error } = useLive("market.doctor", {});
  const action = useAction();
  const probe = (source?: string) => action.run(() => call("market.probe", { source }));
  return (
    <Page
      title={t.title}
      actions={
        <button className="button" disabled={action.busy} onClick={() => probe()}>
          {action.busy ? <Spinner /> : <RefreshCw />}
          {t.checkAll}
        </button>
      }
    >
      <Loading data={data} error={error ?? (data?.problems.length ? null : action.error)} />
      <Problems problems={data?.problems} />
      {data?.offline && <Notice>{t.offline}</Notice>}
      {data && (
        <section className="card" aria-label={t.title}>
          <div className="card-row">
            <div className="grow">
              <h2>{t.history}</h2>
              <p className="muted small">{data.history.days > 0 ? t.span(data.history) : t.none}</p>
            </div>
            {data.history.days > 0 && (
              <span className={`badge ${data.history.behind ? "warning" : "good"}`}>
                {t.behind(data.history.behind)}
              </span>
            )}
          </div>
          {data.sources.map((source) => (
            <Source key={source.id} source={source} busy={action.busy} onCheck={() => probe(source.id)} />
          ))}
        </section>
      )}
      <p className="muted small">{t.override}</p>
    </Page>
  );
}

function Source({ source, busy, onCheck }: { source: MarketSource; busy: boolean; onCheck: () => void }) {
  const t = useStrings();
  const { id, hosts, enabled, last } = source;
  const status = enabled ? (last?.status ?? "new") : "off";
  const details = [
    hosts.join(", "),
    last?.as_of && `${t.asOf} ${last.as_of.slice(0, 10)}`,
    last && `${t.checked} ${moment(last.checked)}`,
  ];
  return (
    <div className="card-row" data-testid={`source-${id}`}>
      <div className="grow">
        <p className="mono">{id}</p>
        <p className="muted small verbatim">{dotted(...details)}</p>
        {last?.error && <p className="small verbatim warning">{last.error}</p>}
      </div>
      <span className={`badge ${word(tones, status, "muted")}`}>{word(t.status, status)}</span>
      <IconButton icon={RefreshCw} label={`${t.check} ${id}`} disabled={busy || !enabled} onClick={onCheck} />
    </div>
  );
}
