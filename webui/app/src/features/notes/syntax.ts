import { fenceAfter } from "@/ui/blocks";
import { element, type Node, textNode, walk } from "./tree";

const wikilink = /(!?\[\[[^[\]\n]+\]\])/;
const tag = /(?<=^|\s)#(?=\d*[\p{L}\p{M}_/-])([\p{L}\p{M}\p{N}_/-]+)/u;
const picture = /^[^#]*\.(png|jpe?g|gif|webp|avif|bmp|svg)(#|$)/i;
const calloutHead = /^\[!([^\]|\n]+)(?:\|[^\]\n]*)?\]([+-]?)[ \t]*/;

/** Leaves out what is between `%%` and `%%`, outside code. A comment that is never closed runs to the end. */
export function withoutComments(text: string): string {
  let fence = "";
  let hidden = false;
  const shownOf = (line: string) => {
    if (!hidden) fence = fenceAfter(line.replace(/^[\s>]+/, ""), fence);
    if (fence) return line;
    let shown = "";
    const token = /\\.|`[^`]*`|%%|[^]/y;
    while (token.lastIndex < line.length) {
      if (hidden) {
        const end = line.indexOf("%%", token.lastIndex);
        if (end < 0) break;
        token.lastIndex = end + 2;
        hidden = false;
        continue;
      }
      const [part] = token.exec(line)!;
      if (part === "%%") hidden = true;
      else shown += part;
    }
    return shown;
  };
  return text.includes("%%") ? text.replace(/^.*\n?/gm, shownOf) : text;
}

/** A remark plugin for what Obsidian reads otherwise than GitHub. */
export function remarkVault() {
  return (tree: Node, file: { value: unknown }) => {
    const source = String(file.value);
    walk(tree, readCallout);
    mend(tree, source);
    walk(tree, (node) => {
      if (node.children) node.children = withMarks(node.children, source);
    });
  };
}

function typed(node: Node, source: string): string {
  return source.slice(node.position?.start.offset, node.position?.end.offset ?? 0);
}

/** Turns a quotation that opens with `[!type]` into a callout, whose first line is its title. */
function readCallout(quote: Node): void {
  const [first, ...rest] = quote.children ?? [];
  const [opener, ...inline] = first?.children ?? [];
  const head = calloutHead.exec(opener?.type === "text" ? opener.value! : "");
  if (quote.type !== "blockquote" || first?.type !== "paragraph" || !head) return;
  const [matched, type = "", fold] = head;
  const lineEnd = inline.findIndex((node) => node.type === "break");
  const title = [textNode(opener!.value!.slice(matched.length)), ...(lineEnd < 0 ? inline : inline.splice(0, lineEnd))];
  if (title.length === 1 && !title[0]!.value)
    title[0]!.value = type.toLowerCase().replace(/^./, (c) => c.toUpperCase());
  if (lineEnd >= 0) rest.unshift({ type: "paragraph", children: inline.slice(1) });
  const properties = { "data-type": type.trim().toLowerCase(), "data-fold": fold };
  quote.data = { hName: "aside", hProperties: properties };
  quote.children = [element("summary", properties, title), ...rest];
}

function mend(parent: Node, source: string): void {
  const inLink = parent.type === "link" || parent.type === "linkReference";
  parent.children = parent.children?.flatMap((node) => {
    switch (node.type) {
      case "inlineMath": {
        const tex = typed(node, source);
        const after = source[node.position?.end.offset ?? 0] ?? "";
        const isMoney = !tex.startsWith("$$") && (/^\$\s|\s\$$/.test(tex) || /\d/.test(after));
        return isMoney ? withLinks(tex, tex) : [formula(node, tex.startsWith("$$"))];
      }
      case "math":
        return [formula(node, true)];
      case "text":
        return inLink
          ? [node]
          : withLinks(node.value!, typed(node, source) || source).map((part) => ({ position: node.position, ...part }));
      case "image":
        return [sized(node, node.alt ?? "")];
      case "html":
        return /^<br\s*\/?>$/i.test(node.value!)
          ? [{ type: "break" }]
          : /^<!--(?:(?!-->)[^])*-->$/.test(node.value!)
            ? []
            : [node];
      case "listItem":
        readTask(node);
    }
    if (node.children) mend(node, source);
    return [node];
  });
}

/** Any character between the brackets marks a task as done. */
function readTask(item: Node & { checked?: boolean }): void {
  const first = item.children?.[0]?.children?.[0];
  if (first?.type !== "text" || !/^\[[^\s\d\]]\] /u.test(first.value!)) return;
  first.value = first.value!.replace(/^\[.\] /u, "");
  item.checked = true;
}

function formula({ value }: Node, block: boolean): Node {
  return element("var", { title: value, "data-block": block });
}

/** Reads the `|640` or `|640x480` that may end a picture's label. */
function sized(image: Node, label: string): Node {
  const [size = "", width, height] = /(?:^|\|)\s*(\d{1,4})(?:x(\d{1,4}))?\s*$/.exec(label) ?? [];
  const hProperties = { ...image.data?.hProperties, width, height };
  return { ...image, alt: label.slice(0, label.length - size.length) || image.alt, data: { hProperties } };
}

/** `around` is the source that the text came from, which still has its backslashes. */
function withLinks(text: string, around: string): Node[] {
  return text.split(wikilink).flatMap((part, index) => {
    if (index % 2 === 0) return withTags(part, around);
    const [target = "", ...labels] = part.replace(/^!?\[\[|\]\]$/g, "").split("|");
    const label = labels.join("|");
    const hProperties = { "data-wiki": target.trim() };
    if (part.startsWith("!") && picture.test(target)) {
      return sized({ type: "image", url: "", alt: target, data: { hProperties } }, label);
    }
    const children = [textNode(label || target.split("#").filter(Boolean).join(" > "))];
    if (part.startsWith("!")) return element("cite", hProperties, children);
    return { type: "link", url: "", children, data: { hProperties } };
  });
}

function withTags(text: string, around: string): Node[] {
  return text.split(tag).map((part, index) => {
    if (index % 2 === 0) return textNode(part);
    return around.includes(`\\#${part}`)
      ? textNode(`#${part}`)
      : element("data", { value: part }, [textNode(`#${part}`)]);
  });
}

/** Pairs `==` signs that hug what is between them, which may be several nodes. */
function withMarks(nodes: Node[], source: string): Node[] {
  const parts = nodes.flatMap((node) => {
    if (node.type !== "text" || !node.value!.includes("==") || /\\=/.test(typed(node, source))) return node;
    return node
      .value!.split(/((?<!=)==(?!=))/)
      .filter(Boolean)
      .map(textNode);
  });
  const result: Node[] = [];
  let opener = -1;
  parts.forEach((node, index) => {
    const isSign = node.type === "text" && node.value === "==";
    if (isSign && opener >= 0 && !/\s$/.test(parts[index - 1]!.value ?? "")) {
      result.push(element("mark", {}, result.splice(opener).slice(1)));
      opener = -1;
      return;
    }
    if (isSign && !/^\s/.test(parts[index + 1]?.value ?? "")) opener = result.length;
    result.push(node);
  });
  return result;
}
