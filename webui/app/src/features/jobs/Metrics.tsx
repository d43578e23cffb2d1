import { useQuery } from "@/lib/query";
import { useJobEvents } from "./live";
import { useStrings } from "./strings";

export function Metrics({ id }: { id: string }) {
  const t = useStrings();
  const { data, reload } = useQuery("job.metrics", { id });
  useJobEvents(reload, id);
  if (!data?.metrics.length) return null;
  return (
    <section className="job-metrics" aria-label={t.metrics}>
      {data.metrics.map(({ name, latest, points }) => (
        <div key={name} className="card">
          <p className="muted small clip">{name}</p>
          <h2 className="clip" title={latest}>
            {latest}
          </h2>
          {points.length > 1 && <Trend points={points} />}
        </div>
      ))}
    </section>
  );
}

function Trend({ points }: { points: number[] }) {
  const [low, high] = [Math.min(...points), Math.max(...points)];
  const line = points.map((value, i) => `${i},${high > low ? (high - value) / (high - low) : 0.5}`);
  return (
    <svg viewBox={`0 0 ${points.length - 1} 1`} preserveAspectRatio="none" aria-hidden>
      <polyline points={line.join(" ")} />
    </svg>
  );
}
