import { type Node, textOf, walk } from "./tree";

const blockID = /(?:^|\s)\^([a-z\d-]+)\s*$/i;

/** Spells a heading or a block's `^id` as links and targets agree on: Obsidian drops a heading's punctuation from a link. */
function keyOf(name: string): string {
  const key = name.normalize("NFKC").toLowerCase().trim();
  return key.startsWith("^") ? key : key.replace(/[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]+/gu, "");
}

/** Returns the headings, outermost first, or the one block, that follow the first `#` of a link. */
export function stepsOf(anchor = ""): string[] {
  return anchor.split("#").map(keyOf).filter(Boolean);
}

/** Returns the last of the things that `steps` name, each looked for after the one before. */
export function follow<T>(all: T[], steps: string[], anchorOf: (item: T) => unknown): T | undefined {
  let at = -1;
  for (const step of steps) {
    at = all.findIndex((item, index) => index > at && anchorOf(item) === step);
    if (at < 0) return undefined;
  }
  return all[at];
}

function name(node: Node, anchor: string): void {
  node.data = { ...node.data, hProperties: { ...node.data?.hProperties, "data-anchor": anchor } };
}

const anchorOf = (node: Node) => node.data?.hProperties?.["data-anchor"];

/** Takes the `^id` off the end of a paragraph, and returns it. */
function takeID(node: Node): string | undefined {
  const last = node.children?.at(-1);
  const found = node.type === "paragraph" && last?.type === "text" && blockID.exec(last.value!);
  if (!found) return undefined;
  last.value = last.value!.slice(0, found.index);
  while (node.children!.at(-1)?.value === "" || node.children!.at(-1)?.type === "break") node.children!.pop();
  return keyOf(`^${found[1]}`);
}

/** An id names its paragraph, or the item or quotation around that. On a line of its own it names the block above. */
function nameBlocks(parent: Node): void {
  const blocks: Node[] = [];
  for (const node of parent.children ?? []) {
    if (node.type === "heading") name(node, keyOf(textOf(node)));
    const id = takeID(node);
    const alone = id && node.children!.length === 0;
    if (!alone) blocks.push(node);
    const named = parent.type === "listItem" || parent.type === "blockquote" ? parent : blocks.at(-1);
    if (id && named) name(named, id);
  }
  if (parent.children) parent.children = blocks;
}

/** Returns a heading with all that is under it, or one block. */
function partOf(tree: Node, steps: string[]): Node[] {
  const all: Node[] = [];
  walk(tree, (node) => all.push(node));
  const start = follow(all, steps, anchorOf);
  if (!start) return [];
  if (start.type === "listItem") return [{ type: "list", children: [start] }];
  const at = tree.children!.indexOf(start);
  if (start.type !== "heading" || at < 0) return [start];
  const end = tree.children!.findIndex((node, i) => i > at && node.type === "heading" && node.depth! <= start.depth!);
  return tree.children!.slice(at, end < 0 ? undefined : end);
}

/** A remark plugin that gives headings and blocks a `data-anchor`. With `only`, it keeps just that part of the note. */
export function remarkAnchors({ only }: { only?: string }) {
  return (tree: Node) => {
    walk(tree, nameBlocks);
    if (stepsOf(only).length > 0) tree.children = partOf(tree, stepsOf(only));
  };
}
