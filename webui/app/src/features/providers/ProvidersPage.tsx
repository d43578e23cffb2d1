import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { dotted } from "@/lib/format";
import { useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { server, useServer } from "@/lib/server";
import { AddButton } from "@/ui/AddButton";
import { askFirst } from "@/ui/Confirm";
import { Dialog } from "@/ui/Dialog";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Page } from "@/ui/Page";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { editOf, type Form, formOf, type Provider } from "./form";
import { ProviderFields } from "./ProviderFields";
import { useStrings } from "./strings";

export default function ProvidersPage() {
  const t = useStrings();
  const common = useCommon();
  const { data, error, reload } = useQuery("providers.list", {});
  const presets = useQuery("providers.presets", {}).data?.presets ?? [];
  const [editing, setEditing] = useState<{ form: Form; stored?: Provider }>();
  const providers = data?.providers ?? [];
  const taken = (id: string) => providers.some((provider) => provider.id.toLowerCase() === id.toLowerCase());
  const unused = presets.filter(({ id }) => !taken(id));

  const refresh = () => {
    reload();
    server.reload();
  };
  const edit = (stored: Provider) => {
    const preset = presets.find(({ id }) => id === stored.id);
    setEditing({ stored, form: formOf(stored, preset) });
  };
  const save = async (form: Form, stored?: Provider) => {
    const change = editOf(form, stored);
    if (!stored && taken(change.id)) throw new Error(t.taken(change.id));
    await call("providers.save", change);
    refresh();
  };
  const remove = ({ id, name }: Provider) =>
    askFirst({
      title: t.deleteProvider(name),
      text: t.deleteWarning,
      run: () => call("providers.delete", { id }).then(refresh),
    });
  const addButton = (
    <AddButton
      label={t.add}
      disabled={presets.length === 0}
      onClick={() => setEditing({ form: formOf(unused[0], unused[0]) })}
    />
  );

  return (
    <Page title={t.title} actions={addButton}>
      <Loading data={data} error={error} />
      <DefaultModel />
      {data && (
        <section className="card">
          {providers.length === 0 && <p className="empty">{t.none}</p>}
          {providers.map((provider) => (
            <div key={provider.id} className="card-row">
              <div className="grow">
                <h2 className="clip">{provider.name}</h2>
                <p className="clip small">{provider.models?.join(", ")}</p>
                <p className="muted small verbatim">
                  {dotted(provider.base_url, provider.key || t.noKey, provider.key_var)}
                </p>
              </div>
              <IconButton icon={Pencil} label={`${common.edit} ${provider.name}`} onClick={() => edit(provider)} />
              <IconButton icon={Trash2} label={`${common.delete} ${provider.name}`} onClick={() => remove(provider)} />
            </div>
          ))}
        </section>
      )}
      {editing && (
        <Dialog
          title={editing.stored?.name ?? t.add}
          onSubmit={() => save(editing.form, editing.stored)}
          onClose={() => setEditing(undefined)}
        >
          <ProviderFields
            {...editing}
            presets={editing.stored ? presets : unused}
            onChange={(form) => setEditing({ ...editing, form })}
          />
        </Dialog>
      )}
    </Page>
  );
}

function DefaultModel() {
  const t = useStrings();
  const info = useServer();
  if (!info?.models?.length) return null;
  const refs = new Set([...info.models.map(({ ref }) => ref), info.model]);
  return (
    <label className="card card-row default-model">
      <span className="grow">
        <h2>{t.defaultModel}</h2>
        <span className="muted small">{t.defaultHelp}</span>
      </span>
      <select
        className="input"
        value={info.model}
        onChange={(event) => call("providers.default", { model: event.target.value }).then(server.reload, complain)}
      >
        {[...refs].map((ref) => (
          <option key={ref}>{ref}</option>
        ))}
      </select>
    </label>
  );
}
