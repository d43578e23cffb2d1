import { Laptop } from "lucide-react";
import { useState } from "react";
import { useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { server } from "@/lib/server";
import { Form } from "@/ui/Form";
import { Failure } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { useAction } from "@/ui/useAction";
import { editOf, formOf, type Preset } from "./form";
import { ProviderFields } from "./ProviderFields";
import { useStrings } from "./strings";

export default function Setup() {
  const t = useStrings();
  const { data, error } = useQuery("providers.presets", {});
  return (
    <Page title={t.setUp}>
      <Failure error={error} />
      {data && <SetupForm presets={data.presets} />}
    </Page>
  );
}

function SetupForm({ presets }: { presets: Preset[] }) {
  const t = useStrings();
  const [form, setForm] = useState(() => formOf(presets[0], presets[0]));
  const { busy, error, run } = useAction();
  const ollama = presets.find(({ id }) => id === "ollama");

  const findOllama = async () => {
    const local = formOf(ollama, ollama);
    setForm(local);
    const { models } = await call("providers.models", editOf(local));
    if (!models?.length) throw new Error(t.noModels);
    setForm((now) => (now === local ? { ...local, models: models.join(", ") } : now));
  };
  const submit = () => run(() => call("providers.save", editOf(form)).then(server.reload));
  return (
    <Form className="stack setup" onSubmit={submit}>
      <div>
        <h2>{t.welcome}</h2>
        <p className="muted">{t.welcomeHelp}</p>
      </div>
      <ProviderFields form={form} onChange={setForm} presets={presets} />
      <Failure error={error} />
      <button className="button primary" disabled={busy}>
        {t.start}
      </button>
      {ollama && form.preset?.id !== ollama.id && (
        <button type="button" className="button quiet" disabled={busy} onClick={() => run(findOllama)}>
          <Laptop />
          {t.useOllama}
        </button>
      )}
    </Form>
  );
}
