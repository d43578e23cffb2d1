import { EyeOff, ImageOff, Trash2 } from "lucide-react";
import { Fragment, useState } from "react";
import type { TraceDigest, TraceFrame } from "@/api.gen";
import { dotted } from "@/lib/format";
import { useQuery, useReloadOn } from "@/lib/query";
import { call } from "@/lib/rpc";
import { askFirst } from "@/ui/Confirm";
import { IconButton } from "@/ui/IconButton";
import { Failure } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { useStrings } from "./strings";

/** The frames, newest first, each run of them under its day and its digest. */
export function Timeline() {
  const t = useStrings();
  const [cursors, setCursors] = useState<string[]>([]);
  const { data, error, reload } = useQuery("screentrace.timeline", { before: cursors.at(-1) });
  useReloadOn(reload, "screentrace.changed");
  const frames = data?.frames ?? [];
  const digestOf = (frame?: TraceFrame) =>
    frame &&
    data?.digests.find((d) => new Date(d.from) <= new Date(frame.time) && new Date(frame.time) < new Date(d.to));
  return (
    <>
      <Failure error={error} />
      {data && frames.length === 0 && <p className="empty">{t.empty}</p>}
      {frames.map((frame, i) => {
        const newer = frames[i - 1];
        const digest = digestOf(frame);
        return (
          <Fragment key={frame.time}>
            {(!newer || t.date(newer.time) !== t.date(frame.time)) && <h2>{t.date(frame.time)}</h2>}
            {digest && digest !== digestOf(newer) && <Digest digest={digest} />}
            <Frame frame={frame} />
          </Fragment>
        );
      })}
      <div className="row end">
        {cursors.length > 0 && (
          <button className="button" onClick={() => setCursors(cursors.slice(0, -1))}>
            {t.newer}
          </button>
        )}
        {data?.more && (
          <button className="button" onClick={() => setCursors([...cursors, frames.at(-1)!.time])}>
            {t.older}
          </button>
        )}
      </div>
    </>
  );
}

function Digest({ digest }: { digest: TraceDigest }) {
  const t = useStrings();
  return (
    <section className="card card-body trace-digest">
      <p className="muted small">
        {t.minute(digest.from)}–{t.minute(digest.to)} · {t.digest(digest.frames)}
      </p>
      <p className="verbatim">{digest.summary}</p>
      <p className="muted small verbatim">
        {[digest.tasks, digest.apps, digest.keywords].flatMap((w) => w ?? []).join(" · ")}
      </p>
      {digest.note && (
        <p className="muted small">
          {t.inNotes} {digest.note}
        </p>
      )}
    </section>
  );
}

function Frame({ frame }: { frame: TraceFrame }) {
  const t = useStrings();
  const common = useCommon();
  const [open, setOpen] = useState(false);
  const { time, analysis } = frame;
  const heading = dotted(t.clock(time), frame.app, frame.title);
  return (
    <article className="card trace-frame" data-open={open}>
      {frame.withheld ? (
        <div className="trace-picture">
          <EyeOff />
        </div>
      ) : (
        <button
          className="trace-picture"
          aria-label={t.open(t.clock(time))}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <Picture time={time} small={!open} />
        </button>
      )}
      <div className="grow">
        <p className="muted small verbatim">{heading}</p>
        <p className="verbatim">{frame.withheld ? t.withheld : analysis?.summary}</p>
        {analysis && <p className="muted small verbatim">{dotted(analysis.task, ...(analysis.keywords ?? []))}</p>}
        {analysis?.sensitive === "medium" && <p className="warning small">{t.sensitive}</p>}
        {open && <p className="mono small verbatim">{analysis?.text?.join("\n")}</p>}
      </div>
      <IconButton
        icon={Trash2}
        label={`${common.delete} ${t.clock(time)}`}
        onClick={() =>
          askFirst({
            title: t.erase,
            text: `${heading}\n\n${t.eraseHelp}`,
            run: () => call("screentrace.delete", { time }),
          })
        }
      />
    </article>
  );
}

function Picture({ time, small }: { time: string; small: boolean }) {
  const { data, error } = useQuery("screentrace.picture", { time, small });
  if (error) return <ImageOff />;
  return data && <img src={data.url} alt="" />;
}
