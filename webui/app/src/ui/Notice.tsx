import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Unreachable } from "@/lib/rpc";
import { useCommon } from "./strings";

const icons = { info: Info, good: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface Props {
  tone?: keyof typeof icons;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "info", action, children }: Props) {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

/** Shows an error, if there is one. */
export function Failure({ error, action }: { error: unknown; action?: ReactNode }) {
  const t = useCommon();
  if (!error) return null;
  return (
    <Notice tone="danger" action={action}>
      {error instanceof Unreachable ? t.unreachable : error instanceof Error ? error.message : String(error)}
    </Notice>
  );
}

/** Shows what is wrong with the files behind a list. */
export function Problems({ problems }: { problems?: string[] }) {
  return problems?.map((problem) => <Failure key={problem} error={problem} />);
}
