import {
  type InputHTMLAttributes,
  type ReactNode,
  type SelectHTMLAttributes,
  type TextareaHTMLAttributes,
  useId,
} from "react";

interface Labelled {
  label: string;
  help?: string;
}

const literal = { autoComplete: "off", autoCapitalize: "off", spellCheck: false };

/** A labelled line of text. Its children stand beside it. */
export function Field({
  label,
  help,
  children,
  ...input
}: InputHTMLAttributes<HTMLInputElement> & Labelled & { children?: ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        <input id={id} className="input" {...literal} {...input} />
        {children}
      </div>
      {help && <span className="muted small">{help}</span>}
    </div>
  );
}

/** A labelled box for several lines. */
export function TextBox({ label, help, ...area }: TextareaHTMLAttributes<HTMLTextAreaElement> & Labelled) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea id={id} className="input mono text-box" {...literal} {...area} />
      {help && <span className="muted small">{help}</span>}
    </div>
  );
}

interface SelectProps extends SelectHTMLAttributes<HTMLSelectElement>, Labelled {
  /** Values with their labels, or values that are their own. */
  options: Record<string, string> | string[];
  value: string;
}

/** A labelled menu. It shows its value even if that is not on offer, as one from a file may not be. */
export function Select({ label, help, options, ...select }: SelectProps) {
  const id = useId();
  const labels = new Map(Array.isArray(options) ? options.map((value) => [value, value]) : Object.entries(options));
  if (!labels.has(select.value)) labels.set(select.value, select.value);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} className="input" {...select}>
        {[...labels].map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
      {help && <span className="muted small">{help}</span>}
    </div>
  );
}

/** A box that narrows a list. */
export function SearchBox(props: { label: string; value: string; onChange: (text: string) => void }) {
  const { label, value, onChange } = props;
  return (
    <input
      className="input"
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
