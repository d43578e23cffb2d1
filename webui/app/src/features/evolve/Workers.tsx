import type { WorkerStatus } from "@/api.gen";
import { defineStrings } from "@/lib/i18n";
import { useQuery, useReloadOn } from "@/lib/query";
import { CopyButton } from "@/ui/CopyButton";
import { Failure } from "@/ui/Notice";

const useStrings = defineStrings(
  {
    title: "Workers",
    off: "Other machines can share a search's work. Set workers.listen in config.yaml, for example to 0.0.0.0:7422, and restart Kalo.",
    how: "To add a machine, copy agent/join-secret to its Kalo home, and run this there.",
    none: "No worker has joined, so every node runs here.",
    busy: (busy: number, slots: number) => `${busy} of ${slots} busy`,
    done: (mutations: number, evals: number) => `Mutations: ${mutations} · Evals: ${evals}`,
    evalsOnly: "Evals only",
    unconfined: "No sandbox",
  },
  {
    title: "工作机",
    off: "其他机器可以分担搜索任务。在 config.yaml 中设置 workers.listen（例如 0.0.0.0:7422），然后重启 Kalo。",
    how: "要添加机器，请把 agent/join-secret 复制到它的 Kalo 主目录，并在那里运行以下命令。",
    none: "还没有工作机加入，所有节点都在本机运行。",
    busy: (busy: number, slots: number) => `忙碌 ${busy} / ${slots}`,
    done: (mutations: number, evals: number) => `变异：${mutations} · 评测：${evals}`,
    evalsOnly: "仅评测",
    unconfined: "无沙箱",
  },
);

/** The machines that work for this one's searches. */
export function Workers() {
  const t = useStrings();
  const { data, error, reload } = useQuery("evolve.workers", {});
  useReloadOn(reload, "evolve.workers_changed");
  if (!data) return <Failure error={error} />;

  // An address that stands for every interface leads nowhere from another machine.
  const command = `kalo worker --join ${data.listen.replace(/^(0\.0\.0\.0|\[::\])/, "THIS-MACHINE")}`;
  return (
    <>
      <h2>{t.title}</h2>
      <section className="card" aria-label={t.title}>
        {data.workers.map((worker) => (
          <Row key={worker.address} worker={worker} />
        ))}
        <div className="card-row">
          {data.listen ? (
            <div className="grow">
              {data.workers.length === 0 && <p>{t.none}</p>}
              <p className="muted small">{t.how}</p>
              <div className="row">
                <code className="mono verbatim">{command}</code>
                <CopyButton text={() => command} />
              </div>
            </div>
          ) : (
            <p className={`small ${data.problem ? "danger" : "muted"}`}>{data.problem || t.off}</p>
          )}
        </div>
      </section>
    </>
  );
}

function Row({ worker }: { worker: WorkerStatus }) {
  const t = useStrings();
  return (
    <div className="card-row">
      <div className="grow">
        <div className="row">
          <strong className="clip">{worker.name}</strong>
          <span className="mono muted clip grow">{worker.address}</span>
        </div>
        <p className="muted small">
          {worker.model || t.evalsOnly} · {t.done(worker.mutated, worker.evaluated)}
        </p>
        {worker.problem && <p className="danger small verbatim">{worker.problem}</p>}
      </div>
      {!worker.sandboxed && <span className="badge warning">{t.unconfined}</span>}
      <span className={`badge ${worker.busy ? "evolve-accent" : ""}`}>{t.busy(worker.busy, worker.slots)}</span>
    </div>
  );
}
