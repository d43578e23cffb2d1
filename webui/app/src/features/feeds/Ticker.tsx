import { useFeeds } from "./feeds";
import { Item } from "./Item";
import { useStrings } from "./strings";

const maxItems = 60;

export default function Ticker() {
  const t = useStrings();
  const shown = (useFeeds().data?.feeds ?? [])
    .filter(({ surface, state }) => surface === "ticker" && state !== "off" && state !== "quiet")
    .flatMap((feed) => feed.snapshot.items.map((item, index) => ({ feed, item, key: `${feed.id}/${index}` })))
    .slice(0, maxItems);
  if (shown.length === 0) return null;
  return (
    <a className="ticker" href="#/feeds" data-testid="ticker">
      {shown.map(({ feed: { name, snapshot }, item, key }) => (
        <span key={key} data-stale={snapshot.stale} title={[name, snapshot.error].filter(Boolean).join(": ")}>
          <Item item={item} linked={false} />
          {snapshot.stale && <small className="muted"> {t.stale}</small>}
        </span>
      ))}
    </a>
  );
}
