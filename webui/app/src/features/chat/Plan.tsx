import { Circle, CircleCheck, CircleDot, ListChecks, Target } from "lucide-react";
import { word } from "@/lib/i18n";
import { Fold } from "@/ui/Fold";
import { useStrings } from "./strings";
import type { View } from "./types";

/** The session's goal and the model's todo list, kept in sight above the composer. */
export function Plan({ goal, todos }: Pick<View, "goal" | "todos">) {
  const t = useStrings();
  if (!goal && todos.length === 0) return null;
  const done = todos.filter((todo) => todo.status === "done").length;
  const summary = (
    <>
      <ListChecks />
      <span className="tool-name">
        {t.plan} {done}/{todos.length}
      </span>
      <span className="clip">{todos.find((todo) => todo.status === "doing")?.text}</span>
    </>
  );
  return (
    <div className="card plan">
      {goal && (
        <p className="row muted goal" title={goal}>
          <Target />
          <span className="tool-name">{t.goal}</span>
          <span className="clip">{goal}</span>
        </p>
      )}
      {todos.length > 0 && (
        <Fold summary={summary}>
          {todos.map(({ text, status }, index) => {
            const Icon = status === "done" ? CircleCheck : status === "doing" ? CircleDot : Circle;
            return (
              <div key={index} className="row todo" data-status={status}>
                <Icon role="img" aria-label={word(t.todoStatus, status)} />
                {text}
              </div>
            );
          })}
        </Fold>
      )}
    </div>
  );
}
