import { CalendarClock } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "Schedules" }, { title: "定时任务" });

export default {
  order: 30,
  Page: lazy(() => import("./SchedulesPage")),
  nav: { icon: CalendarClock, useLabel: () => useStrings().title },
} satisfies Feature;
