// oxlint-disable-next-line no-control-regex -- these are what it removes
const escapes = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\))/g;

/** Shows output much as a terminal would: without colour codes, and with only the last state of a progress bar. */
export function plain(output: string): string {
  return output
    .replace(escapes, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

/** Writes a length of time as a clock does: 0:07, 12:30 or 3:04:05. */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const [h, m] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return [...(h ? [h] : []), m, seconds % 60].map((n, i) => String(n).padStart(i ? 2 : 1, "0")).join(":");
}

/** Reads lines of name=regex. A line without a name is all regex. */
export function rulesOf(text: string): { metric?: string; match: string }[] {
  return text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const at = line.indexOf("=");
      return { metric: line.slice(0, Math.max(0, at)).trim() || undefined, match: line.slice(at + 1).trim() };
    });
}
