import { Brain } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";
import { useLive } from "@/lib/query";

const useStrings = defineStrings({ title: "Memory" }, { title: "记忆" });

export default {
  order: 14,
  Page: lazy(() => import("./MemoryPage")),
  nav: {
    icon: Brain,
    useLabel: () => useStrings().title,
    useBadge: () => useLive("memory.pending", {}).data?.proposals.length,
  },
} satisfies Feature;
