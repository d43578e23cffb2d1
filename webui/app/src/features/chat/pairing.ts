import type { Call, Line } from "./types";

/**
 * Finds the line that answers each call. Some providers use the same call id in
 * every reply, so a result belongs to the nearest reply before it.
 */
export function pairResults(lines: Line[]): Map<Call, Line> {
  const results = new Map<Call, Line>();
  let calls: Call[] = [];
  for (const line of lines) {
    if (line.role === "assistant") calls = line.calls ?? [];
    const call = calls.find((call) => call.id === line.call_id && !results.has(call));
    if (call) results.set(call, line);
  }
  return results;
}
