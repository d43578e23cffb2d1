import type { Draft, Line, View } from "./types";

/** Adds a line, or replaces the one with its id. A new reply ends the draft. */
export function withLine(view: View, line: Line): View {
  const at = view.messages.findLastIndex((other) => other.id === line.id);
  if (at >= 0) return { ...view, messages: view.messages.with(at, line) };
  return { ...view, messages: [...view.messages, line], draft: line.role === "assistant" ? null : view.draft };
}

/** Extends the draft. Returns undefined when a delta before this one was missed. */
export function withDelta(view: View, delta: Draft): View | undefined {
  const draft = view.draft?.id === delta.id ? view.draft : { id: delta.id, n: 0 };
  if (delta.n <= draft.n) return view;
  if (delta.n > draft.n + 1) return undefined;
  const text = (draft.text ?? "") + (delta.text ?? "");
  const reasoning = (draft.reasoning ?? "") + (delta.reasoning ?? "");
  return { ...view, draft: { ...delta, text, reasoning } };
}

/** Takes everything but the conversation itself from a view that was got without messages. */
export function withSettings(view: View, fresh: View): View {
  return { ...fresh, seq: view.seq, messages: view.messages, earlier: view.earlier, draft: view.draft };
}

export function lineCount(view: View): number {
  return view.earlier + view.messages.length;
}
