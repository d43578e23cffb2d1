import { type ReactNode, useEffect, useRef } from "react";
import { Form } from "./Form";
import { Failure } from "./Notice";
import { useCommon } from "./strings";
import { useAction } from "./useAction";

interface Props {
  title: string;
  /** The label of the button that calls `onSubmit`, if not Save. */
  verb?: string;
  danger?: boolean;
  /** For editing long text: roomy, and Escape does not throw away what was typed. */
  editor?: boolean;
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** A modal form. It closes once `onSubmit` succeeds, and otherwise shows why not. */
export function Dialog({ title, verb, danger, editor, onSubmit, onClose, children }: Props) {
  const t = useCommon();
  const ref = useRef<HTMLDialogElement>(null);
  const typed = useRef(false);
  const { busy, error, run } = useAction();
  const close = () => ref.current?.close();
  useEffect(() => ref.current?.showModal(), []);
  return (
    <dialog
      ref={ref}
      aria-label={title}
      className={editor ? "editor" : undefined}
      onInput={() => (typed.current = true)}
      onKeyDown={(event) => editor && typed.current && event.key === "Escape" && event.preventDefault()}
      onClose={onClose}
    >
      <Form className="stack" onSubmit={() => run(() => onSubmit().then(close))}>
        <h2>{title}</h2>
        {children}
        <Failure error={error} />
        <div className="row end">
          <button type="button" className="button" onClick={close}>
            {t.cancel}
          </button>
          <button className={`button ${danger ? "destructive" : "primary"}`} disabled={busy}>
            {verb ?? t.save}
          </button>
        </div>
      </Form>
    </dialog>
  );
}
