import "./providers.css";
import { useState } from "react";
import { call } from "@/lib/rpc";
import { Field, Select } from "@/ui/Field";
import { Fold } from "@/ui/Fold";
import { Failure, Notice } from "@/ui/Notice";
import { Spinner } from "@/ui/Spinner";
import { useAction } from "@/ui/useAction";
import { editOf, type Form, formOf, modelsOf, type Preset, type Provider } from "./form";
import { useStrings } from "./strings";

interface Props {
  form: Form;
  onChange: (form: Form) => void;
  presets: Preset[];
  /** The provider being edited, unless this is a new one. */
  stored?: Provider;
}

/** The fields that adding a provider, editing one and the set-up screen share. */
export function ProviderFields(props: Props) {
  const t = useStrings();
  const { form, onChange, presets, stored } = props;
  const pick = (id: string) => {
    const preset = presets.find((preset) => preset.id === id);
    onChange(formOf(preset, preset));
  };
  return (
    <>
      {!stored && (
        <Select
          label={t.provider}
          options={{ ...Object.fromEntries(presets.map(({ id, name }) => [id, name])), "": t.custom }}
          value={form.preset?.id ?? ""}
          onChange={(event) => pick(event.target.value)}
        />
      )}
      <Details key={form.preset?.id} {...props} />
    </>
  );
}

function Details({ form, onChange, presets, stored }: Props) {
  const t = useStrings();
  const { busy, error, run } = useAction();
  const [offered, setOffered] = useState<string[]>();
  const [tested, setTested] = useState<{ form: Form; reply: string }>();
  const { preset } = form;
  const hosted = Boolean(preset?.key_vars?.length);

  const bind = (name: Exclude<keyof Form, "preset">) => ({
    value: form[name],
    onChange: (event: { target: { value: string } }) => onChange({ ...form, [name]: event.target.value }),
  });
  const list = async () => setOffered((await call("providers.models", editOf(form, stored))).models ?? []);
  const test = async () => {
    setTested(undefined);
    setTested({ form, reply: (await call("providers.test", editOf(form, stored))).reply });
  };
  const addModel = (id: string) => onChange({ ...form, models: [...new Set([...modelsOf(form), id])].join(", ") });

  const address = (
    <Field label={t.baseURL} type="url" required placeholder="https://example.com/v1" {...bind("baseURL")} />
  );
  const key = (
    <Field
      label={t.key}
      help={stored?.key ? t.keepKey : t.keyHelp}
      type="password"
      autoComplete="new-password"
      placeholder={stored?.key}
      {...bind("key")}
    />
  );
  const local = preset && !hosted;
  return (
    <>
      {!preset && !stored && <Field label={t.id} help={t.idHelp} required {...bind("id")} />}
      {!hosted && address}
      {!local && key}
      <Field label={t.models} help={t.modelsHelp} required {...bind("models")}>
        <button type="button" className="button" disabled={busy} onClick={() => run(list)}>
          {t.listModels}
        </button>
      </Field>
      {offered?.length === 0 && <Notice>{t.noModels}</Notice>}
      {offered && offered.length > 0 && (
        <select
          className="input"
          aria-label={t.pickModel(offered.length)}
          value=""
          onChange={(e) => addModel(e.target.value)}
        >
          <option value="">{t.pickModel(offered.length)}</option>
          {offered.map((id) => (
            <option key={id}>{id}</option>
          ))}
        </select>
      )}
      <Fold summary={t.advanced}>
        {hosted && address}
        {local && key}
        <Select label={t.api} options={presets.map(({ api }) => api)} {...bind("api")} />
        <Field label={t.contextWindow} type="number" min={1} {...bind("contextWindow")} />
      </Fold>
      <div className="row">
        <button type="button" className="button" disabled={busy} onClick={() => run(test)}>
          {t.test}
        </button>
        {busy && <Spinner />}
      </div>
      <Failure error={error} />
      {tested?.form === form && <Notice tone="good">{t.works + tested.reply}</Notice>}
    </>
  );
}
