import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { startOutbox } from "./outbox";
import { SessionList } from "./SessionList";

export default {
  order: 0,
  Page: lazy(() => import("./ChatPage")),
  Sidebar: SessionList,
  start: startOutbox,
} satisfies Feature;
