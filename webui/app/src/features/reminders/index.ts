import { AlarmClock } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { useStrings } from "./strings";

export default {
  order: 15,
  Page: lazy(() => import("./RemindersPage")),
  nav: { icon: AlarmClock, useLabel: () => useStrings().title },
} satisfies Feature;
