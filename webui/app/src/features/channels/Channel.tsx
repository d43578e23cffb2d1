import { KeyRound, QrCode, Send, Unlink } from "lucide-react";
import { useState } from "react";
import type { ChannelDelivery, ChannelInfo } from "@/api.gen";
import { moment } from "@/lib/format";
import { word } from "@/lib/i18n";
import { call } from "@/lib/rpc";
import { askFirst } from "@/ui/Confirm";
import { CopyButton } from "@/ui/CopyButton";
import { Fold } from "@/ui/Fold";
import { IconButton } from "@/ui/IconButton";
import { Failure, Notice } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { Switch } from "@/ui/Switch";
import { complain } from "@/ui/Toast";
import { useAction } from "@/ui/useAction";
import { PairForm, Scan } from "./Pairing";
import { People } from "./People";
import { useStrings } from "./strings";

const tones = {
  connected: "good",
  ready: "good",
  delivered: "good",
  down: "warning",
  held: "warning",
  expired: "danger",
  undelivered: "danger",
};

export function Channel({ channel, topics }: { channel: ChannelInfo; topics: string[] }) {
  const t = useStrings();
  const common = useCommon();
  const { busy, error, run } = useAction();
  const [pairing, setPairing] = useState(false);
  const unpair = () =>
    askFirst({
      title: t.unpairTitle(title),
      text: t.unpairWarning,
      verb: t.unpair,
      run: () => call("channels.unpair", { name }),
    });
  const { name, state, reason, code, deliveries } = channel;
  const title = word(t.names, name, channel.title);
  const paired = state !== "unpaired";
  const live = paired && state !== "off" && !code;
  const retry = (
    <button className="button small" onClick={() => call("channels.retry", { name }).catch(complain)}>
      {common.retry}
    </button>
  );
  const [newest, ...older] = deliveries;
  return (
    <section className="card card-body stack" aria-label={title}>
      <div className="row wrap">
        <div className="row channel-name">
          <h2>{title}</h2>
          {paired && <span className={`badge ${word(tones, state, "muted")}`}>{word(t.states, state)}</span>}
          <span className="grow muted small clip">{channel.bot}</span>
        </div>
        <div className="row">
          {live && <IconButton icon={Send} label={t.test} onClick={() => run(() => call("channels.test", { name }))} />}
          {channel.can_scan && (
            <button className="button small" disabled={busy} onClick={() => run(() => call("channels.scan", { name }))}>
              <QrCode />
              {paired ? t.scanAgain : t.scan}
            </button>
          )}
          {channel.fields.length > 0 && (
            <button className="button small" onClick={() => setPairing(true)}>
              <KeyRound />
              {paired ? t.change : t.setUp}
            </button>
          )}
          {paired && <IconButton icon={Unlink} label={t.unpair} onClick={unpair} />}
          {paired && (
            <Switch
              label={t.enable(title)}
              on={state !== "off"}
              onChange={(enabled) => run(() => call("channels.configure", { name, enabled }))}
            />
          )}
        </div>
      </div>
      {!paired && <p className="muted small">{word(t.about, name, t.pushOnly)}</p>}
      <Failure error={error} />
      {reason && (
        <Notice tone={state === "down" ? "warning" : "danger"} action={state === "down" && retry}>
          {state === "expired" && <p>{t.pairAgain}</p>}
          {reason}
        </Notice>
      )}
      {channel.scan && <Scan name={name} title={title} scan={channel.scan} />}
      {code && (
        <Notice action={<CopyButton text={() => code} />}>
          {t.sendCode(channel.bot ?? title)} <strong className="mono">{code}</strong>
        </Notice>
      )}
      {paired && <Topics channel={channel} all={topics} />}
      {paired && <People channel={channel} />}
      {newest && <Delivery delivery={newest} />}
      {deliveries.some(({ status, reason }) => reason && status !== "undelivered") && <div>{retry}</div>}
      {older.length > 0 && (
        <Fold summary={t.earlier(older.length)}>
          {older.map((delivery, i) => (
            <Delivery key={delivery.id + i} delivery={delivery} />
          ))}
        </Fold>
      )}
      {pairing && <PairForm channel={channel} title={title} onClose={() => setPairing(false)} />}
    </section>
  );
}

function Topics({ channel: { name, topics }, all }: { channel: ChannelInfo; all: string[] }) {
  const t = useStrings();
  const choose = (topic: string, on: boolean) =>
    call("channels.configure", {
      name,
      topics: all.filter((other) => (other === topic ? on : topics.includes(other))),
    }).catch(complain);
  return (
    <div className="row wrap small channel-topics" role="group" aria-label={t.receives}>
      <span className="muted">{t.receives}</span>
      {all.map((topic) => (
        <label key={topic} className="row">
          <input type="checkbox" checked={topics.includes(topic)} onChange={(e) => choose(topic, e.target.checked)} />
          {word(t.topics, topic)}
        </label>
      ))}
    </div>
  );
}

function Delivery({ delivery: { text, status, reason, time } }: { delivery: ChannelDelivery }) {
  const t = useStrings();
  return (
    <div className="small channel-delivery">
      <div className="row">
        <span className={`badge ${word(tones, status, "muted")}`}>{word(t.statuses, status)}</span>
        <span className="grow clip">{text}</span>
        <time className="muted" dateTime={time}>
          {moment(time)}
        </time>
      </div>
      {reason && <p className="muted verbatim">{reason}</p>}
    </div>
  );
}
