import { Download, RefreshCw, Upload } from "lucide-react";
import { useRef, useState } from "react";
import type { MacroFilled } from "@/api.gen";
import { download, readBase64 } from "@/lib/files";
import { useLive } from "@/lib/query";
import { call } from "@/lib/rpc";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Spinner } from "@/ui/Spinner";
import { useAction } from "@/ui/useAction";
import { Series } from "./Series";
import { useStrings } from "./strings";
import "./market.css";

export default function MarketPage() {
  const t = useStrings();
  const [window, setWindow] = useState(250);
  const { data, error } = useLive("market.charts", { window });
  const action = useAction();
  const [filled, setFilled] = useState<MacroFilled>();
  const [unanswered, setUnanswered] = useState<[failed: number, all: number]>([0, 0]);
  const picker = useRef<HTMLInputElement>(null);

  const run = (work: () => Promise<unknown>) => {
    setFilled(undefined);
    setUnanswered([0, 0]);
    action.run(work);
  };
  const fetchNow = async () => {
    const { sources } = await call("market.now", {});
    setUnanswered([sources.filter(({ status }) => status === "failed" || status === "frozen").length, sources.length]);
  };
  const importCSV = async (file: File) => setFilled(await call("market.import", { data: await readBase64(file) }));
  const toSources = <a href="#/market-sources">{t.sources}</a>;

  return (
    <Page
      title={t.title}
      actions={
        <button className="button" disabled={action.busy} onClick={() => run(fetchNow)}>
          {action.busy ? <Spinner /> : <RefreshCw />}
          {t.refresh}
        </button>
      }
    >
      <div className="row wrap">
        <select
          className="input market-window"
          aria-label={t.window}
          value={window}
          onChange={(e) => setWindow(Number(e.target.value))}
        >
          {[60, 250, 0].map((days) => (
            <option key={days} value={days}>
              {t.days(days)}
            </option>
          ))}
        </select>
        <span className="grow" />
        <button
          className="button"
          disabled={action.busy}
          onClick={() => run(() => call("market.backfill", {}).then(setFilled))}
        >
          {t.backfill}
        </button>
        <IconButton icon={Upload} label={t.importCSV} disabled={action.busy} onClick={() => picker.current?.click()} />
        <IconButton icon={Download} label={t.exportCSV} disabled={action.busy} onClick={() => run(exportCSV)} />
        <input
          ref={picker}
          type="file"
          accept=".csv,.tsv,.txt"
          hidden
          onChange={({ target }) => {
            const file = target.files?.[0];
            target.value = ""; // so that the same file, once mended, can be picked again
            if (file) run(() => importCSV(file));
          }}
        />
      </div>
      <Loading data={data} error={action.error ?? error} />
      {unanswered[0] > 0 && (
        <Notice tone="warning" action={toSources}>
          {t.unanswered(...unanswered)}
        </Notice>
      )}
      {filled && (
        <Notice tone="good">
          <p>{t.filled(filled.values, filled.days)}</p>
          {filled.notes.map((note) => (
            <p key={note} className="small verbatim">
              {note}
            </p>
          ))}
        </Notice>
      )}
      {data?.charts.length === 0 && <p className="empty">{t.empty}</p>}
      {data && data.charts.length > 0 && (
        <>
          {data.samples < data.enough && <Notice tone="warning">{t.short(data.samples, data.enough)}</Notice>}
          <div className="market-grid">
            {data.charts.map((chart) => (
              <Series key={chart.latest.key} chart={chart} enough={data.enough} />
            ))}
          </div>
          <p className="muted small">
            {t.footnote} {toSources}
          </p>
        </>
      )}
    </Page>
  );
}

async function exportCSV() {
  const { csv } = await call("market.export", {});
  download("market.csv", csv);
}
