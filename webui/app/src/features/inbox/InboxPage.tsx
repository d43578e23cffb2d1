import { Check, CheckCheck, Mail, Trash2 } from "lucide-react";
import { useState } from "react";
import type { InboxEntry } from "@/api.gen";
import { moment } from "@/lib/format";
import { call } from "@/lib/rpc";
import { useLast } from "@/lib/useLast";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Notice, Problems } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { OpenApproval } from "./OpenApproval";
import { useStrings } from "./strings";
import { useInbox } from "./useInbox";

export default function InboxPage() {
  const t = useStrings();
  const [limit, setLimit] = useState(50);
  const { data: latest, error } = useInbox(limit);
  const data = useLast(latest); // the page keeps its place while older ones load
  const actions = data && data.unread > 0 && (
    <IconButton icon={CheckCheck} label={t.readAll} onClick={() => call("inbox.read", { all: true }).catch(complain)} />
  );
  return (
    <Page title={t.title} actions={actions}>
      <Loading data={data} error={error} />
      <Problems problems={data?.problems} />
      {data && data.undelivered > 1 && (
        <div className="row end">
          <button className="button" onClick={() => call("inbox.retry", { all: true }).catch(complain)}>
            {t.retryAll(data.undelivered)}
          </button>
        </div>
      )}
      {data?.notifications.length === 0 && <p className="empty">{t.empty}</p>}
      {data?.notifications.map((entry) => (
        <Notification key={entry.id} entry={entry} />
      ))}
      {data?.more && (
        <button className="button quiet" onClick={() => setLimit(limit * 2)}>
          {t.older}
        </button>
      )}
    </Page>
  );
}

function Notification({ entry }: { entry: InboxEntry }) {
  const t = useStrings();
  const common = useCommon();
  const { id, title, text, time, read, session, approval, deliveries = {} } = entry;
  const act = (method: "inbox.read" | "inbox.unread" | "inbox.remove" | "inbox.retry") => () =>
    call(method, { id }).catch(complain);
  const retry = (
    <button className="button small" onClick={act("inbox.retry")}>
      {common.retry}
    </button>
  );
  return (
    <article className="card card-body stack" aria-label={title}>
      <div className="row">
        <h2 className={`grow verbatim ${read ? "muted" : ""}`}>{title}</h2>
        {!read && <span className="badge good">{t.fresh}</span>}
        <IconButton
          icon={read ? Mail : Check}
          label={read ? t.unread : t.read}
          onClick={act(read ? "inbox.unread" : "inbox.read")}
        />
        <IconButton icon={Trash2} label={common.delete} onClick={act("inbox.remove")} />
      </div>
      <p className="verbatim">{text}</p>
      {session && approval && <OpenApproval session={session} id={approval} onDecided={act("inbox.read")} />}
      {Object.entries(deliveries).map(
        ([channel, { status, reason }]) =>
          reason && (
            <Notice
              key={channel}
              tone={status === "undelivered" ? "danger" : "warning"}
              action={status !== "held" && retry}
            >
              {(status === "pending" ? t.pending : status === "held" ? t.held : t.undelivered)(channel, reason)}
            </Notice>
          ),
      )}
      <div className="row wrap small">
        <time className="muted grow" dateTime={time}>
          {moment(time)}
        </time>
        {Object.entries(deliveries).map(
          ([channel, { status, reason }]) =>
            !reason && (
              <span key={channel} className={`badge ${status === "delivered" ? "good" : "muted"}`}>
                {(status === "delivered" ? t.delivered : t.sending)(channel)}
              </span>
            ),
        )}
        {session && (
          <a href={`#/chat/${encodeURIComponent(session)}`} onClick={act("inbox.read")}>
            {t.open}
          </a>
        )}
      </div>
    </article>
  );
}
