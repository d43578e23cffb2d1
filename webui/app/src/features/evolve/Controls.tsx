import { Lightbulb, Pause, Play, Plus, Square } from "lucide-react";
import { useState } from "react";
import type { SearchSummary } from "@/api.gen";
import { call } from "@/lib/rpc";
import { askFirst } from "@/ui/Confirm";
import { Dialog } from "@/ui/Dialog";
import { Field, TextBox } from "@/ui/Field";
import { useForm } from "@/ui/Form";
import { complain } from "@/ui/Toast";
import { useStrings } from "./strings";

interface Asking {
  run: SearchSummary;
  onClose: () => void;
}

export function Controls({ run }: { run: SearchSummary }) {
  const t = useStrings();
  const { dir, name, status } = run;
  const [asking, setAsking] = useState<"extend" | "hint">();
  const close = () => setAsking(undefined);
  const stop = () =>
    askFirst({ title: t.stopRun, text: t.stopHelp, verb: t.stop, run: () => call("evolve.stop", { dir, name }) });
  const running = status === "running";
  return (
    <div className="row wrap">
      {status !== "finished" && (
        <>
          <button
            className="button small"
            onClick={() => call(running ? "evolve.pause" : "evolve.resume", { dir, name }).catch(complain)}
          >
            {running ? <Pause /> : <Play />}
            {running ? t.pause : t.resume}
          </button>
          <button className="button small" onClick={() => setAsking("hint")}>
            <Lightbulb />
            {t.hint}
          </button>
        </>
      )}
      <button className="button small" onClick={() => setAsking("extend")}>
        <Plus />
        {t.extend}
      </button>
      {(running || status === "paused") && (
        <button className="button small" onClick={stop}>
          <Square />
          {t.stop}
        </button>
      )}
      {asking === "extend" && <Extend run={run} onClose={close} />}
      {asking === "hint" && <Hint run={run} onClose={close} />}
    </div>
  );
}

function Extend({ run: { dir, name, max_tokens, max_cost }, onClose }: Asking) {
  const t = useStrings();
  const [form, bind] = useForm({ budget: "10", tokens: "", cost: "" });
  const field = (name: keyof typeof form) => ({ type: "number", min: 0, ...bind(name) });
  const extend = () =>
    call("evolve.extend", {
      dir,
      name,
      budget: Number(form.budget),
      tokens: Number(form.tokens),
      cost: Number(form.cost),
    });
  return (
    <Dialog title={t.extendRun} verb={t.extend} onSubmit={extend} onClose={onClose}>
      <Field label={t.moreNodes} {...field("budget")} />
      {max_tokens > 0 && <Field label={t.moreTokens} {...field("tokens")} />}
      {max_cost > 0 && <Field label={t.moreCost} step="any" {...field("cost")} />}
    </Dialog>
  );
}

function Hint({ run: { dir, name, hint }, onClose }: Asking) {
  const t = useStrings();
  const [text, setText] = useState(hint);
  return (
    <Dialog title={t.steer} onSubmit={() => call("evolve.hint", { dir, name, text })} onClose={onClose}>
      <TextBox label={t.hint} help={t.hintHelp} rows={4} value={text} onChange={(e) => setText(e.target.value)} />
    </Dialog>
  );
}
