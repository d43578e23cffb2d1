import type { Events } from "@/api.gen";
import { call, type Reply, Unreachable } from "./rpc";
import { Store } from "./store";

/** Something that happened on the server. Live-only events have no `seq`. */
export type ServerEvent = {
  [T in keyof Events]: { seq?: number; actor: string; type: T; data: Events[T] };
}[keyof Events];

export const link = new Store<"connecting" | "open" | "lost" | "signedOut">("connecting");

const syncs = new Store(0);
const listeners = new Set<(event: ServerEvent) => void>();
const firstDelay = 250;
const maxDelay = 5000;

let lastSeq: number | undefined;
let delay = firstDelay;

/** Calls the listener with every event, until the returned function is called. */
export function onEvent(listener: (event: ServerEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/**
 * Calls `load` whenever a snapshot is due: once events are flowing, so that none
 * can fall between the snapshot and the stream, and again whenever some may have been missed.
 */
export function onSync(load: () => void): () => void {
  if (link.get() === "open") load();
  return syncs.subscribe(load);
}

/** Opens the event stream, and keeps it open for the life of the page. */
export function connect(): void {
  const url = new URL("ws", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const socket = new WebSocket(url);
  const subscribe = () =>
    socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "events.subscribe", params: { after: lastSeq } }));
  const startOver = () => {
    lastSeq = undefined;
    subscribe();
  };

  socket.onopen = subscribe;
  socket.onclose = reconnect;
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const message = JSON.parse(data) as Reply<unknown> & { method?: string; params: ServerEvent };
    if (message.method === "event") publish(message.params);
    else if (message.method === "events.lost") startOver();
    else if (message.error && lastSeq !== undefined) startOver();
    else if (message.error) socket.close();
    else if (!message.method) {
      delay = firstDelay;
      link.set("open");
      sync();
    }
  };
}

function sync() {
  syncs.set(syncs.get() + 1);
}

function publish(event: ServerEvent) {
  if (event.seq) lastSeq = event.seq;
  if (event.type === "events.gap") return sync();
  for (const listener of listeners) listener(event);
}

function reconnect() {
  if (link.get() !== "signedOut") link.set("lost");
  // A websocket hides why it was refused; a plain request tells.
  call("server.info", {}).catch((error: unknown) => {
    if (link.get() !== "open") link.set(error instanceof Unreachable && error.signedOut ? "signedOut" : "lost");
  });
  setTimeout(connect, delay);
  delay = Math.min(delay * 2, maxDelay);
}
