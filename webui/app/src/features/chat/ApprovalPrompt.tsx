import { type MouseEvent, useState } from "react";
import { word } from "@/lib/i18n";
import { call, type Params } from "@/lib/rpc";
import { Form } from "@/ui/Form";
import { Failure } from "@/ui/Notice";
import { useAction } from "@/ui/useAction";
import { Arguments } from "./Arguments";
import { useStrings } from "./strings";
import type { Approval } from "./types";

type Decision = Omit<Params<"session.approve">, "session" | "approval">;

const risks = ["deletes", "network", "extends"] as const;

/** The next prompt appears where the last one was, and a double click must not answer both. */
function ignoreSecondClick(event: MouseEvent) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Asks for leave to make a call, or puts the model's question.
 * It never takes the focus: a stray Enter must not allow anything.
 */
export function ApprovalPrompt({ session, approval }: { session: string; approval: Approval }) {
  const t = useStrings();
  const [typed, setTyped] = useState("");
  const { busy, error, run } = useAction();
  const { question, tool, risk } = approval;

  const decide = (decision: Decision) =>
    run(() => call("session.approve", { session, approval: approval.id, ...decision }));
  const submit = () => decide({ allow: Boolean(question), reason: typed.trim() });
  const prompt = question ? t.ownAnswer : t.reason;
  return (
    <Form className="card approval" aria-label={t.approval} onSubmit={submit} onClickCapture={ignoreSecondClick}>
      {!question && (
        <div className="row wrap">
          <h2>{word(t.asks, tool, t.askTool(tool))}</h2>
          {risks.map(
            (name) =>
              risk[name] && (
                <span key={name} className={`badge ${name === "deletes" ? "danger" : "warning"}`}>
                  {t.risks[name]}
                </span>
              ),
          )}
        </div>
      )}
      <div className="approval-body">
        {question ? <h2 className="verbatim">{question}</h2> : <Arguments args={approval.arguments} />}
        {approval.options?.map((option, index) => (
          <button
            key={index}
            type="button"
            className="button option"
            disabled={busy}
            onClick={() => decide({ allow: true, reason: option })}
          >
            {option}
          </button>
        ))}
      </div>
      <Failure error={error} />
      <fieldset className="row wrap end" disabled={busy}>
        <input
          className="input"
          aria-label={prompt}
          placeholder={prompt}
          value={typed}
          onChange={(e) => setTyped(e.target.value)}
        />
        {question ? (
          <>
            <button type="button" className="button" onClick={() => decide({ allow: false })}>
              {t.skip}
            </button>
            <button className="button primary" disabled={!typed.trim()}>
              {t.answer}
            </button>
          </>
        ) : (
          <>
            <button className="button">{t.deny}</button>
            {approval.grantable && (
              <button type="button" className="button" onClick={() => decide({ allow: true, remember: true })}>
                {t.allowSession}
              </button>
            )}
            <button type="button" className="button primary" onClick={() => decide({ allow: true })}>
              {t.allow}
            </button>
          </>
        )}
      </fieldset>
    </Form>
  );
}
