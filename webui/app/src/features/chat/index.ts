import type { Feature } from "@/frame/features";
import { ChatPage } from "./ChatPage";
import { startOutbox } from "./outbox";
import { SessionList } from "./SessionList";

export default {
  order: 0,
  Page: ChatPage, // not lazy: the app opens on it
  Sidebar: SessionList,
  start: startOutbox,
} satisfies Feature;
