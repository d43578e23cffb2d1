import {
  Bot,
  FilePen,
  FileText,
  Folder,
  Globe,
  ListChecks,
  MessageCircle,
  type LucideIcon,
  Search,
  Terminal,
  Wrench,
} from "lucide-react";
import { createElement, memo } from "react";
import { word } from "@/lib/i18n";
import { Diff, LineCounts } from "@/ui/Diff";
import { diffLines } from "@/ui/diffLines";
import { Fold } from "@/ui/Fold";
import { Spinner } from "@/ui/Spinner";
import { Arguments, subjectOf } from "./Arguments";
import { useStrings } from "./strings";
import type { Line } from "./types";

const icons = new Map<string, LucideIcon>([
  ["bash", Terminal],
  ["read_file", FileText],
  ["write_file", FilePen],
  ["edit_file", FilePen],
  ["grep", Search],
  ["glob", Search],
  ["list_directory", Folder],
  ["web_fetch", Globe],
  ["web_search", Globe],
  ["spawn_subagent", Bot],
  ["todo", ListChecks],
  ["ask_user", MessageCircle],
]);

interface Props {
  tool: string;
  args?: unknown;
  result?: Line;
  /** Whether a result may still come. */
  live?: boolean;
}

export const ToolCall = memo(function ToolCall({ tool, args, result, live }: Props) {
  const t = useStrings();
  const diff = result?.details?.diff ? diffLines(result.details.diff) : undefined;
  const count = (kind: string) => diff?.filter((line) => line.kind === kind).length ?? 0;
  const summary = (
    <>
      {!result && live ? <Spinner label={t.working} /> : createElement(icons.get(tool) ?? Wrench)}
      <span className="tool-name clip">{word(t.tools, tool)}</span>
      <span className="mono clip">{subjectOf(args)}</span>
      {diff && <LineCounts added={count("added")} removed={count("removed")} />}
      {result?.details?.denied ? (
        <span className="badge warning">{t.denied}</span>
      ) : (
        result?.failed && <span className="badge danger">{t.failed}</span>
      )}
      {!result && !live && <span className="badge">{t.noResult}</span>}
    </>
  );
  return (
    <Fold summary={summary}>
      {diff ? <Diff lines={diff} /> : <Arguments args={args} />}
      {result?.text && (!diff || result.failed) && (
        <pre className="code output" tabIndex={0}>
          {result.text}
        </pre>
      )}
      {result?.details?.session && <a href={`#/chat/${result.details.session}`}>{t.openSubagent}</a>}
    </Fold>
  );
});
