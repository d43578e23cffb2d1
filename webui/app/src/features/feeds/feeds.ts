import type { FeedView } from "@/api.gen";
import { onEvent, onSync } from "@/lib/events";
import { Query } from "@/lib/query";
import { server } from "@/lib/server";
import { Store, useStore } from "@/lib/store";

/** Ticks are drawn together this often, however many feeds there are. */
const drawEvery = 250;

const list = new Query("feeds.list", {});
/** Kept beside the list, since a list that is on its way may be older than they are. */
const ticks = new Map<string, FeedView>();
const feeds = new Store(list.get());
let drawing = false;

function draw() {
  drawing = false;
  const { data, error } = list.get();
  const latest = (feed: FeedView) => {
    const tick = ticks.get(feed.id);
    return tick && tick.snapshot.at > feed.snapshot.at ? tick : feed;
  };
  feeds.set({ data: data && { ...data, feeds: data.feeds.map(latest) }, error });
}

list.subscribe(draw);
onSync(() => {
  ticks.clear(); // a restart may have gone back to an older snapshot
  list.reload();
});
onEvent((event) => {
  if (event.type === "feeds.changed") {
    ticks.clear();
    list.reload();
    server.reload(); // its banner shows the broken files
  }
  if (event.type !== "feed.tick") return;
  if (!drawing) setTimeout(draw, drawEvery);
  drawing = true;
  ticks.set(event.data.id, event.data);
});

/** The feeds, kept current for the top bar and the page alike. */
export function useFeeds() {
  return useStore(feeds);
}
