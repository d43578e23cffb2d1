import { Server } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "MCP servers" }, { title: "MCP 服务器" });

export default {
  order: 91,
  Page: lazy(() => import("./ServersPage")),
  nav: { icon: Server, useLabel: () => useStrings().title, group: "settings" },
} satisfies Feature;
