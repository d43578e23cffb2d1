import { SquareTerminal } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "Jobs" }, { title: "后台任务" });

export default {
  order: 45,
  Page: lazy(() => import("./JobsPage")),
  nav: { icon: SquareTerminal, useLabel: () => useStrings().title },
} satisfies Feature;
