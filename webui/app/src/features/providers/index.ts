import { Plug } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { useStrings } from "./strings";

export default {
  order: 90,
  Page: lazy(() => import("./ProvidersPage")),
  Setup: lazy(() => import("./Setup")),
  nav: { icon: Plug, useLabel: () => useStrings().title, group: "settings" },
} satisfies Feature;
