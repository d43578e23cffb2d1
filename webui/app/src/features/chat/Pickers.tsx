import { ChevronDown, Cpu, Shield } from "lucide-react";
import { type ReactNode } from "react";
import { useCommands } from "@/lib/commands";
import { word } from "@/lib/i18n";
import { useServer } from "@/lib/server";
import { useStrings } from "./strings";

export interface Choices {
  style?: string;
  mode?: string;
  model?: string;
}

export function Pickers({
  style = "agent",
  mode,
  model,
  onChange,
}: Choices & { onChange: (choices: Choices) => void }) {
  const t = useStrings();
  const models = useServer()?.models ?? [];
  const current = models.find(({ ref }) => ref === model);
  useCommands([
    ...models.map(({ ref }) => ({ label: ref, detail: t.model, icon: Cpu, run: () => onChange({ model: ref }) })),
    // Bypass takes the picker, so that a hasty Enter cannot choose it.
    ...(["plan", "default", "acceptEdits"] as const).map((mode) => {
      return { label: t.modes[mode], detail: t.mode, icon: Shield, run: () => onChange({ mode }) };
    }),
  ]);
  return (
    <>
      <Picker label={t.style} value={style} shown={word(t.styles, style)} onChange={(style) => onChange({ style })}>
        {Object.entries(t.styleHelp).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Picker>
      {mode && (
        <Picker
          label={t.mode}
          value={mode}
          shown={word(t.modes, mode)}
          danger={mode === "bypass"}
          onChange={(mode) => onChange({ mode })}
        >
          {Object.entries(t.modes).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Picker>
      )}
      {model && (
        <Picker label={t.model} value={model} shown={current?.name || model} onChange={(model) => onChange({ model })}>
          {!current && <option>{model}</option>}
          {models.map(({ ref }) => (
            <option key={ref}>{ref}</option>
          ))}
        </Picker>
      )}
    </>
  );
}

interface PickerProps {
  label: string;
  value: string;
  shown: string;
  danger?: boolean;
  onChange: (value: string) => void;
  children: ReactNode;
}

/** The system's own menu, behind a label that is only as wide as the current choice. */
function Picker({ label, value, shown, danger, onChange, children }: PickerProps) {
  return (
    <span className={`picker ${danger ? "danger" : "muted"}`}>
      <span className="clip" aria-hidden>
        {shown}
      </span>
      <ChevronDown />
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
        {children}
      </select>
    </span>
  );
}
