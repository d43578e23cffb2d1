import { reveal } from "@/lib/reveal";
import { Diff } from "@/ui/Diff";
import type { DiffLine } from "@/ui/diffLines";

/** Arguments that are shown as a block of their own, not as a labelled value. */
const bodies = new Set(["command", "content", "code"]);
/** Arguments that best say what a call is about, best first. */
const subjects = ["command", "pattern", "path", "url", "query", "name", "task", "prompt", "question"];

/** A model may send anything as arguments; what is not an object is shown as it came. */
function fields(args: unknown): Record<string, unknown> {
  if (args === undefined || args === null) return {};
  return typeof args === "object" ? (args as Record<string, unknown>) : { arguments: args };
}

export function subjectOf(args: unknown): string {
  return subjects.map((name) => fields(args)[name]).find((value) => typeof value === "string") ?? "";
}

function side(kind: DiffLine["kind"], sign: string, text: string): DiffLine[] {
  if (!text) return [];
  return reveal(text)
    .split(/\r?\n/)
    .map((line) => ({ kind, text: sign + line }));
}

/** Shows every argument of a call, in full: this is what a person approves. */
export function Arguments({ args }: { args: unknown }) {
  const { old_text: before, new_text: after, ...others } = fields(args);
  const isEdit = typeof before === "string" && typeof after === "string";
  const entries = Object.entries(isEdit ? others : fields(args)).map(([name, value]) => {
    return { name, text: reveal(typeof value === "string" ? value : JSON.stringify(value)) };
  });
  const labelled = entries.filter(({ name }) => !bodies.has(name));
  const blocks = entries.filter(({ name }) => bodies.has(name));
  return (
    <>
      {labelled.length > 0 && (
        <dl className="arguments mono">
          {labelled.map(({ name, text }) => (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd className="verbatim">{text}</dd>
            </div>
          ))}
        </dl>
      )}
      {blocks.map(({ name, text }) => (
        <pre key={name} className="code" title={name} tabIndex={0}>
          {text}
        </pre>
      ))}
      {isEdit && <Diff lines={[...side("removed", "-", before), ...side("added", "+", after)]} />}
    </>
  );
}
