import { BookOpen } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "Skills" }, { title: "技能" });

export default {
  order: 93,
  Page: lazy(() => import("./SkillsPage")),
  nav: { icon: BookOpen, useLabel: () => useStrings().title, group: "settings" },
} satisfies Feature;
