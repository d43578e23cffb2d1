import "./usage.css";
import { useState } from "react";
import { compact } from "@/lib/format";
import { word } from "@/lib/i18n";
import { useQuery, useReloadOn, useReloadOnFocus } from "@/lib/query";
import type { Result } from "@/lib/rpc";
import { Fold } from "@/ui/Fold";
import { Loading } from "@/ui/Loading";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Chart } from "./Chart";
import { useStrings } from "./strings";
import { amountOf, cachedPart, type Group, type Measure, type Share, spell, sum, sumBy } from "./sums";

/** As many as usage.css has colours. */
const maxSeries = 6;

export default function UsagePage() {
  const t = useStrings();
  const [days, setDays] = useState(30);
  const [measure, setMeasure] = useState<Measure>("tokens");
  const [split, setSplit] = useState<"model" | "source">("model");
  const { data, error, reload } = useQuery("usage.report", { days });
  useReloadOn(reload, "turn.ended");
  useReloadOnFocus(reload);

  const largestFirst = (nameOf: (share: Share) => string) =>
    sumBy(data?.shares ?? [], nameOf).sort((a, b) => amountOf(b, measure) - amountOf(a, measure));
  const groups = {
    model: largestFirst(({ model }) => model || t.unknown),
    source: largestFirst(({ source }) => word(t.sources, source) || t.unknown),
  };
  const series = [...groups[split]];
  if (series.length > maxSeries) {
    const rest = series.splice(maxSeries - 1).flatMap(({ shares }) => shares);
    series.push(sum(t.others, rest));
  }
  return (
    <Page
      title={t.title}
      actions={<Segments label={t.period} of={[7, 30, 90]} name={t.days} value={days} onChange={setDays} />}
    >
      <Loading data={data} error={error} />
      {!!data?.unreadable && <Notice tone="warning">{t.unreadable(data.unreadable)}</Notice>}
      {data?.shares.length === 0 && <p className="empty">{t.empty}</p>}
      {data && data.shares.length > 0 && (
        <>
          <Totals total={data.total} />
          <section className="card card-body">
            <div className="row wrap">
              <Segments<Measure>
                label={t.measure}
                of={["tokens", "cost"]}
                name={(key) => t[key]}
                value={measure}
                onChange={setMeasure}
              />
              <span className="grow" />
              <Segments<typeof split>
                label={t.split}
                of={["model", "source"]}
                name={(key) => t[key]}
                value={split}
                onChange={setSplit}
              />
            </div>
            <Chart label={`${t[measure]} · ${t.days(days)}`} days={data.days} series={series} measure={measure} />
          </section>
          <Table heading={t.model} groups={groups.model} />
          <Table heading={t.source} groups={groups.source} />
          <Fold summary={t.byDay}>
            <Table heading={t.day} groups={sumBy(data.shares, ({ day }) => day).reverse()} />
          </Fold>
          <p className="muted small">{t.noPrices}</p>
        </>
      )}
    </Page>
  );
}

interface SegmentsProps<T> {
  label: string;
  of: T[];
  name: (option: T) => string;
  value: T;
  onChange: (option: T) => void;
}

function Segments<T extends string | number>({ label, of, name, value, onChange }: SegmentsProps<T>) {
  return (
    <div className="usage-choice" role="group" aria-label={label}>
      {of.map((option) => (
        <button
          key={option}
          className="button quiet small"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {name(option)}
        </button>
      ))}
    </div>
  );
}

function Totals({ total }: Pick<Result<"usage.report">, "total">) {
  const t = useStrings();
  const figures = [
    [t.tokens, compact(amountOf(total, "tokens"))],
    [t.cost, spell(total.cost, "cost")],
    [t.calls, total.calls.toLocaleString()],
    [t.cached, cachedPart(total)],
  ];
  return (
    <dl className="usage-totals">
      {figures.map(([name, figure]) => (
        <div key={name} className="card">
          <dt className="muted small">{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}

function Table({ heading, groups }: { heading: string; groups: Group[] }) {
  const t = useStrings();
  return (
    <div className="card usage-table" tabIndex={0}>
      <table aria-label={heading}>
        <thead className="muted small">
          <tr>
            {[heading, t.calls, t.input, t.output, t.cached, t.cost].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {groups.map((group) => (
            <tr key={group.name}>
              <th scope="row">{group.name}</th>
              <td>{group.calls.toLocaleString()}</td>
              <td>{compact(group.input)}</td>
              <td>{compact(group.output)}</td>
              <td>{cachedPart(group)}</td>
              <td>{spell(group.cost, "cost")}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
