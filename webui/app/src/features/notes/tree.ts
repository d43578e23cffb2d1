/** The little that is needed of a Markdown syntax tree. */
export interface Node {
  type: string;
  value?: string;
  url?: string;
  alt?: string | null;
  depth?: number;
  children?: Node[];
  data?: { hName?: string; hProperties?: Record<string, unknown> };
  position?: { start: { offset?: number }; end: { offset?: number } };
}

/** Makes a node that renders as the given element. */
export function element(hName: string, hProperties: Record<string, unknown>, children: Node[] = []): Node {
  return { type: "emphasis", children, data: { hName, hProperties } };
}

export function textNode(value: string): Node {
  return { type: "text", value };
}

export function textOf(node: Node): string {
  return node.value ?? node.children?.map(textOf).join("") ?? "";
}

/** Visits a node's children before the node, so that `visit` may replace them. */
export function walk(node: Node, visit: (node: Node) => void): void {
  node.children?.forEach((child) => walk(child, visit));
  visit(node);
}
