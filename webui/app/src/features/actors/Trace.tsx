import { Mail, Timer, Zap } from "lucide-react";
import type { TraceSpan } from "@/api.gen";
import { dotted } from "@/lib/format";
import { word } from "@/lib/i18n";
import { useQuery } from "@/lib/query";
import { Loading } from "@/ui/Loading";
import { elapsed } from "./elapsed";
import { links, refreshMs } from "./links";
import { Moment, Section, Status } from "./parts";
import { useStrings } from "./strings";

/** The latest messages from outside, where most traces start. */
export function Traces() {
  const t = useStrings();
  const { data, error } = useQuery("actors.traces", {}, refreshMs);
  return (
    <>
      <Loading data={data} error={error} />
      {data && (
        <Section title={t.fromOutside}>
          {data.spans.length === 0 && <p className="empty">{t.noTraces}</p>}
          {data.spans.map((span) => (
            <Recent key={span.id} span={span} label={`${span.name} → ${span.actor}`} />
          ))}
        </Section>
      )}
    </>
  );
}

export function Recent({ span, label }: { span: TraceSpan; label: string }) {
  return (
    <a className="card-row actors-recent" href={links.trace(span.id)}>
      <span className="mono clip grow">{label}</span>
      {span.status !== "done" && <Status status={span.status} />}
      <Moment time={span.time} />
    </a>
  );
}

export function Trace({ span }: { span: string }) {
  const t = useStrings();
  const { data: trace, error } = useQuery("actors.trace", { span }, refreshMs);
  return (
    <>
      <Loading data={trace} error={error} />
      {trace && (
        <>
          <div className="row wrap">
            <h2 className="grow">{t.traceTotals(trace.spans.length + trace.more, elapsed(trace.total_ms))}</h2>
            {trace.origin && (
              <a className="button small" href={links.trace(trace.origin)}>
                {t.origin}
              </a>
            )}
          </div>
          <ol className="card actors-trace" aria-label={t.trace}>
            {trace.spans.map((each) => (
              <Span key={each.id} span={each} total={trace.total_ms} />
            ))}
          </ol>
          <p className="muted small">{trace.more > 0 ? t.followForMore(trace.more) : t.legend}</p>
        </>
      )}
    </>
  );
}

function Span({ span, total }: { span: TraceSpan; total: number }) {
  const t = useStrings();
  const Icon = span.kind === "effect" ? Zap : span.kind === "timer" ? Timer : Mail;
  const share = (ms: number) => `${Math.min(100, (100 * ms) / (total || 1))}%`;
  const times = [
    span.kind !== "effect" && t.waited(elapsed(span.wait_ms)),
    span.run_ms > 0 && t.ran(elapsed(span.run_ms)),
    (span.attempts ?? 0) > 1 && t.attempts(span.attempts!),
  ];
  return (
    <li className="card-row">
      <div style={{ paddingLeft: span.depth * 18 }}>
        <div className="row">
          <Icon className="muted" role="img" aria-label={word(t.spanKinds, span.kind)} />
          <a className="mono clip" href={links.trace(span.id)}>
            {span.name}
          </a>
          {span.status !== "done" && <Status status={span.status} />}
        </div>
        <a className="muted small clip actors-where" href={links.actor(span.actor)}>
          {span.actor}
        </a>
        {span.reason && <p className="danger small verbatim">{span.reason}</p>}
      </div>
      <div>
        <div className="actors-bar">
          <span className="waited" style={{ left: share(span.offset_ms), width: share(span.wait_ms) }} />
          {span.run_ms > 0 && (
            <span className="ran" style={{ left: share(span.offset_ms + span.wait_ms), width: share(span.run_ms) }} />
          )}
        </div>
        <p className="muted small">
          +{elapsed(span.offset_ms)} · {dotted(...times)}
        </p>
      </div>
    </li>
  );
}
