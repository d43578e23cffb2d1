import { type ChangeEvent, useState } from "react";
import type { FeedPreview } from "@/api.gen";
import { useQuery } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Field, Select, TextBox } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Failure, Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Spinner } from "@/ui/Spinner";
import { useCommon } from "@/ui/strings";
import { useAction } from "@/ui/useAction";
import { Fields } from "./Fields";
import { Item } from "./Item";
import { draftsOf, fieldsOf, headerLines, headersOf, numberOf, readBack, type Spec, spellOut } from "./spec";
import { useStrings } from "./strings";

type Typed = ChangeEvent<HTMLInputElement>;

export function NewFeed() {
  return <Editor opened={{ everySec: 60, surface: "ticker", fields: { value: {} }, template: "{value}" }} />;
}

export function EditFeed({ id }: { id: string }) {
  const { data, error } = useQuery("feeds.get", { id });
  if (data) return <Editor opened={data.spec as Spec} version={data.version} />;
  return (
    <Page title={id}>
      <Failure error={error} />
    </Page>
  );
}

function Editor(props: { opened: Spec; version?: string }) {
  const t = useStrings();
  const common = useCommon();
  // A reconnect reads the file again, but what is saved must be checked against what was opened.
  const [{ opened, version }] = useState(props);
  const [spec, setSpec] = useState(opened);
  const [drafts, setDrafts] = useState(() => draftsOf(opened));
  const [headers, setHeaders] = useState(() => headerLines(opened.request?.headers));
  const [preview, setPreview] = useState<FeedPreview>();
  const { busy, error, run } = useAction();
  const rss = Boolean(spec.format);

  const set = (change: Spec) => setSpec({ ...spec, ...change });
  const setRequest = (change: Spec["request"]) => set({ request: { ...spec.request, ...change } });
  const text = (key: "id" | "name" | "template") => ({
    value: spec[key] ?? "",
    onChange: (event: Typed) => set({ [key]: event.target.value }),
  });
  const setFormat = (format: string) => {
    const untouched = spec.template === "{value}" || spec.template === "{title}";
    set({ format: format || undefined, ...(untouched && { template: format ? "{title}" : "{value}" }) });
  };
  const whole = (): Spec => {
    const used = rss ? drafts.filter(({ field }) => Object.keys(field).length > 0) : drafts;
    const twice = used.find(({ name }, index) => used.findIndex((other) => other.name === name) < index);
    if (twice) throw new Error(t.twice(twice.name));
    const rows = spec.rows?.path || spec.rows?.split ? spec.rows : undefined;
    return { ...spec, rows, request: { ...spec.request, headers: headersOf(headers) }, fields: fieldsOf(used) };
  };
  const tryOut = async () => {
    setPreview(undefined);
    const draft = whole();
    // A first look at the reply is how one learns what the fields should be.
    const blank = !rss && drafts.every(({ kind, field }) => (field[kind] ?? "") === "");
    const start = blank && { fields: { start: { regex: "([^]{1,120})" } }, template: "{start}" };
    const named = { id: draft.id || "preview", name: draft.name || "preview" };
    setPreview(await call("feeds.preview", { spec: { ...draft, ...named, ...start } }));
  };
  const save = async () => {
    await call("feeds.save", { spec: whole(), version });
    navigate("#/feeds");
  };

  return (
    <Page title={opened.name ?? t.add}>
      <Form className="stack" onSubmit={() => run(save)}>
        <div className="feed-grid">
          <Field label={t.name} required {...text("name")} />
          <Field label={t.id} required placeholder="gold-price" disabled={Boolean(version)} {...text("id")} />
          <Select
            label={t.surface}
            value={spec.surface?.toLowerCase() || "ticker"}
            options={t.surfaces}
            onChange={(event) => set({ surface: event.target.value })}
          />
          <Field
            label={t.period}
            type="number"
            min={5}
            step="any"
            placeholder="60"
            defaultValue={opened.everySec}
            onChange={(event) => set({ everySec: numberOf(event.target.value) })}
          />
        </div>
        <Field
          label={t.url}
          required
          placeholder="https://example.com/quote"
          value={spec.request?.url ?? ""}
          onChange={(event) => setRequest({ url: event.target.value })}
        />
        <TextBox
          label={t.headers}
          help={t.headersHelp}
          rows={2}
          value={headers}
          onChange={(event) => setHeaders(event.target.value)}
        />
        <div className="feed-grid">
          <Select
            label={t.format}
            value={rss ? "rss" : ""}
            options={t.formats}
            onChange={(event) => setFormat(event.target.value)}
          />
          <Select
            label={t.encoding}
            value={spec.request?.encoding?.toLowerCase() === "gbk" ? "gbk" : "utf-8"}
            options={{ "utf-8": "UTF-8", gbk: "GBK" }}
            onChange={(event) => setRequest({ encoding: event.target.value })}
          />
          {!rss && <Rows rows={spec.rows} onChange={(rows) => set({ rows })} />}
        </div>
        {!rss && <Fields drafts={drafts} onChange={setDrafts} />}
        <Field label={t.template} help={rss ? t.rssHelp : t.templateHelp} required={!rss} {...text("template")} />
        {!rss && (
          <Select
            label={t.trend}
            value={spec.trendField ?? ""}
            options={{ ...Object.fromEntries(drafts.map(({ name }) => [name, name])), "": t.noTrend }}
            onChange={(event) => set({ trendField: event.target.value || undefined })}
          />
        )}
        <Failure error={error} />
        <div className="row">
          <button type="button" className="button" disabled={busy} onClick={() => run(tryOut)}>
            {t.preview}
          </button>
          {busy && <Spinner />}
          <span className="grow" />
          <a className="button" href="#/feeds">
            {common.cancel}
          </a>
          <button className="button primary" disabled={busy}>
            {common.save}
          </button>
        </div>
      </Form>
      {preview && <Preview preview={preview} />}
    </Page>
  );
}

function Rows({ rows, onChange }: { rows: Spec["rows"]; onChange: (rows: Spec["rows"]) => void }) {
  const t = useStrings();
  return (
    <>
      <Field
        label={t.rowsPath}
        placeholder="data.list"
        disabled={Boolean(rows?.split)}
        value={rows?.path ?? ""}
        onChange={(event) => onChange({ ...rows, path: event.target.value || undefined })}
      />
      <Field
        label={t.rowsSplit}
        placeholder="\n"
        value={spellOut(rows?.split)}
        onChange={(event) => onChange({ ...rows, split: readBack(event.target.value) })}
      />
    </>
  );
}

function bringIntoView(section: HTMLElement | null) {
  section?.scrollIntoView({ block: "nearest" });
}

function Preview({ preview: { snapshot, warnings, reply } }: { preview: FeedPreview }) {
  const t = useStrings();
  return (
    <section className="stack" data-testid="preview" ref={bringIntoView}>
      <Failure error={snapshot.error} />
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {snapshot.ok && (
        <div className="card feed-card">
          <h2>{t.found(snapshot.items.length, snapshot.ms)}</h2>
          <Paged items={snapshot.items} size={10}>
            {(item, index) => <Item key={index} item={item} />}
          </Paged>
        </div>
      )}
      {reply && (
        <div className="field">
          <span>{t.reply}</span>
          <pre className="code">{reply}</pre>
        </div>
      )}
    </section>
  );
}
