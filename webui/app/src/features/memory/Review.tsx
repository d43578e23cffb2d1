import { useState } from "react";
import type { MemoryProposal } from "@/api.gen";
import { useLive } from "@/lib/query";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Field, TextBox } from "@/ui/Field";
import { Fold } from "@/ui/Fold";
import { Failure } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { useAction } from "@/ui/useAction";
import { useStrings } from "./strings";

/** The changes that wait for a person. Each is shown whole and as plain text, so that nothing approved is hidden. */
export function Review() {
  const t = useStrings();
  const { data, error } = useLive("memory.pending", {});
  if (!data?.proposals.length) return <Failure error={error} />;
  return (
    <>
      <h2>{t.review}</h2>
      <p className="muted">{t.reviewHelp}</p>
      {data.proposals.map((proposal) => (
        <Proposal key={proposal.id} proposal={proposal} />
      ))}
      <h2>{t.title}</h2>
    </>
  );
}

function Proposal({ proposal }: { proposal: MemoryProposal }) {
  const t = useStrings();
  const common = useCommon();
  const { busy, error, run } = useAction();
  const [edit, setEdit] = useState<{ title: string; content: string }>();
  const { id, kind, name, title, content } = proposal;
  const removes = Object.keys(proposal.removes ?? {});
  const settle = (approve: boolean) => run(() => call("memory.review", { id, approve }));
  return (
    <section className="card card-body" aria-label={name}>
      <div className="row memory-facts">
        <span className="badge warning">{t.kind(kind)}</span>
        <span className="mono memory-text">{name}</span>
        {proposal.tags?.map((tag) => (
          <span key={tag} className="badge">
            {tag}
          </span>
        ))}
      </div>
      <strong className="memory-text">{title}</strong>
      {content && <p className="memory-text">{content}</p>}
      {proposal.before && (
        <Fold summary={t.replaces}>
          <p className="muted memory-text">{proposal.before}</p>
        </Fold>
      )}
      {removes.length > 0 && <p>{t.removes(removes)}</p>}
      <p className="muted small memory-text">
        {t.why(proposal.reason)} {proposal.source}
      </p>
      <Failure error={error} />
      <div className="row end">
        <button className="button" disabled={busy} onClick={() => settle(false)}>
          {t.reject}
        </button>
        {kind !== "drop" && (
          <button className="button" disabled={busy} onClick={() => setEdit({ title, content })}>
            {common.edit}
          </button>
        )}
        <button className="button primary" disabled={busy} onClick={() => settle(true)}>
          {t.approve}
        </button>
      </div>
      {edit && (
        <Dialog
          title={common.edit}
          verb={t.approve}
          editor
          onSubmit={() => call("memory.review", { id, approve: true, ...edit })}
          onClose={() => setEdit(undefined)}
        >
          <Field
            label={kind === "skill" ? t.description : t.name}
            required
            value={edit.title}
            onChange={(event) => setEdit({ ...edit, title: event.target.value })}
          />
          <TextBox
            label={t.content}
            rows={12}
            required
            value={edit.content}
            onChange={(event) => setEdit({ ...edit, content: event.target.value })}
          />
        </Dialog>
      )}
    </section>
  );
}
