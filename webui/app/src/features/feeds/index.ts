import { Rss } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "Feeds" }, { title: "数据源" });

export default {
  order: 20,
  Page: lazy(() => import("./FeedsPage")),
  TopBar: lazy(() => import("./Ticker")),
  nav: { icon: Rss, useLabel: () => useStrings().title },
} satisfies Feature;
