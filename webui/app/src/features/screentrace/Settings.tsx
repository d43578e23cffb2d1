import { useState } from "react";
import type { TraceChange, TraceStatus } from "@/api.gen";
import { Dialog } from "@/ui/Dialog";
import { Field, Select, TextBox } from "@/ui/Field";
import { useCommon } from "@/ui/strings";
import { Switch } from "@/ui/Switch";
import { configure } from "./status";
import { useStrings } from "./strings";

const numbers = ["everySeconds", "callsPerHour", "digestMinutes", "keepDays", "maxMB"] as const;

interface Props {
  status: TraceStatus;
  /** Turning it on goes through the settings, so that the person sees where the pictures will go. */
  starting: boolean;
  onClose: () => void;
}

/** Sends only what was changed, which keeps an edit made by hand meanwhile. */
export function Settings({ status, starting, onClose }: Props) {
  const t = useStrings();
  const common = useCommon();

  const [change, setChange] = useState<TraceChange>(starting ? { enabled: true } : {});
  const set = (more: TraceChange) => setChange({ ...change, ...more });
  const { settings } = status;
  return (
    <Dialog
      title={t.settings}
      verb={starting ? t.turnOn : common.save}
      onSubmit={() => configure(change)}
      onClose={onClose}
    >
      <Select
        label={t.model}
        help={t.modelHelp}
        options={Object.fromEntries(["", settings.model, ...status.models].map((model) => [model, model || t.noModel]))}
        value={change.model ?? settings.model}
        onChange={(e) => set({ model: e.target.value })}
      />
      <div className="trace-numbers">
        {numbers.map((name) => (
          <Field
            key={name}
            label={t[name]}
            type="number"
            required
            defaultValue={settings[name]}
            onChange={(e) => set({ [name]: e.target.valueAsNumber })}
          />
        ))}
      </div>
      <div className="row">
        <span className="grow">{t.notes}</span>
        <Switch label={t.notes} on={change.notes ?? settings.notes} onChange={(notes) => set({ notes })} />
      </div>
      <TextBox
        label={t.excluded}
        help={t.excludedHelp}
        rows={5}
        defaultValue={settings.excluded.join("\n")}
        onChange={(e) => set({ excluded: e.target.value.split("\n").filter((line) => line.trim()) })}
      />
    </Dialog>
  );
}
