import { type PointerEvent, useState } from "react";
import type { MacroChart } from "@/api.gen";
import { dotted } from "@/lib/format";
import { language, word } from "@/lib/i18n";
import { useStore } from "@/lib/store";
import { useStrings } from "./strings";

/** One series: its latest value, its history, and where the one stands in the other. */
export function Series({ chart, enough }: { chart: MacroChart; enough: number }) {
  const t = useStrings();
  const locale = useStore(language);
  const [pointed, setPointed] = useState<number>();
  const { latest, values, dates, pct, change } = chart;
  const name = word(t.names, latest.key);
  const format = (x: number) =>
    x.toLocaleString(locale, {
      maximumSignificantDigits: Math.abs(x) < 1e8 ? 8 : 5,
      notation: Math.abs(x) < 1e8 ? "standard" : "compact",
    });
  const origin = latest.source === "derived" ? t.derived : (latest.via ?? latest.source);
  const past = pointed === undefined ? undefined : values[pointed];
  const shown = past ?? latest.value;

  return (
    <section className="card card-body market-series" aria-label={name}>
      <div className="row">
        <h2 className="grow clip">{name}</h2>
        {latest.frozen && <span className="badge warning">{t.frozen}</span>}
        {change !== null && (
          <span className="muted small">
            {change.toLocaleString(locale, { signDisplay: "exceptZero", maximumFractionDigits: 4 })}
            {chart.in_points ? ` ${t.points}` : "%"}
          </span>
        )}
      </div>
      {shown === null ? (
        <p className="market-value warning">{t.missing}</p>
      ) : (
        <p>
          <span className="market-value">{format(shown)}</span>{" "}
          <span className="muted small">{word(t.units, latest.unit)}</span>
        </p>
      )}
      {values.length > 0 && (
        <Line
          values={values}
          label={t.chart(name, format(Math.min(...values)), format(Math.max(...values)))}
          marked={past === undefined ? undefined : pointed}
          onPoint={setPointed}
        />
      )}
      {pct !== null && (
        <div className={values.length < enough ? "market-rank few" : "market-rank"}>
          <span className="market-scale">
            <span style={{ width: `${pct}%` }} />
          </span>
          <span className="small">
            {t.percentile(pct, values.length)}
            {values.length < enough && ` · ${t.tooFew}`}
          </span>
        </div>
      )}
      {latest.reason && (
        <p className="small two-lines warning" title={latest.reason}>
          {latest.reason}
        </p>
      )}
      <p className="muted small clip" title={[latest.as_of, latest.via].filter(Boolean).join(" ")}>
        {past !== undefined
          ? dates[pointed!]
          : dotted(latest.as_of && when(latest.as_of), latest.undated && t.undated, origin)}
      </p>
    </section>
  );
}

/** Writes a time in the reader's zone, and leaves a date as it is. */
function when(asOf: string): string {
  return asOf.includes("T") ? new Date(asOf).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }) : asOf;
}

interface LineProps {
  values: number[];
  label: string;
  marked?: number;
  onPoint: (index?: number) => void;
}

function Line({ values, label, marked = values.length - 1, onPoint }: LineProps) {
  const [low, high, steps] = [Math.min(...values), Math.max(...values), values.length - 1];
  const at = (i: number) =>
    `${(steps ? (i / steps) * 100 : 100).toFixed(2)},${(high > low ? ((high - values[i]!) / (high - low)) * 100 : 50).toFixed(2)}`;
  const line = values.map((_, i) => at(i)).join(" ");
  const point = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    onPoint(Math.round(((clientX - left) / width) * steps));
  };
  return (
    <svg
      className="market-line"
      role="img"
      aria-label={label}
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
      onPointerMove={point}
      onPointerLeave={() => onPoint()}
    >
      {steps > 0 && <polygon points={`0,100 ${line} 100,100`} />}
      <polyline points={line} />
      <path d={`M${at(marked)}h0`} />
    </svg>
  );
}
