import "./palette.css";
import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { type Command, spellKeys } from "@/lib/commands";
import { folded } from "@/lib/format";
import { composing } from "@/lib/keys";
import { useSettled } from "@/lib/useSettled";
import { Failure } from "@/ui/Notice";
import { features } from "./features";
import { useStrings } from "./strings";

/** What the features find for a query, once typing pauses. */
function useFound(query: string) {
  const settled = useSettled(query);
  const [found, setFound] = useState<{ query?: string; commands: Command[]; error?: unknown }>({ commands: [] });
  useEffect(() => {
    let current = true;
    Promise.all(features.map(async ({ search }) => (await search?.(settled)) ?? [])).then(
      (lists) => current && setFound({ query: settled, commands: lists.flat() }),
      (error: unknown) => current && setFound({ query: settled, commands: [], error }),
    );
    return () => void (current = false);
  }, [settled]);
  return found.query === query ? found : undefined;
}

/** Finds any command, page or chat from the keyboard. */
export function Palette({ commands, onClose }: { commands: Command[]; onClose: () => void }) {
  const t = useStrings();
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  useEffect(() => ref.current?.showModal(), []);

  const words = folded(query).trim().split(/\s+/);
  const starts = ({ label }: Command) => Number(folded(label).startsWith(words[0]!));
  const matching = commands
    .filter(({ label, detail = "" }) => words.every((word) => folded(`${label} ${detail}`).includes(word)))
    .sort((a, b) => starts(b) - starts(a) || Number(!!a.detail) - Number(!!b.detail));
  const found = useFound(query.trim());
  // With nothing typed, the first command is followed by what was used lately.
  const choices = matching.toSpliced(query ? matching.length : 1, 0, ...(found?.commands ?? []));

  const choose = (command?: Command) => {
    if (!command) return;
    ref.current?.close();
    command.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (composing(event)) return;
    if (event.key === "Enter") choose(choices[cursor]);
    else if (event.key === "ArrowDown") setCursor((cursor + 1) % choices.length || 0);
    else if (event.key === "ArrowUp") setCursor((cursor + choices.length - 1) % choices.length || 0);
    else return;
    event.preventDefault();
  };
  return (
    <dialog
      ref={ref}
      className="palette"
      aria-label={t.search}
      onClose={onClose}
      onClick={({ target }) => target === ref.current && ref.current.close()}
    >
      <label className="row muted">
        <Search />
        <input
          className="grow"
          role="combobox"
          aria-label={t.search}
          aria-expanded
          aria-controls={id}
          aria-activedescendant={choices[cursor] && id + cursor}
          placeholder={t.searchHint}
          spellCheck={false}
          maxLength={200}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setCursor(0);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <div id={id} role="listbox" aria-label={t.search} tabIndex={-1} hidden={choices.length === 0}>
        {choices.map((command, index) => (
          <div
            key={index}
            id={id + index}
            className="choice"
            role="option"
            aria-selected={index === cursor}
            ref={index === cursor ? (item) => void item?.scrollIntoView({ block: "nearest" }) : undefined}
            onPointerMove={() => setCursor(index)}
            onClick={() => choose(command)}
          >
            <command.icon />
            <span className="clip label">{command.label}</span>
            <span className="clip grow muted small">{command.detail}</span>
            {command.keys && <kbd>{spellKeys(command.keys)}</kbd>}
          </div>
        ))}
      </div>
      <Failure error={found?.error} />
      {choices.length === 0 && (
        <p className="muted" role="status">
          {found ? t.nothingFound : t.searching}
        </p>
      )}
    </dialog>
  );
}
