import { Fragment, memo } from "react";
import { Reply, UserMessage } from "./Message";
import { NoteView } from "./Notes";
import { send } from "./outbox";
import { pairResults } from "./pairing";
import { ToolCall } from "./ToolCall";
import type { Line } from "./types";

/** The settled part of a conversation. It does not render again while a reply streams. */
export const Lines = memo(function Lines({ session, lines, idle }: { session: string; lines: Line[]; idle: boolean }) {
  const results = pairResults(lines);
  const paired = new Set(results.values());
  const lastReply = lines.findLast((line) => line.role === "assistant");
  // Only the latest turn can be undone, and not once anything else has been asked.
  const latest = lines.slice(
    Math.max(
      0,
      lines.findLastIndex((line) => line.role === "user"),
    ),
  );
  const undo = () => send({ session, text: "/undo" });

  return lines.map((line) => (
    <Fragment key={line.id}>
      {line.role === "user" && <UserMessage session={session} line={line} editable={idle} />}
      {line.role === "assistant" && <Reply session={session} line={line} />}
      {line.calls?.map((call, index) => (
        <ToolCall
          key={index}
          tool={call.tool}
          args={call.arguments}
          result={results.get(call)}
          live={!idle && line === lastReply}
        />
      ))}
      {line.role === "tool" && !paired.has(line) && <ToolCall tool={line.tool ?? ""} result={line} />}
      {line.notes?.map((note, index) => (
        <NoteView key={index} note={note} onUndo={idle && latest.includes(line) ? undo : undefined} />
      ))}
    </Fragment>
  ));
});
