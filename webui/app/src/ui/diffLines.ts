export interface DiffLine {
  kind: "added" | "removed" | "context" | "hunk";
  text: string;
}

/** Reads a unified diff of one file, leaving out the header. */
export function diffLines(diff: string): DiffLine[] {
  const lines = diff.replace(/\n$/, "").split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  return lines.slice(Math.max(firstHunk, 0)).map((text) => {
    if (text.startsWith("+")) return { kind: "added", text };
    if (text.startsWith("-")) return { kind: "removed", text };
    return { kind: text.startsWith("@@") ? "hunk" : "context", text };
  });
}
