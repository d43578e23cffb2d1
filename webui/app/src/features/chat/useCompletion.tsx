import { type KeyboardEvent, useEffect, useId, useState } from "react";
import { folded } from "@/lib/format";
import { word } from "@/lib/i18n";
import { useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { useSettled } from "@/lib/useSettled";
import { useCompletionStrings } from "./completionStrings";

/** In backticks a path may hold spaces, and is never taken for a prefix such as @ai. */
export const mentionOf = (path: string) => `\`${path}\``;

/** The files whose paths hold the query. While it is being typed, the last answer is narrowed. */
function usePaths(workspace: string, query?: string): string[] {
  const settled = useSettled(query, 60);
  const [paths, setPaths] = useState<string[]>([]);
  useEffect(() => {
    if (settled === undefined) return;
    let current = true;
    call("workspace.find", { workspace, query: settled }).then(
      (found) => current && setPaths(found.paths),
      () => current && setPaths([]), // a wrong workspace is reported on sending
    );
    return () => void (current = false);
  }, [workspace, settled]);
  return query === undefined ? [] : paths.filter((path) => folded(path).includes(folded(query)));
}

interface Choice {
  name: string;
  usage?: string;
  help?: string;
  isFile?: boolean;
}

/**
 * Offers slash commands and prefixes at the start of the text, and files after an @ anywhere.
 * `replace` puts a choice in place of the text from `start` to the caret.
 */
export function useCompletion(beforeCaret: string, workspace: string, replace: (start: number, text: string) => void) {
  const t = useCompletionStrings();
  const id = useId();
  const commands = useQuery("commands.list", {}).data?.commands ?? [];
  const [cursor, setCursor] = useState({ beforeCaret, index: 0, closed: false });
  if (cursor.beforeCaret !== beforeCaret) setCursor({ beforeCaret, index: 0, closed: false });

  const choices: Choice[] = [
    ...commands.map(({ name, usage, help }) => ({ name: `/${name}`, usage, help: word(t.commands, name, help) })),
    ...Object.entries(t.prefixes).map(([name, help]) => ({ name, help })),
  ];
  const typed = cursor.closed || !/^[/／@＠]\S*$/.test(beforeCaret) ? undefined : folded(beforeCaret);
  const matches = choices.filter(({ name }) => typed !== undefined && name.startsWith(typed));
  // "/mode" must not be taken for the start of "/model".
  matches.sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
  // An @ within a word is an address, but Chinese puts no space before one.
  const mention = cursor.closed ? null : /(?<![\w.])[@＠]([^\s@＠`]{0,200})$/.exec(beforeCaret);
  for (const name of usePaths(workspace, mention?.[1])) matches.push({ name, isFile: true });
  const index = Math.min(cursor.index, matches.length - 1);
  const selected = matches[index];

  const pick = ({ name, isFile }: Choice) =>
    isFile ? replace(mention!.index, `${mentionOf(name)} `) : replace(0, `${name} `);

  /** Reports whether the menu took the key. */
  const takesKey = ({ key, shiftKey, altKey }: KeyboardEvent): boolean => {
    if (!selected || shiftKey || altKey) return false;
    const move = (by: number) => setCursor({ ...cursor, index: (index + by + matches.length) % matches.length });
    const sendable = selected.name === typed && typed.startsWith("/");
    if (key === "ArrowDown") move(1);
    else if (key === "ArrowUp") move(-1);
    else if (key === "Escape") setCursor({ ...cursor, closed: true });
    else if (key === "Tab" || (key === "Enter" && !sendable)) pick(selected);
    else return false;
    return true;
  };

  const menu = selected && (
    <ul id={id} className="card completions" role="listbox" aria-label={t.title} tabIndex={-1}>
      {matches.map((choice, at) => (
        <li
          key={at}
          id={id + at}
          role="option"
          aria-selected={choice === selected}
          ref={choice === selected ? (item) => void item?.scrollIntoView({ block: "nearest" }) : undefined}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => pick(choice)}
        >
          <span className="mono clip">{choice.name}</span>
          <span className="muted two-lines" title={choice.usage}>
            {choice.help}
          </span>
        </li>
      ))}
    </ul>
  );
  const aria = selected && { "aria-controls": id, "aria-activedescendant": id + index };
  return { menu, aria, takesKey };
}
