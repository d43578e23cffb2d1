import { useState } from "react";
import type { MemoryCard } from "@/api.gen";
import { moment } from "@/lib/format";
import { useLive, useQuery } from "@/lib/query";
import { call } from "@/lib/rpc";
import { useLast } from "@/lib/useLast";
import { useSettled } from "@/lib/useSettled";
import { AddButton } from "@/ui/AddButton";
import { SearchBox } from "@/ui/Field";
import { Fold } from "@/ui/Fold";
import { Loading } from "@/ui/Loading";
import { Failure } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { Card, Editor } from "./Card";
import { Review } from "./Review";
import { useStrings } from "./strings";
import "./memory.css";

const pageSize = 50;
const typingPause = 250;

export default function MemoryPage() {
  const t = useStrings();
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim(), typingPause);
  const [editing, setEditing] = useState<MemoryCard | "new">();

  const addButton = <AddButton label={t.add} onClick={() => setEditing("new")} />;
  return (
    <Page title={t.title} actions={addButton}>
      <SearchBox label={t.search} value={typed} onChange={setTyped} />
      {!query && <Review />}
      {!query && <Unused />}
      <Cards key={query} query={query} onEdit={setEditing} />
      {query && <Chats query={query} />}
      {editing && <Editor card={editing === "new" ? undefined : editing} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}

function Cards({ query, onEdit }: { query: string; onEdit: (card: MemoryCard) => void }) {
  const t = useStrings();
  const common = useCommon();
  const [limit, setLimit] = useState(pageSize);
  const { data, error } = useLive("memory.list", { query, limit });
  const lit = useLive("memory.recall", { question: query }).data?.memories;
  // The shorter list stays while a longer one loads, so that the page keeps its place.
  const list = useLast(data);
  return (
    <>
      <Loading data={list} error={error} />
      {list?.total === 0 && <p className="empty">{query ? t.noMatch : t.none}</p>}
      {list?.memories.map((card) => (
        <Card key={card.slug} card={card} lit={lit?.find((r) => r.name === card.slug)} onEdit={() => onEdit(card)} />
      ))}
      {list && list.total > list.memories.length && (
        <button className="button quiet" onClick={() => setLimit(limit * 2)}>
          {common.showMore(list.total - list.memories.length)}
        </button>
      )}
    </>
  );
}

function Unused() {
  const t = useStrings();
  const unused = useLive("memory.stale", {}).data?.memories;
  if (!unused?.length) return null;
  return (
    <Fold summary={t.unused(unused.length)}>
      {unused.map(({ slug, title, version, reason }) => (
        <div key={slug} className="card-row row">
          <span className="grow memory-text">
            {title} <span className="muted small">{reason}</span>
          </span>
          <button className="button" onClick={() => void call("memory.delete", { slug, version }).catch(complain)}>
            {t.forget}
          </button>
        </div>
      ))}
    </Fold>
  );
}

function Chats({ query }: { query: string }) {
  const t = useStrings();
  const { data, error } = useQuery("session.search", { query });
  return (
    <section className="stack" aria-label={t.chats}>
      <h2>{t.chats}</h2>
      <Failure error={error} />
      {data?.hits.length === 0 && <p className="empty">{t.noChats}</p>}
      {data?.hits.map((hit) => (
        <a key={`${hit.session}/${hit.line}`} className="card card-body memory-chat" href={`#/chat/${hit.session}`}>
          <span className="row">
            <strong className="grow clip">{hit.title}</strong>
            <span className="muted small">{moment(hit.time)}</span>
          </span>
          {hit.text && <span className="muted memory-text">{hit.text}</span>}
        </a>
      ))}
      {data?.more && <p className="muted">{t.moreChats}</p>}
    </section>
  );
}
