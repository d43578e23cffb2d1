import { MonitorDot } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "ScreenTrace" }, { title: "屏幕记录" });

export default {
  order: 97,
  Page: lazy(() => import("./TracePage")),
  TopBar: lazy(() => import("./Mark")),
  nav: { icon: MonitorDot, group: "settings", useLabel: () => useStrings().title },
} satisfies Feature;
