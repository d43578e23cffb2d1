import { NotebookText } from "lucide-react";
import { lazy } from "react";
import type { Feature } from "@/frame/features";
import { defineStrings } from "@/lib/i18n";

const useStrings = defineStrings({ title: "Notes" }, { title: "笔记" });

export default {
  order: 12,
  Page: lazy(() => import("./NotesPage")),
  staysMounted: true,
  nav: { icon: NotebookText, useLabel: () => useStrings().title },
} satisfies Feature;
