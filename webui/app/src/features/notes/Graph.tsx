import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { useMemo, useState } from "react";
import type { NoteDomain, NoteNode } from "@/api.gen";
import { useLive } from "@/lib/query";
import { Failure } from "@/ui/Notice";
import { hrefOf } from "./place";
import { useStrings } from "./strings";

/** The notes come most linked first, and the rest show their titles when pointed at. */
const labelled = 40;
const margin = 80;

function layOut(notes: NoteNode[]) {
  // NaN asks the simulation for its own starting places, which are the same each time.
  const nodes = notes.map((note) => ({ ...note, x: NaN, y: NaN, degree: 0 }));
  const edges = nodes.flatMap((source) => source.links.map((to) => ({ source, target: nodes[to]! })));
  for (const { source, target } of edges) {
    source.degree++;
    target.degree++;
  }
  forceSimulation(nodes)
    .force("links", forceLink(edges).distance(90))
    .force("apart", forceManyBody().strength(-220))
    .force("room", forceCollide(26))
    .force("x", forceX())
    .force("y", forceY())
    .stop()
    .tick(150);
  const width = Math.max(200, ...nodes.map(({ x }) => Math.abs(x))) + margin;
  const height = Math.max(200, ...nodes.map(({ y }) => Math.abs(y))) + margin / 2;
  return { nodes, edges, box: `${-width} ${-height} ${2 * width} ${2 * height}` };
}

export function Graph({ domains }: { domains: NoteDomain[] }) {
  const t = useStrings();
  const { data, error } = useLive("notes.graph", {});
  const { nodes, edges, box } = useMemo(() => layOut(data?.nodes ?? []), [data]);
  const [pointed, setPointed] = useState("");
  const colorOf = (name: string) => {
    const index = domains.findIndex((domain) => domain.name === name);
    return domains[index]?.color ?? `oklch(0.65 0.12 ${160 + index * 137})`;
  };
  if (!data?.total) {
    return (
      <div className="kb-wide kb-blank">{data ? <p className="muted">{t.empty}</p> : <Failure error={error} />}</div>
    );
  }
  return (
    <div className="kb-wide kb-graph">
      <svg viewBox={box} role="group" aria-label={t.views.graph}>
        {edges.map(({ source, target }, index) => (
          <line
            key={index}
            x1={source.x}
            y1={source.y}
            x2={target.x}
            y2={target.y}
            data-near={source.path === pointed || target.path === pointed}
          />
        ))}
        {nodes.map(({ path, title, domain, x, y, degree }, index) => (
          <a
            key={path}
            href={hrefOf({ note: path })}
            aria-label={title}
            onPointerEnter={() => setPointed(path)}
            onPointerLeave={() => setPointed("")}
          >
            <circle cx={x} cy={y} r={5 + Math.min(9, Math.sqrt(degree) * 1.5)} color={colorOf(domain)} />
            {(index < labelled || path === pointed) && (
              <text x={x} y={y + 24}>
                {path === pointed || title.length <= 16 ? title : `${title.slice(0, 15)}…`}
              </text>
            )}
          </a>
        ))}
      </svg>
      {data.total > nodes.length && <p className="muted small">{t.graphOf(nodes.length, data.total)}</p>}
    </div>
  );
}
