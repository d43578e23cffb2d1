import type { SearchNodeDetail, SearchStep, SearchView } from "@/api.gen";
import { compact, dollars, dotted } from "@/lib/format";
import { word } from "@/lib/i18n";
import { reveal } from "@/lib/reveal";
import { Diff, LineCounts } from "@/ui/Diff";
import { diffLines } from "@/ui/diffLines";
import { Fold } from "@/ui/Fold";
import { Markdown } from "@/ui/Markdown";
import { Notice } from "@/ui/Notice";
import { Paged } from "@/ui/Paged";
import { Facts, Listing, NodeLinks, Status } from "./parts";
import { change, figure, signOf } from "./scores";
import { useStrings } from "./strings";

interface Props {
  run: SearchView;
  node: SearchNodeDetail;
  onSelect: (id: number) => void;
}

/** The ways to look at a node. */
export const tabs = { overview: Overview, diff: Changes, instruction: Instruction, output: Output, trace: Trace };

function Overview({ run, node, onSelect }: Props) {
  const t = useStrings();
  const links = (...ids: (number | null | undefined)[]) => {
    const known = ids.filter((id) => typeof id === "number");
    return known.length > 0 && <NodeLinks ids={known} onSelect={onSelect} />;
  };
  const before = run.nodes.find(({ id }) => id === node.parent)?.score;
  const ranked = node.selection_score !== null && node.selection_score !== node.score;
  return (
    <>
      {node.score !== null && (
        <div>
          <p className="evolve-figure">{figure(node.score, 12)}</p>
          {typeof before === "number" && before !== node.score && (
            <p className={`small ${signOf(run.goal) * (node.score - before) > 0 ? "good" : "muted"}`}>
              {t.fromParent(change(before, node.score))}
            </p>
          )}
        </div>
      )}
      {node.reason && <Notice tone="warning">{node.reason}</Notice>}
      {node.summary && <Markdown text={node.summary} />}
      <Facts
        facts={[
          [t.origin, word(t.operators, node.operator)],
          [t.parent, links(node.parent)],
          [t.donors, links(...(node.donors ?? []))],
          [t.sameAs, links(node.duplicate_of)],
          [t.idea, node.idea],
          [t.holdout, typeof node.holdout === "number" && figure(node.holdout)],
          [t.rankedBy, ranked && figure(node.selection_score)],
          [t.samples, node.samples.length > 1 && node.samples.map((sample) => figure(sample)).join(", ")],
          [t.visits, node.visits],
          [t.model, dotted(node.model, node.worker)],
          [t.work, node.steps > 0 && t.steps(node.steps, node.tool_calls)],
          [
            t.cost,
            [node.cost > 0 && dollars(node.cost), node.tokens > 0 && t.tokens(compact(node.tokens))]
              .filter(Boolean)
              .join(" · "),
          ],
          [t.folder, node.path],
        ]}
      />
      {node.stages.map(({ stage, scope, status, reason }, i) => (
        <p key={i} className="small verbatim">
          <Status status={status} /> {stage} <span className="muted">{dotted(word(t.scopes, scope), reason)}</span>
        </p>
      ))}
    </>
  );
}

function Changes({ node }: Props) {
  const t = useStrings();
  if (node.changes.length === 0) return <p className="muted">{node.parent === null ? t.isSeed : t.noChanges}</p>;
  return (
    <Paged items={node.changes} size={10}>
      {({ path, kind, diff }) => {
        const lines = diff ? diffLines(reveal(diff)) : [];
        const count = (wanted: string) => lines.filter((line) => line.kind === wanted).length;
        return (
          <div key={path} className="field">
            <div className="row">
              <span className="mono clip">{path}</span>
              <span className="muted small grow">{word(t.kinds, kind)}</span>
              {diff && <LineCounts added={count("added")} removed={count("removed")} />}
            </div>
            {diff ? <Diff lines={lines} /> : <p className="muted small">{t.noDiff}</p>}
          </div>
        );
      }}
    </Paged>
  );
}

function Instruction({ node }: Props) {
  return node.instruction ? <Listing text={node.instruction} /> : <Nothing node={node} />;
}

function Output({ node }: Props) {
  const t = useStrings();
  if (node.exit_code === null && !node.stdout && !node.stderr) return <p className="muted">{t.notEvaluated}</p>;
  return (
    <>
      <Facts
        facts={[
          [t.exitCode, node.exit_code],
          [t.took, t.seconds(node.seconds)],
        ]}
      />
      <Listing label={t.stdout} text={node.stdout} />
      <Listing label={t.stderr} text={node.stderr} />
    </>
  );
}

function Trace({ node }: Props) {
  if (node.trace.length === 0) return <Nothing node={node} />;
  return (
    <div>
      <Paged items={node.trace} size={100}>
        {(step, i) => <Step key={i} step={step} />}
      </Paged>
    </div>
  );
}

function Step({ step: { role, tool, text, failed } }: { step: SearchStep }) {
  const t = useStrings();
  if (role === "assistant") return <Markdown text={text} />;
  const summary = (
    <span className={`clip mono ${failed ? "danger" : ""}`}>
      <strong>{role === "call" ? tool : word(t.roles, role)}</strong> {text.slice(0, 100)}
    </span>
  );
  return (
    <Fold summary={summary}>
      <Listing text={text} />
    </Fold>
  );
}

function Nothing({ node }: { node: SearchNodeDetail }) {
  const t = useStrings();
  return <p className="muted">{node.parent === null ? t.isSeed : t.notRecorded}</p>;
}
