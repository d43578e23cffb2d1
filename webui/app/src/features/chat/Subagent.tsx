import { Bot } from "lucide-react";
import { Spinner } from "@/ui/Spinner";
import { pairResults } from "./pairing";
import { useStrings } from "./strings";
import { ToolCall } from "./ToolCall";
import { useSession } from "./useSession";

const shownSteps = 5;

/** The latest steps of a subagent that is at work. */
export function Subagent({ id }: { id: string }) {
  const t = useStrings();
  const { view } = useSession(id, shownSteps * 4);
  const lines = view?.messages ?? [];
  const results = pairResults(lines);
  const steps = lines.flatMap((line) => line.calls?.map((call, index) => ({ call, key: `${line.id}/${index}` })) ?? []);
  return (
    <section className="card subagent" aria-label={t.subagent}>
      <a className="row" href={`#/chat/${id}`} title={t.openSubagent}>
        <Bot />
        <span className="clip grow">{view?.title || t.subagent}</span>
        {view?.approval ? <span className="badge warning">{t.needsYou}</span> : <Spinner label={t.working} />}
      </a>
      {steps.slice(-shownSteps).map(({ call, key }) => (
        <ToolCall key={key} tool={call.tool} args={call.arguments} result={results.get(call)} live />
      ))}
      {view?.draft?.text && <p className="muted small clip">{view.draft.text.trimEnd().split("\n").at(-1)}</p>}
    </section>
  );
}
