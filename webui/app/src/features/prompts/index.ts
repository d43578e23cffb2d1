import { ScrollText } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "Prompts" }, { title: "提示词" });

export default {
  order: 94,
  Page: lazy(() => import("./PromptsPage")),
  nav: { icon: ScrollText, useLabel: () => useStrings().title, group: "settings" },
} satisfies Feature;
