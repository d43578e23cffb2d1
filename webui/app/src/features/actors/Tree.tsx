import { CornerDownRight } from "lucide-react";
import type { ActorBranch, ActorRow } from "@/api.gen";
import { useQuery } from "@/lib/query";
import { Store, useStore } from "@/lib/store";
import { useLast } from "@/lib/useLast";
import { Countdown } from "@/ui/Countdown";
import { SearchBox } from "@/ui/Field";
import { Loading } from "@/ui/Loading";
import { useCommon } from "@/ui/strings";
import { links, refreshMs } from "./links";
import { Status } from "./parts";
import { useStrings } from "./strings";

/** The most rows that the server gives of one branch. */
const maxRows = 2000;

// Kept outside the page, so that it is still there on the way back from an actor.
const wanted = new Store<{ filter: string; rows: Record<string, number> }>({ filter: "", rows: {} });

export function Tree() {
  const t = useStrings();
  const params = useStore(wanted);
  const { data, error } = useQuery("actors.tree", params, refreshMs);
  // The last tree stays on show while that of a new filter is fetched.
  const tree = useLast(data);
  const grow = ({ kind, rows }: ActorBranch) =>
    wanted.set({ ...params, rows: { ...params.rows, [kind]: rows.length * 4 } });

  return (
    <>
      <SearchBox label={t.filter} value={params.filter} onChange={(filter) => wanted.set({ filter, rows: {} })} />
      <Loading data={tree} error={error} />
      {tree && <p className="muted small">{tree.actors ? t.totals(tree.actors, tree.mailbox, tree.rate) : t.none}</p>}
      {tree && tree.actors > 0 && tree.branches.length === 0 && <p className="empty">{t.noMatch}</p>}
      {tree?.branches.map((branch) => (
        <Branch key={branch.kind} branch={branch} onGrow={() => grow(branch)} />
      ))}
    </>
  );
}

function Branch({ branch: { kind, rows, more, sleeping }, onGrow }: { branch: ActorBranch; onGrow: () => void }) {
  const t = useStrings();
  const common = useCommon();
  return (
    <section className="card actors-branch" aria-label={kind}>
      <table>
        <thead>
          <tr>
            <th>
              <h2>{kind}</h2> {t.counts(rows.length + more - sleeping, sleeping)}
            </th>
            <th className="actors-status">{t.status}</th>
            <th className="actors-count">{t.mailbox}</th>
            <th className="actors-count">{t.restarts}</th>
            <th className="actors-count">{t.perMinute}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <Row key={row.path} row={row} />
          ))}
        </tbody>
      </table>
      {more > 0 && rows.length < maxRows && (
        <button className="button quiet" onClick={onGrow}>
          {common.showMore(more)}
        </button>
      )}
      {more > 0 && rows.length >= maxRows && <p className="card-row muted small">{t.filterForMore(more)}</p>}
    </section>
  );
}

function Row({ row }: { row: ActorRow }) {
  const t = useStrings();
  const count = (n: number, tone = "") => <td className={`actors-count ${n ? tone : "muted"}`}>{n}</td>;
  return (
    <tr data-testid={`actor ${row.path}`}>
      <td style={{ paddingLeft: 14 + Math.max(0, row.depth - 1) * 20 }}>
        <div className="row">
          {row.depth > 0 && <CornerDownRight className="muted" />}
          <a className="mono clip" href={links.actor(row.path)} title={row.path}>
            {row.path}
          </a>
        </div>
        {row.failure && <p className="muted small clip">{row.failure}</p>}
        {row.retry_at && (
          <p className="danger small">
            {t.nextRetry} · <Countdown key={row.retry_at} to={row.retry_at} />
          </p>
        )}
      </td>
      <td className="actors-status">
        <Status status={row.status} />
      </td>
      {count(row.mailbox)}
      {count(row.restarts, "warning")}
      {count(row.rate)}
    </tr>
  );
}
