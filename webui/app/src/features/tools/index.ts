import { Wrench } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "Tools" }, { title: "工具" });

export default {
  order: 92,
  Page: lazy(() => import("./ToolsPage")),
  nav: { icon: Wrench, useLabel: () => useStrings().title, group: "settings" },
} satisfies Feature;
