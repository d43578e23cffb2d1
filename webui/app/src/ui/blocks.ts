/**
 * Cuts markdown where a new top-level block starts after a blank line. While a
 * reply streams only the last piece changes, so only that one is parsed again.
 */
export function splitBlocks(text: string): string[] {
  const blocks: string[] = [];
  let block = "";
  let fence = "";
  let afterBlank = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (!fence && afterBlank && /^[^\s\d*+-]|^\*\*/.test(line)) {
      blocks.push(block);
      block = "";
    }
    block += line;
    afterBlank = line.trim() === "";
    const [, mark = "", rest = ""] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (!fence) fence = mark;
    else if (mark.startsWith(fence) && rest.trim() === "") fence = "";
  }
  return [...blocks, block];
}
