import "./actors.css";
import { CornerDownRight } from "lucide-react";
import { useMemo, useState } from "react";
import { word } from "@/lib/i18n";
import { useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { Countdown } from "@/ui/Countdown";
import { Failure } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Spinner } from "@/ui/Spinner";
import { complain } from "@/ui/Toast";
import { DeadLetters } from "./DeadLetters";
import { useStrings } from "./strings";
import { type Actor, type Branch, growTree } from "./tree";

const tones: Record<string, string> = { sleeping: "muted", waiting: "warning", restarting: "danger" };

export default function ActorsPage() {
  const t = useStrings();
  const [filter, setFilter] = useState("");
  // Polled, because falling asleep and a mailbox's depth are not events.
  const { data, error, reload } = useQuery("actors.list", {}, 1500);
  const tree = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    return growTree(data?.actors.filter(({ path }) => path.toLowerCase().includes(wanted)) ?? []);
  }, [data, filter]);
  const crash = (path: string) => call("actors.crash", { path }).then(reload, complain);

  return (
    <Page title={t.title}>
      <input
        className="input"
        type="search"
        aria-label={t.filter}
        placeholder={t.filter}
        onChange={(e) => setFilter(e.target.value)}
      />
      <Failure error={error} />
      {!data && !error && <Spinner />}
      {data && tree.length === 0 && <p className="muted">{filter ? t.noMatch : t.none}</p>}
      {tree.map((branch) => (
        <Kind key={branch.kind} branch={branch} onCrash={crash} />
      ))}
      <DeadLetters />
    </Page>
  );
}

function Kind({ branch: { kind, rows }, onCrash }: { branch: Branch; onCrash: (path: string) => void }) {
  const t = useStrings();
  const sleeping = rows.filter(({ actor }) => actor.status === "sleeping").length;
  return (
    <section className="card" aria-label={kind}>
      <div className="card-row">
        <h2 className="grow">{kind}</h2>
        <span className="muted small">{t.counts(rows.length - sleeping, sleeping)}</span>
      </div>
      <Paged items={rows} size={25}>
        {({ actor, depth }) => <Row key={actor.path} actor={actor} depth={depth} onCrash={() => onCrash(actor.path)} />}
      </Paged>
    </section>
  );
}

function Row({ actor, depth, onCrash }: { actor: Actor; depth: number; onCrash: () => void }) {
  const t = useStrings();
  const tone = tones[actor.status] ?? "good";
  return (
    <div
      className="card-row actor"
      data-testid={`actor ${actor.path}`}
      style={{ paddingLeft: 14 + Math.max(0, depth - 1) * 20 }}
    >
      {depth > 0 && <CornerDownRight className="muted" />}
      <div className="grow">
        <div className="row wrap">
          <span className="mono clip actor-path" title={actor.path}>
            {actor.path}
          </span>
          {actor.mailbox > 0 && <span className="muted small">{t.mailbox(actor.mailbox)}</span>}
          {actor.restarts > 0 && <span className="warning small">{t.restarts(actor.restarts)}</span>}
          <span className={`badge ${tone}`}>{word(t.statuses, actor.status)}</span>
        </div>
        {actor.failure && (
          <p className="muted small verbatim">
            {t.lastFailure}
            {actor.failure}
          </p>
        )}
        {actor.retry_at && (
          <p className="danger small">
            {t.nextRetry} · <Countdown key={actor.retry_at} to={actor.retry_at} />
          </p>
        )}
      </div>
      <button className="button small quiet" title={t.crashHelp} onClick={onCrash}>
        {t.crash}
      </button>
    </div>
  );
}
