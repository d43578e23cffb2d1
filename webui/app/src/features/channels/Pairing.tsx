import { useState } from "react";
import type { ChannelInfo, ChannelScan } from "@/api.gen";
import { word } from "@/lib/i18n";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Field, Select } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Failure } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { useStrings } from "./strings";

export function PairForm({ channel, title, onClose }: { channel: ChannelInfo; title: string; onClose: () => void }) {
  const t = useStrings();
  const [form, setForm] = useState<Record<string, string>>({});
  const { name, fields } = channel;
  return (
    <Dialog title={title} onSubmit={() => call("channels.pair", { name, form })} onClose={onClose}>
      <p className="muted">{word(t.where, name, "")}</p>
      {fields.map(({ key, label: english, secret, optional, choices }) => {
        const label = word(t.labels, english) + (optional ? t.optional : "");
        const onChange = (event: { target: { value: string } }) => setForm({ ...form, [key]: event.target.value });
        return choices ? (
          <Select key={key} label={label} options={choices} value={form[key] ?? choices[0] ?? ""} onChange={onChange} />
        ) : (
          <Field
            key={key}
            label={label}
            type={secret ? "password" : "text"}
            required={!optional}
            value={form[key] ?? ""}
            onChange={onChange}
          />
        );
      })}
    </Dialog>
  );
}

export function Scan({ name, title, scan }: { name: string; title: string; scan: ChannelScan }) {
  const t = useStrings();
  const common = useCommon();
  const [digits, setDigits] = useState("");
  const cancel = (label: string) => (
    <button type="button" className="button small" onClick={() => call("channels.cancel", { name }).catch(complain)}>
      {label}
    </button>
  );
  const submit = () => call("channels.digits", { name, digits }).then(() => setDigits(""), complain);
  if (scan.step === "failed") return <Failure error={scan.error} action={cancel(common.dismiss)} />;
  return (
    <Form className="stack channel-scan" onSubmit={submit}>
      {scan.step === "waiting" &&
        (scan.image ? (
          <img src={`data:image/png;base64,${scan.image}`} alt={t.qr} />
        ) : (
          <p className="mono verbatim">{scan.qr}</p>
        ))}
      {scan.step === "digits" ? (
        <Field label={t.digits} inputMode="numeric" required value={digits} onChange={(e) => setDigits(e.target.value)}>
          <button className="button primary">{t.confirm}</button>
        </Field>
      ) : (
        <output>{scan.step === "scanned" ? t.scanned : t.scanWith(title)}</output>
      )}
      {cancel(common.cancel)}
    </Form>
  );
}
