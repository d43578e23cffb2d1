import { memo } from "react";
import { Reply, UserMessage } from "./Message";
import { NoteView } from "./NoteView";
import { send } from "./outbox";
import { piecesOf } from "./pieces";
import { Steps } from "./Steps";
import type { Line } from "./types";

/** The settled part of a conversation. It does not render again while a reply streams. */
export const Lines = memo(function Lines({ session, lines, idle }: { session: string; lines: Line[]; idle: boolean }) {
  const lastReply = lines.findLast((line) => line.role === "assistant");
  const lastQuestion = lines.findLast((line) => line.role === "user");
  // Only the latest turn can be undone or tried again, and not once anything else has been asked.
  const isLatest = (question?: Line) => idle && question === lastQuestion;
  const undo = () => send({ session, text: "/undo" });
  // Attachments cannot be sent again from here, and a command has already acted.
  const repeatable = lastQuestion && !lastQuestion.attachments && !lastQuestion.text.startsWith("/");
  const again = repeatable ? () => send({ session, text: lastQuestion.text, replace: lastQuestion.id }) : undefined;

  return piecesOf(lines).map((piece) => {
    switch (piece.kind) {
      case "question":
        return <UserMessage key={piece.key} session={session} line={piece.line} editable={idle} />;
      case "reply": {
        const onAgain = isLatest(piece.question) && piece.line === lastReply ? again : undefined;
        return <Reply key={piece.key} session={session} line={piece.line} whole={piece.whole} onAgain={onAgain} />;
      }
      case "steps":
        return <Steps key={piece.key} steps={piece.steps} live={idle ? undefined : lastReply} />;
      case "note":
        return (
          <NoteView
            key={piece.key}
            note={piece.note}
            {...(isLatest(piece.question) && { onUndo: undo, onAgain: again })}
          />
        );
    }
  });
});
