import { type KeyboardEvent, useId, useState } from "react";
import { useQuery } from "@/lib/query";
import { useStrings } from "./strings";

/** Offers slash commands while the text is the start of one. */
export function useCompletion(text: string, setText: (text: string) => void) {
  const t = useStrings();
  const id = useId();
  const commands = useQuery("commands.list", {}).data?.commands ?? [];
  const [cursor, setCursor] = useState({ text, index: 0, closed: false });
  if (cursor.text !== text) setCursor({ text, index: 0, closed: false });

  const typed = cursor.closed ? undefined : /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const matches = commands.filter(({ name }) => typed !== undefined && name.startsWith(typed));
  // "/mode" must not be taken for the start of "/model".
  matches.sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
  const selected = matches[cursor.index];

  /** Reports whether the menu took the key. */
  const takesKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    if (!selected || shiftKey) return false;
    const move = (by: number) => setCursor({ ...cursor, index: (cursor.index + by + matches.length) % matches.length });
    if (key === "ArrowDown") move(1);
    else if (key === "ArrowUp") move(-1);
    else if (key === "Escape") setCursor({ ...cursor, closed: true });
    else if (key === "Tab" || (key === "Enter" && selected.name !== typed)) setText(`/${selected.name} `);
    else return false;
    return true;
  };

  const menu = selected && (
    <ul id={id} className="card completions" role="listbox" aria-label={t.commands}>
      {matches.map((command) => (
        <li
          key={command.name}
          id={`${id}-${command.name}`}
          role="option"
          aria-selected={command === selected}
          ref={command === selected ? (item) => void item?.scrollIntoView({ block: "nearest" }) : undefined}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => setText(`/${command.name} `)}
        >
          <span className="mono">/{command.name}</span>
          <span className="muted clip" title={command.usage}>
            {command.help}
          </span>
        </li>
      ))}
    </ul>
  );
  const aria = selected && { "aria-controls": id, "aria-activedescendant": `${id}-${selected.name}` };
  return { menu, aria, takesKey };
}
