import { locale } from "./i18n";

/** Writes 1234 as 1.2k, as token counts are written in both languages. */
export function compact(n: number): string {
  if (n < 1000) return String(n);
  if (n < 999_950) return `${Number((n / 1000).toFixed(1))}k`;
  return `${Number((n / 1_000_000).toFixed(1))}M`;
}

export function dollars(amount: number): string {
  return amount < 0.0001 ? "<$0.0001" : `$${amount.toFixed(amount < 1 ? 4 : 2)}`;
}

/** Returns the last part of a path, in the spelling of any system. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** Writes a time as its day and minute or, if it is today, as the time alone. */
export function moment(time: string | number, timeStyle: "short" | "medium" = "short"): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(locale(), { dateStyle: today ? undefined : "medium", timeStyle });
}

/** Writes facts in a line, leaving out those that are missing. */
export function dotted(...facts: (string | false | null | undefined)[]): string {
  return facts.filter(Boolean).join(" · ");
}

/** Spells text for matching. NFKC turns the ／ and ＠ of a Chinese keyboard into / and @. */
export function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}
