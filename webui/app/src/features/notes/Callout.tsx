import {
  Bug,
  Check,
  CircleCheck,
  CircleHelp,
  ClipboardList,
  Flame,
  Info,
  List,
  type LucideIcon,
  Pencil,
  Quote,
  TriangleAlert,
  X,
  Zap,
} from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  "data-type"?: string;
  /** "+" folds and starts open, "-" starts folded. */
  "data-fold"?: string;
  "data-anchor"?: string;
  children?: ReactNode;
}

/** The names of each type, its icon and its colour. Any other is a note. */
const types: [string[], LucideIcon, string][] = [
  [["note"], Pencil, "blue"],
  [["info"], Info, "blue"],
  [["todo"], CircleCheck, "blue"],
  [["abstract", "summary", "tldr"], ClipboardList, "teal"],
  [["tip", "hint", "important"], Flame, "teal"],
  [["success", "check", "done"], Check, "green"],
  [["question", "help", "faq"], CircleHelp, "orange"],
  [["warning", "caution", "attention"], TriangleAlert, "orange"],
  [["failure", "fail", "missing"], X, "red"],
  [["danger", "error"], Zap, "red"],
  [["bug"], Bug, "red"],
  [["example"], List, "purple"],
  [["quote", "cite"], Quote, "grey"],
];

const lookOf = (type = "") => types.find(([names]) => names.includes(type)) ?? types[0]!;

export function Callout({ "data-type": type, "data-fold": fold, "data-anchor": anchor, children }: Props) {
  const props = { className: `callout callout-${lookOf(type)[2]}`, "data-anchor": anchor, children };
  return fold ? <details open={fold === "+"} {...props} /> : <div role="note" {...props} />;
}

export function CalloutTitle({ "data-type": type, "data-fold": fold, children }: Props) {
  const Icon = lookOf(type)[1];
  const Title = fold ? "summary" : "div";
  return (
    <Title className="callout-title">
      <Icon />
      <span>{children}</span>
    </Title>
  );
}
