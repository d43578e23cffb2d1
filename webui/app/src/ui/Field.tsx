import { type InputHTMLAttributes, type ReactNode, type TextareaHTMLAttributes, useId } from "react";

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
