import { Settings2, X } from "lucide-react";
import { useState } from "react";
import type { NoteDomain, NoteInfo, NoteOverview } from "@/api.gen";
import { useLive } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call, type Params, Refusal } from "@/lib/rpc";
import { useLast } from "@/lib/useLast";
import { SearchBox } from "@/ui/Field";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Failure, Notice } from "@/ui/Notice";
import { useCommon } from "@/ui/strings";
import { complain } from "@/ui/Toast";
import { beside, type Place } from "./place";
import { useStrings } from "./strings";

const pageSize = 200;

interface Props {
  place: Place;
  filter: Params<"notes.graph">;
}

/** The second column: the notes of a shelf, or the hits of a search in it. */
export function List({ place, overview }: { place: Place; overview?: NoteOverview }) {
  const t = useStrings();
  const [query, setQuery] = useState("");
  const filter = {
    domain: place.domain,
    tag: place.tag,
    unreviewed: place.view === "review",
    orphans: place.view === "orphans",
  };
  const domain = overview?.domains.find(({ name }) => name && name === place.domain);
  return (
    <section className="kb-list" aria-label={t.title}>
      <div className="row">
        <SearchBox label={t.search} value={query} onChange={setQuery} />
        {domain && (
          <IconButton
            icon={Settings2}
            label={t.describeDomain}
            onClick={() => describe(domain, place).catch(complain)}
          />
        )}
      </div>
      <div className="scroller">
        {place.tag && (
          <p className="row">
            <strong className="grow clip">#{place.tag}</strong>
            <IconButton icon={X} label={t.views.all} onClick={() => navigate(beside({}, place.note))} />
          </p>
        )}
        {domain?.description && <p className="muted small">{domain.description}</p>}
        {!!overview?.problems.length && <Notice tone="warning">{overview.problems.join("\n")}</Notice>}
        {query.trim() ? (
          <Hits place={place} filter={filter} query={query} />
        ) : (
          <Rows key={JSON.stringify(filter)} place={place} filter={filter} offset={0} />
        )}
      </div>
    </section>
  );
}

/** Opens a domain's file in `_types/`, which is made if need be. */
async function describe({ name }: NoteDomain, place: Place) {
  const path = `_types/${name}.md`;
  try {
    await call("notes.save", { path, content: "---\n_label:\n_icon:\n_color:\n_order:\n---\n" });
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "conflict")) throw error;
  }
  navigate(beside(place, path));
}

function Rows({ place, filter, offset }: Props & { offset: number }) {
  const t = useStrings();
  const common = useCommon();
  const [more, setMore] = useState(false);
  const { data, error } = useLive("notes.list", { ...filter, offset, limit: pageSize });
  if (!data) return <Loading data={data} error={error} />;
  if (data.total === 0) return <p className="muted">{filter.unreviewed ? t.nothingToReview : t.empty}</p>;
  const left = data.total - offset - pageSize;
  return (
    <>
      {data.notes.map((note) => (
        <Row key={note.path} note={note} place={place} />
      ))}
      {left > 0 &&
        (more ? (
          <Rows place={place} filter={filter} offset={offset + pageSize} />
        ) : (
          <button className="button quiet" onClick={() => setMore(true)}>
            {common.showMore(left)}
          </button>
        ))}
    </>
  );
}

function Row({ note, place }: { note: NoteInfo; place: Place }) {
  const t = useStrings();
  return (
    <a href={beside(place, note.path)} aria-current={note.path === place.note}>
      <span className="row">
        <strong className="grow clip">{note.title}</strong>
        {note.unreviewed && <span className="badge warning">{t.byKalo}</span>}
      </span>
      <span className="two-lines muted small">{note.snippet}</span>
      <span className="clip muted small">{[note.date, ...note.tags.map((tag) => `#${tag}`)].join(" ")}</span>
    </a>
  );
}

function Hits({ place, filter, query }: Props & { query: string }) {
  const t = useStrings();
  const { data, error } = useLive("notes.search", { ...filter, query, loose: true, limit: 100 });
  const found = useLast(data);
  if (error || !found) return <Failure error={error} />;
  return (
    <>
      <p className="muted small">{found.matching ? t.matching(found.matching) : t.noHits}</p>
      {found.hits.map(({ path, line, text, title, why }, index) => (
        <a
          key={`${path}:${line}`}
          href={beside(place, path, { line: String(line) })}
          title={why}
          aria-current={path === place.note && String(line) === place.line}
        >
          {path !== found.hits[index - 1]?.path && <strong className="clip">{title}</strong>}
          <span className="two-lines muted small">{marked(text, found.terms)}</span>
        </a>
      ))}
    </>
  );
}

function marked(text: string, terms: string[]) {
  const pattern = terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return text
    .split(new RegExp(`(${pattern})`, "i"))
    .map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
}
