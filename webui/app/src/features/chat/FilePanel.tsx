import "./files.css";
import { ArrowLeft, AtSign, ChevronRight, Code2, File, X } from "lucide-react";
import { useEffect, useState } from "react";
import type { Methods } from "@/api.gen";
import { onEvent } from "@/lib/events";
import { baseName } from "@/lib/format";
import { useQuery, useReloadOnFocus } from "@/lib/query";
import type { Params } from "@/lib/rpc";
import { useSettled } from "@/lib/useSettled";
import { Code } from "@/ui/Code";
import { CopyButton } from "@/ui/CopyButton";
import { SearchBox } from "@/ui/Field";
import { IconButton } from "@/ui/IconButton";
import { Loading } from "@/ui/Loading";
import { Markdown } from "@/ui/Markdown";
import { Failure, Notice } from "@/ui/Notice";
import { Paged } from "@/ui/Paged";
import { closePanel, panel } from "./panel";
import { useStrings } from "./strings";

interface Place {
  workspace: string;
  path: string;
}

/** A workspace's tree, and in front of it the file at `path`, if any. */
export default function FilePanel({ workspace, path, onMention }: Place & { onMention: (path: string) => void }) {
  const t = useStrings();
  const [filter, setFilter] = useState("");
  const query = useSettled(filter.trim());
  const mention = () => {
    onMention(path);
    if (matchMedia("(max-width: 1000px)").matches) closePanel(); // it covers the composer, as in files.css
  };
  return (
    <aside className="file-panel" aria-label={t.files} onKeyDown={({ key }) => key === "Escape" && closePanel()}>
      <div className="row file-bar">
        {path && <IconButton icon={ArrowLeft} label={t.allFiles} onClick={() => panel.set("")} />}
        <h2 className="clip grow" title={path || workspace}>
          {path || baseName(workspace)}
        </h2>
        {path && <IconButton icon={AtSign} label={t.mention} onClick={mention} />}
        <IconButton icon={X} label={t.closeFiles} onClick={closePanel} />
      </div>
      {path && <Preview key={path} workspace={workspace} path={path} />}
      <div className="scroller file-tree" hidden={path !== ""}>
        <SearchBox label={t.findFile} value={filter} onChange={setFilter} />
        {query && <Matches workspace={workspace} query={query} />}
        <div hidden={query !== ""}>
          <Entries workspace={workspace} path="" />
        </div>
      </div>
    </aside>
  );
}

/** Reads again whenever a tool or an editor may have changed the files. */
function useFiles<M extends keyof Methods>(method: M, params: Params<M>) {
  const query = useQuery(method, params);
  const { reload } = query;
  useReloadOnFocus(reload);
  useEffect(() => {
    return onEvent(({ type, data }) => {
      if (type === "turn.ended" || (type === "session.line" && data.role === "tool")) reload();
    });
  }, [reload]);
  return query;
}

function Matches({ workspace, query }: { workspace: string; query: string }) {
  const t = useStrings();
  const { data, error } = useQuery("workspace.find", { workspace, query });
  if (data?.paths.length === 0) return <p className="muted small">{t.noFiles}</p>;
  return data?.paths.map((path) => <FileRow key={path} path={path} name={path} />) ?? <Failure error={error} />;
}

function Entries({ workspace, path }: Place) {
  const t = useStrings();
  const { data, error } = useFiles("workspace.list", { workspace, path });
  if (error || !data) return <Failure error={error} />;
  return (
    <>
      <Paged items={data.entries} size={200}>
        {({ name, folder, ignored }) => {
          const entry = { name, ignored, path: path ? `${path}/${name}` : name };
          return folder ? <FolderRow key={name} workspace={workspace} {...entry} /> : <FileRow key={name} {...entry} />;
        }}
      </Paged>
      {data.entries.length === 0 && <p className="muted small">{t.emptyFolder}</p>}
      {data.more > 0 && <p className="muted small">{t.moreFiles(data.more)}</p>}
    </>
  );
}

interface Entry {
  path: string;
  name: string;
  ignored?: boolean;
}

function FileRow({ path, name, ignored }: Entry) {
  return (
    <button className={ignored ? "choice muted" : "choice"} title={path} onClick={() => panel.set(path)}>
      <File />
      <span className="clip">{name}</span>
    </button>
  );
}

function FolderRow({ workspace, path, name, ignored }: Entry & Place) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className={ignored ? "choice muted" : "choice"} aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className="chevron" />
        <span className="clip">{name}</span>
      </button>
      {open && (
        <div className="subfolder">
          <Entries workspace={workspace} path={path} />
        </div>
      )}
    </>
  );
}

function Preview({ workspace, path }: Place) {
  const t = useStrings();
  const { data, error } = useFiles("workspace.read", { workspace, path });
  const [source, setSource] = useState(false);
  const extension = baseName(path).split(".").at(-1)!.toLowerCase();
  const isMarkdown = extension === "md" || extension === "markdown";
  const file = error ? undefined : data;
  return (
    <div className="scroller stack file-preview" tabIndex={0}>
      <Loading data={file} error={error} />
      {file?.kind === "binary" && <Notice>{t.noPreview(file.size.toLocaleString())}</Notice>}
      {file?.kind === "image" && <img src={file.content} alt={path} />}
      {file?.kind === "text" && (
        <>
          <div className="row">
            <span className="grow muted small">{file.clipped ? t.clipped : t.bytes(file.size.toLocaleString())}</span>
            {isMarkdown && (
              <IconButton icon={Code2} label={t.source} aria-pressed={source} onClick={() => setSource(!source)} />
            )}
            <CopyButton text={() => file.content} />
          </div>
          {isMarkdown && !source ? (
            <Markdown text={file.content} />
          ) : (
            <pre className="mono verbatim">
              <Code text={file.content} language={extension} />
            </pre>
          )}
        </>
      )}
    </div>
  );
}
