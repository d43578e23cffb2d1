import { Inbox } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { useInbox } from "./useInbox";
import { useStrings } from "./strings";

export default {
  order: 10,
  Page: lazy(() => import("./InboxPage")),
  nav: { icon: Inbox, useLabel: () => useStrings().title, useBadge: () => useInbox(1).data?.unread },
} satisfies Feature;
