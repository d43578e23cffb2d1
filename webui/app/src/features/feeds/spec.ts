/** A feed's file. The editor changes it in place, so that keys it does not know are kept. */
export interface Spec {
  id?: string;
  name?: string;
  everySec?: number;
  surface?: string;
  enabled?: boolean;
  format?: string;
  request?: { url?: string; encoding?: string; headers?: Record<string, string> };
  rows?: { path?: string; split?: string };
  fields?: Record<string, Extractor>;
  template?: string;
  trendField?: string;
}

export interface Extractor {
  const?: string;
  path?: string;
  regex?: string;
  group?: number;
  index?: number;
  sep?: string;
  scale?: number;
  digits?: number;
  plus?: boolean;
  prefix?: string;
  suffix?: string;
}

/** In their order of precedence. */
const kinds = ["const", "path", "regex", "index"] as const;

/** A field while it is edited, when its name may be blank or taken. */
export interface Draft {
  key: number;
  name: string;
  kind: (typeof kinds)[number];
  field: Extractor;
}

export function draftsOf(spec: Spec): Draft[] {
  return Object.entries(spec.fields ?? {}).map(([name, field], key) => {
    return { key, name, field, kind: kinds.find((kind) => (field[kind] ?? "") !== "") ?? "path" };
  });
}

export function fieldsOf(drafts: Draft[]): Spec["fields"] {
  const chosen = ({ kind, field }: Draft) => {
    const others = kinds.filter((other) => other !== kind).map((other) => [other, undefined]);
    return { ...field, ...Object.fromEntries(others) } as Extractor;
  };
  return drafts.length > 0 ? Object.fromEntries(drafts.map((draft) => [draft.name, chosen(draft)])) : undefined;
}

export function headerLines(headers: Record<string, string> = {}): string {
  return Object.entries(headers ?? {})
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n");
}

export function headersOf(lines: string): Record<string, string> | undefined {
  const pairs = lines
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const [name = "", ...value] = line.split(":");
      return [name.trim(), value.join(":").trim()];
    });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** A one-line input cannot hold a line break or a tab, so they are typed as \n, \r and \t. */
export function spellOut(text = ""): string {
  return (text ?? "").replaceAll("\n", "\\n").replaceAll("\r", "\\r").replaceAll("\t", "\\t");
}

export function readBack(text: string): string | undefined {
  return text.replaceAll("\\n", "\n").replaceAll("\\r", "\r").replaceAll("\\t", "\t") || undefined;
}

export function numberOf(text: string): number | undefined {
  return text === "" ? undefined : Number(text);
}
