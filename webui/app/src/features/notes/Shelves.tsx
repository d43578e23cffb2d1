import { CalendarClock, Eye, Folder, FolderPlus, Library, Trash2, Unlink, Waypoints } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NoteDomain, NoteOverview } from "@/api.gen";
import { word } from "@/lib/i18n";
import { navigate } from "@/lib/route";
import { call } from "@/lib/rpc";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { hrefOf, type Place } from "./place";
import { useStrings } from "./strings";

export function useDomainLabel() {
  const t = useStrings();
  return ({ name, label }: Pick<NoteDomain, "name" | "label">) => label || word(t.usualLabels, name);
}

/** The first column: the domains, and the other ways to look at the notes. */
export function Shelves({ place, overview }: { place: Place; overview?: NoteOverview }) {
  const t = useStrings();
  const labelOf = useDomainLabel();
  const [adding, setAdding] = useState(false);
  const shelf = (to: Place, icon: ReactNode, label: string, count?: number) => (
    <a
      key={hrefOf(to)}
      href={hrefOf(to)}
      aria-current={to.view === place.view && to.domain === place.domain && !place.tag}
    >
      {icon}
      <span className="grow clip">{label}</span>
      {!!count && <span className="muted small">{count}</span>}
    </a>
  );
  return (
    <nav className="kb-shelves" aria-label={t.domains}>
      {shelf({}, <Library />, t.views.all, overview?.notes)}
      {shelf({ view: "review" }, <Eye />, t.views.review, overview?.unreviewed)}
      <hr />
      {overview?.domains.map((domain) =>
        shelf(
          { domain: domain.name },
          domain.icon ? <span className="kb-icon">{domain.icon}</span> : <Folder style={{ color: domain.color }} />,
          labelOf(domain),
          domain.notes,
        ),
      )}
      <button className="muted" onClick={() => setAdding(true)}>
        <FolderPlus />
        {t.newDomain}
      </button>
      <hr />
      {shelf({ view: "orphans" }, <Unlink />, t.views.orphans, overview?.orphans)}
      {shelf({ view: "graph" }, <Waypoints />, t.views.graph)}
      {shelf({ view: "trash" }, <Trash2 />, t.views.trash)}
      {shelf({ view: "upkeep" }, <CalendarClock />, t.views.upkeep)}
      {adding && <NewDomain onClose={() => setAdding(false)} />}
    </nav>
  );
}

function NewDomain({ onClose }: { onClose: () => void }) {
  const t = useStrings();
  const [name, setName] = useState("");
  const add = async () => navigate(hrefOf({ domain: (await call("notes.add_domain", { name })).name }));
  return (
    <Dialog title={t.newDomain} verb={t.create} onSubmit={add} onClose={onClose}>
      <Field label={t.name} required value={name} onChange={(e) => setName(e.target.value)} />
    </Dialog>
  );
}
