import { Pencil, Plus, RefreshCw, Trash2 } from "lucide-react";
import type { FeedView } from "@/api.gen";
import { dotted, moment } from "@/lib/format";
import { word } from "@/lib/i18n";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { askFirst } from "@/ui/Confirm";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { useCommon } from "@/ui/strings";
import { Switch } from "@/ui/Switch";
import { complain } from "@/ui/Toast";
import { EditFeed, NewFeed } from "./Editor";
import { useFeeds } from "./feeds";
import { Item } from "./Item";
import type { Spec } from "./spec";
import { useStrings } from "./strings";

const tones = { ok: "good", failing: "danger", quiet: "warning" };
const itemsInRow = 3;

export default function FeedsPage({ path }: { path: string }) {
  if (path === "new") return <NewFeed />;
  if (path.startsWith("edit/")) return <EditFeed id={path.slice("edit/".length)} />;
  return <Overview />;
}

function Overview() {
  const t = useStrings();
  const { data, error } = useFeeds();
  const feeds = data?.feeds ?? [];
  const cards = feeds.filter(({ surface, state }) => surface === "card" && state !== "off");
  const remove = ({ id, name }: FeedView) =>
    askFirst({ title: t.deleteFeed(name), text: t.deleteWarning, run: () => call("feeds.delete", { id }) });
  const add = (
    <a className="button" href="#/feeds/new">
      <Plus />
      {t.add}
    </a>
  );
  return (
    <Page title={t.title} actions={add}>
      <Loading data={data} error={error} />
      {cards.length > 0 && (
        <div className="feed-cards">
          <Paged items={cards} size={24}>
            {(feed) => <Card key={feed.id} feed={feed} />}
          </Paged>
        </div>
      )}
      {data && (
        <section className="card">
          {feeds.length === 0 && <p className="empty">{t.none}</p>}
          <Paged items={feeds} size={50}>
            {(feed) => <Row key={feed.id} feed={feed} onDelete={() => remove(feed)} />}
          </Paged>
        </section>
      )}
    </Page>
  );
}

function Card({ feed }: { feed: FeedView }) {
  const t = useStrings();
  const { items, stale, at, itemsAt } = feed.snapshot;
  return (
    <article className="card feed-card" aria-label={feed.name}>
      <h2 className="clip">{feed.name}</h2>
      <ul data-stale={stale}>
        {items.map((item, index) => (
          <li key={index}>
            <Item item={item} />
          </li>
        ))}
        {feed.more > 0 && <li className="muted">{t.more(feed.more)}</li>}
      </ul>
      <p className="muted small">{items.length === 0 ? t.nothingYet : dotted(time(itemsAt ?? at), stale && t.stale)}</p>
    </article>
  );
}

function Row({ feed, onDelete }: { feed: FeedView; onDelete: () => void }) {
  const t = useStrings();
  const common = useCommon();
  const { id, name, state, snapshot } = feed;
  const more = snapshot.items.length + feed.more - itemsInRow;
  const turn = async (enabled: boolean) => {
    const { spec, version } = await call("feeds.get", { id });
    await call("feeds.save", { spec: { ...(spec as Spec), enabled }, version });
  };
  return (
    <div className="card-row feed-row" data-testid={`feed-${id}`}>
      <div className="grow">
        <div className="row">
          <h2 className="clip">{name}</h2>
          <span className={`badge ${word(tones, state, "muted")}`}>{word(t.states, state)}</span>
        </div>
        {feed.surface !== "card" && snapshot.items.length > 0 && (
          <p className="feed-items" data-stale={snapshot.stale}>
            {snapshot.items.slice(0, itemsInRow).map((item, index) => (
              <Item key={index} item={item} />
            ))}
            {more > 0 && <span className="muted">{t.more(more)}</span>}
          </p>
        )}
        {snapshot.error && state !== "off" && <p className="danger small verbatim">{snapshot.error}</p>}
        <p className="muted small">
          {dotted(
            word(t.surfaces, feed.surface),
            t.every(feed.every_sec),
            snapshot.stale ? dotted(t.stale, time(snapshot.ok ? snapshot.at : snapshot.itemsAt)) : time(snapshot.at),
            feed.failures > 0 && feed.next_at && t.retry(feed.failures, time(feed.next_at)),
          )}
        </p>
      </div>
      <div className="row">
        <IconButton
          icon={RefreshCw}
          label={t.pull(name)}
          disabled={state === "off"}
          onClick={() => call("feeds.pull", { id }).catch(complain)}
        />
        <IconButton icon={Pencil} label={`${common.edit} ${name}`} onClick={() => navigate(`#/feeds/edit/${id}`)} />
        <IconButton icon={Trash2} label={`${common.delete} ${name}`} onClick={onDelete} />
        <Switch label={t.poll(name)} on={state !== "off"} onChange={(on) => turn(on).catch(complain)} />
      </div>
    </div>
  );
}

const time = (text?: string) => (text ? moment(text, "medium") : "");
