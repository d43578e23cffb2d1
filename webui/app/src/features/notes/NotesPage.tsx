import "./notes.css";
import { useMemo, useState } from "react";
import { useLive } from "@/lib/query";
import { AddButton } from "@/ui/AddButton";
import { Failure } from "@/ui/Notice";
import { PageHeader } from "@/ui/Page";
import { NewNote } from "./dialogs";
import { Editor } from "./Editor";
import { Graph } from "./Graph";
import { List } from "./List";
import { beside, parsePlace } from "./place";
import { Shelves } from "./Shelves";
import { useStrings } from "./strings";
import { Copies } from "./Trash";
import { Upkeep } from "./Upkeep";

/** The server watches the files only while it is asked about them. */
const keepWatching = 60_000;

export default function NotesPage({ path }: { path: string }) {
  const t = useStrings();
  const place = useMemo(() => parsePlace(path), [path]);
  const { data: overview, error } = useLive("notes.overview", {}, keepWatching);
  const [newTitle, setNewTitle] = useState<string>();
  const domains = overview?.domains ?? [];
  const wide = place.note ? undefined : place.view;
  return (
    <>
      <PageHeader title={t.title}>
        <span className="grow" />
        <AddButton label={t.newNote} onClick={() => setNewTitle("")} />
      </PageHeader>
      <div className="kb" data-open={!!place.note}>
        <div className="kb-columns">
          <Shelves place={place} overview={overview} />
          {wide === "graph" ? (
            <Graph domains={domains} />
          ) : wide === "trash" || wide === "upkeep" ? (
            <div className="kb-wide scroller">
              <div className="column stack page-body">{wide === "trash" ? <Copies path="" /> : <Upkeep />}</div>
            </div>
          ) : (
            <>
              <List key={beside(place)} place={place} overview={overview} />
              {place.note ? (
                <Editor key={place.note} path={place.note} place={place} onMissing={setNewTitle} />
              ) : (
                <div className="kb-editor kb-blank">
                  {error ? <Failure error={error} /> : <p className="muted">{t.pick}</p>}
                </div>
              )}
            </>
          )}
        </div>
      </div>
      {newTitle !== undefined && (
        <NewNote title={newTitle} place={place} domains={domains} onClose={() => setNewTitle(undefined)} />
      )}
    </>
  );
}
