import { type FormHTMLAttributes, type KeyboardEvent, useState } from "react";

/** Safari ends a composition before the Enter that ended it arrives, and would submit the form. */
function holdWhileComposing(event: KeyboardEvent): void {
  if (event.key === "Enter" && event.keyCode === 229 && !event.nativeEvent.isComposing) event.preventDefault();
}

/** A form that stays on the page, and that an input method's Enter does not submit. */
export function Form({ onSubmit, ...form }: FormHTMLAttributes<HTMLFormElement> & { onSubmit: () => void }) {
  return (
    <form
      {...form}
      onKeyDown={holdWhileComposing}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

/** Holds the texts of a form. `bind` gives the props that tie a field to one of them. */
export function useForm<Name extends string>(start: Record<Name, string>) {
  const [form, setForm] = useState(start);
  const bind = (name: Name) => ({
    value: form[name],
    onChange: (event: { target: { value: string } }) => setForm({ ...form, [name]: event.target.value }),
  });
  return [form, bind] as const;
}
