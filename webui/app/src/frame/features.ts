import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Command } from "@/lib/commands";

/** What the default export of `features/NAME/index.ts` brings. Its page is at `#/NAME`. */
export interface Feature {
  /** Features are listed in this order, and the app opens on the first. */
  order: number;
  /** Gets what follows `#/NAME/`. Wrap it in `lazy`, so that it loads on demand. */
  Page: ComponentType<{ path: string }>;
  /** Keeps the page, with what was typed and scrolled in it, when only its path changes. */
  staysMounted?: boolean;
  nav?: NavEntry;
  /** Shown above every page. There is no bar while it renders nothing. */
  TopBar?: ComponentType;
  /** Shown in the sidebar, above the entries. */
  Sidebar?: ComponentType;
  /** Shown in place of the opening page until there is a model. */
  Setup?: ComponentType;
  /** Finds things for the command palette. The query is empty when that opens. */
  search?: (query: string) => Promise<Command[]>;
  /** Runs once, when the app starts. */
  start?: () => void;
}

/** A feature's link in the sidebar. */
export interface NavEntry {
  icon: LucideIcon;
  useLabel: () => string;
  /** Settings are folded away under one entry. The default is "everyday". */
  group?: "everyday" | "settings";
  /** A count beside the label, such as of unread items. Zero shows nothing. */
  useBadge?: () => number | undefined;
}

const found = import.meta.glob<Feature>("../features/*/index.ts", { eager: true, import: "default" });

export const features = Object.entries(found)
  .map(([file, feature]) => ({ ...feature, name: file.split("/")[2]! }))
  .sort((a, b) => a.order - b.order);
