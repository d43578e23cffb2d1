import "./composer.css";
import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { composing, sends } from "@/lib/keys";
import { load, save } from "@/lib/saved";
import { IconButton } from "@/ui/IconButton";
import { useStrings } from "./strings";
import type { Send } from "./types";
import { useAttachments } from "./useAttachments";
import { useCompletion } from "./useCompletion";

export type Composed = Pick<Send, "text" | "attachments" | "steer">;

interface Props {
  draftKey: string;
  onSend: (message: Composed) => void;
  /** Given while a turn is running. */
  onStop?: () => void;
  children: ReactNode;
}

export function Composer({ draftKey, onSend, onStop, children }: Props) {
  const t = useStrings();
  const input = useRef<HTMLTextAreaElement>(null);
  const filePicker = useRef<HTMLInputElement>(null);
  const [text, showText] = useState(() => load(`draft.${draftKey}`));
  const setText = (next: string) => {
    showText(next);
    save(`draft.${draftKey}`, next);
  };
  const { attachments, setAttachments, add, reading } = useAttachments();
  const completion = useCompletion(text, setText);
  const ready = !reading && (text.trim() !== "" || attachments.length > 0);

  useLayoutEffect(() => {
    const { style } = input.current!;
    style.height = "";
    if (text) style.height = `${input.current!.scrollHeight}px`;
  }, [text]);

  const submit = (steer = false) => {
    if (!ready) return;
    onSend({ text: text.trimEnd(), attachments, steer });
    setText("");
    setAttachments([]);
    input.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (composing(event)) return;
    if (completion.takesKey(event)) return event.preventDefault();
    if (!sends(event)) return;
    event.preventDefault();
    submit(Boolean(onStop) && (event.ctrlKey || event.metaKey));
  };
  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    // Office programs put a picture of the text beside the text.
    if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
    event.preventDefault();
    add(files);
  };

  return (
    <div className="composer">
      {completion.menu}
      {attachments.length > 0 && (
        <div className="row wrap composer-files">
          {attachments.map(({ name }, index) => (
            <span key={index} className="chip">
              <span className="clip">{name}</span>
              <IconButton
                icon={X}
                label={t.remove(name)}
                onClick={() => setAttachments(attachments.toSpliced(index, 1))}
              />
            </span>
          ))}
        </div>
      )}
      <textarea
        ref={input}
        data-testid="composer"
        aria-label={t.message}
        {...completion.aria}
        autoFocus={matchMedia("(hover: hover)").matches}
        rows={1}
        placeholder={onStop ? t.placeholderRunning : t.placeholder}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div className="composer-bar">
        <IconButton icon={Paperclip} label={t.attach} onClick={() => filePicker.current?.click()} />
        <input
          ref={filePicker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            add(target.files);
            target.value = "";
          }}
        />
        {children}
        <span className="grow" />
        {onStop && ready && (
          <>
            <button className="button small" title={t.steerHelp} onClick={() => submit(true)}>
              {t.steer}
            </button>
            <button className="button small" title={t.queueHelp} onClick={() => submit()}>
              {t.queue}
            </button>
          </>
        )}
        {onStop ? (
          <IconButton key="stop" className="primary round stop" icon={Square} label={t.stop} onClick={onStop} />
        ) : (
          <IconButton
            key="send"
            className="primary round"
            icon={ArrowUp}
            label={t.send}
            disabled={!ready}
            onClick={() => submit()}
          />
        )}
      </div>
    </div>
  );
}
