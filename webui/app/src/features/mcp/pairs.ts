/** Writes names and values one pair a line, such as NAME=value. */
export function writePairs(pairs: Record<string, string> | undefined, sign: string): string {
  return Object.entries(pairs ?? {})
    .map((pair) => pair.join(sign))
    .join("\n");
}

/** Reads such lines back. A line that is no pair throws `fault`'s message, as skipping it would lose it. */
export function readPairs(text: string, sign: string, fault: (line: number) => string): Record<string, string> {
  const pairs = text.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    const at = line.indexOf(sign);
    if (at < 0 || !line.slice(0, at).trim()) throw new Error(fault(index + 1));
    return [[line.slice(0, at).trim(), line.slice(at + 1).trim()]];
  });
  return Object.fromEntries(pairs) as Record<string, string>;
}
