import "./feeds.css";
import type { FeedItem } from "@/api.gen";
import { word } from "@/lib/i18n";

const arrows = { up: "▲", down: "▼" };

/** One line of a feed. The arrow says what the colour does, as red means up in China and down elsewhere. */
export function Item({ item, linked = true }: { item: FeedItem; linked?: boolean }) {
  const arrow = word(arrows, item.trend ?? "", "");
  return (
    <span className="feed-item" data-trend={item.trend}>
      {linked && /^https?:/.test(item.link ?? "") ? (
        <a href={item.link} target="_blank" rel="noreferrer">
          {item.text}
        </a>
      ) : (
        item.text
      )}
      {arrow && <small> {arrow}</small>}
    </span>
  );
}
