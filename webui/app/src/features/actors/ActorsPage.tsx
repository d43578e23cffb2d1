import "./actors.css";
import { useQuery, useReloadOn } from "@/lib/query";
import { PageHeader } from "@/ui/Page";
import { Actor } from "./Actor";
import { DeadLetters } from "./DeadLetters";
import { links } from "./links";
import { useStrings } from "./strings";
import { useTitle } from "./title";
import { Trace, Traces } from "./Trace";
import { Tree } from "./Tree";

export default function ActorsPage({ path }: { path: string }) {
  const t = useStrings();
  const { title } = useTitle();
  const letters = useQuery("actors.dead_letters", {});
  const { reload } = letters;
  useReloadOn(reload, "actor.dead_letter");
  const count = letters.data?.letters.length ?? 0;

  const [view = "", ...rest] = path.split("/");
  const id = decodeURIComponent(rest.join("/"));
  const current = (...views: string[]) => (views.includes(view) ? "page" : undefined);
  return (
    <>
      <PageHeader title={title} />
      <div className="scroller">
        <div className="column stack page-body actors-page">
          <nav className="actors-tabs" aria-label={title}>
            <a href={links.tree} aria-current={current("", "actor")}>
              {t.tree}
            </a>
            <a href={links.messages} aria-current={current("messages", "trace")}>
              {t.messages}
            </a>
            <a href={links.letters} aria-current={current("letters")}>
              {t.deadLetters}
              {count > 0 && <span className="badge danger">{count}</span>}
            </a>
          </nav>
          {view === "actor" ? (
            <Actor path={id} />
          ) : view === "trace" ? (
            <Trace span={id} />
          ) : view === "messages" ? (
            <Traces />
          ) : view === "letters" ? (
            <DeadLetters letters={letters.data?.letters} error={letters.error} reload={reload} />
          ) : (
            <Tree />
          )}
        </div>
      </div>
    </>
  );
}
