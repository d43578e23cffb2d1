import { type KeyboardEvent, useId, useState } from "react";
import { word } from "@/lib/i18n";
import { useQuery } from "@/lib/query";
import { useCompletionStrings } from "./completionStrings";

/** Offers slash commands and prefixes while the text is the start of one. */
export function useCompletion(text: string, setText: (text: string) => void) {
  const t = useCompletionStrings();
  const id = useId();
  const commands = useQuery("commands.list", {}).data?.commands ?? [];
  const [cursor, setCursor] = useState({ text, index: 0, closed: false });
  if (cursor.text !== text) setCursor({ text, index: 0, closed: false });

  const choices = [
    ...commands.map(({ name, usage, help }) => ({ name: `/${name}`, usage, help: word(t.commands, name, help) })),
    ...Object.entries(t.prefixes).map(([name, help]) => ({ name, usage: undefined, help })),
  ];
  // NFKC turns the ／ and ＠ of a Chinese keyboard into / and @.
  const typed = cursor.closed || !/^[/／@＠]\S*$/.test(text) ? undefined : text.normalize("NFKC").toLowerCase();
  const matches = choices.filter(({ name }) => typed !== undefined && name.startsWith(typed));
  // "/mode" must not be taken for the start of "/model".
  matches.sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
  const selected = matches[cursor.index];

  /** Reports whether the menu took the key. */
  const takesKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    if (!selected || shiftKey) return false;
    const move = (by: number) => setCursor({ ...cursor, index: (cursor.index + by + matches.length) % matches.length });
    const sendable = selected.name === typed && typed.startsWith("/");
    if (key === "ArrowDown") move(1);
    else if (key === "ArrowUp") move(-1);
    else if (key === "Escape") setCursor({ ...cursor, closed: true });
    else if (key === "Tab" || (key === "Enter" && !sendable)) setText(`${selected.name} `);
    else return false;
    return true;
  };

  const menu = selected && (
    <ul id={id} className="card completions" role="listbox" aria-label={t.title}>
      {matches.map((choice) => (
        <li
          key={choice.name}
          id={id + choice.name}
          role="option"
          aria-selected={choice === selected}
          ref={choice === selected ? (item) => void item?.scrollIntoView({ block: "nearest" }) : undefined}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => setText(`${choice.name} `)}
        >
          <span className="mono">{choice.name}</span>
          <span className="muted two-lines" title={choice.usage}>
            {choice.help}
          </span>
        </li>
      ))}
    </ul>
  );
  const aria = selected && { "aria-controls": id, "aria-activedescendant": id + selected.name };
  return { menu, aria, takesKey };
}
