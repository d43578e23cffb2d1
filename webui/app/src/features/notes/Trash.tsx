import { useState } from "react";
import type { TrashedNote } from "@/api.gen";
import { moment } from "@/lib/format";
import { useLive, useQuery } from "@/lib/query";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Failure } from "@/ui/Notice";
import { complain } from "@/ui/Toast";
import { hrefOf } from "./place";
import { useStrings } from "./strings";

const open = (note: string) => navigate(hrefOf({ note }));

/** The earlier versions of one note or, with no path, the last copy of each. */
export function Copies({ path, onRestored = open }: { path: string; onRestored?: (path: string) => void }) {
  const t = useStrings();
  const { data, error } = useLive("notes.trash", { path });
  if (!data) return <Failure error={error} />;
  if (data.copies.length === 0) return <p className="empty">{t.noVersions}</p>;
  return (
    <div className="card">
      {data.copies.map((copy) => (
        <Copy key={copy.id} copy={copy} onRestored={onRestored} />
      ))}
    </div>
  );
}

function Copy({ copy, onRestored }: { copy: TrashedNote; onRestored: (path: string) => void }) {
  const t = useStrings();
  const [shown, setShown] = useState(false);
  const restore = () => call("notes.restore", { id: copy.id }).then(({ path }) => onRestored(path), complain);
  return (
    <div className="card-row kb-copy">
      <button className="grow" aria-expanded={shown} onClick={() => setShown(!shown)}>
        <div className="clip mono">{copy.path}</div>
        <div className="muted small">{moment(copy.time)}</div>
      </button>
      {copy.deleted && <span className="badge danger">{t.deleted}</span>}
      <button className="button small" onClick={restore}>
        {t.restore}
      </button>
      {shown && <Content id={copy.id} />}
    </div>
  );
}

function Content({ id }: { id: string }) {
  const { data, error } = useQuery("notes.trashed", { id });
  return data ? <pre className="code">{data.content}</pre> : <Failure error={error} />;
}
