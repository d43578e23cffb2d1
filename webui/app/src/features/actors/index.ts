import { Network } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { useStrings } from "./strings";

export default {
  order: 99,
  Page: lazy(() => import("./ActorsPage")),
  nav: { icon: Network, useLabel: () => useStrings().title, group: "settings" },
} satisfies Feature;
