import "./preview.css";
import {
  type ComponentProps,
  createContext,
  memo,
  type ReactNode,
  use,
  useCallback,
  useEffect,
  useMemo,
  useState,
} from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkMath from "remark-math";
import type { NoteInfo, NoteTarget } from "@/api.gen";
import { useLive, useQuery } from "@/lib/query";
import { useLast } from "@/lib/useLast";
import { Boundary } from "@/ui/Boundary";
import { components, ImageLink, Link, maxLength, plugins } from "@/ui/Markdown";
import { follow, remarkAnchors, stepsOf } from "./anchors";
import { Callout, CalloutTitle } from "./Callout";
import { beside, hrefOf, type Place } from "./place";
import { useStrings } from "./strings";
import { remarkVault, withoutComments } from "./syntax";
import { bodyOf, editable } from "./text";

/** How many notes may be embedded in the one on show, in each of those, and so on. The rest are links. */
const maxEmbeds = [30, 3, 1];

interface Links {
  place: Place;
  onMissing: (title: string) => void;
  /** The note that the links are in, after those that embed it, each as PATH#ANCHOR. */
  trail: string[];
  /** Asks where a link leads. All of a note's are looked up together. */
  want: (key: string) => void;
  paths: Map<string, string | undefined>;
}

const LinksContext = createContext<Links>(null!);

interface Linked {
  "data-wiki"?: string;
  children?: ReactNode;
}

const isElsewhere = (address = "") => /^([a-z][\w+.-]*:|\/\/|#user-content-fn)/i.test(address);
const isNote = (path = "") => path.toLowerCase().endsWith(".md");
const isAttachment = (name: string) => /\.(pdf|canvas|base|mp[34]|m4a|wav|og[gv]|flac|webm|mov|mkv|3gp)$/i.test(name);

function keyOf(wiki: string | undefined, address = "", embed = false) {
  return JSON.stringify({ target: wiki ?? address, wiki: wiki !== undefined, embed });
}

/** Returns the path that a link leads to: "" for none, and undefined until that is known. */
function usePath(key: string) {
  const { want, paths } = use(LinksContext);
  useEffect(() => want(key), [want, key]);
  return paths.get(key);
}

/** Returns what follows the first `#` of a link, which a Markdown one escapes. */
function anchorOf(wiki: string | undefined, address = "") {
  const anchor = /#(.+)/.exec(wiki ?? address)?.[1];
  return anchor && wiki === undefined ? new URLSearchParams(`a=${anchor.replaceAll("&", "%26")}`).get("a")! : anchor;
}

function NoteLink({ href, "data-wiki": wiki, children }: Linked & { href?: string }) {
  const t = useStrings();
  const { place, onMissing } = use(LinksContext);
  const path = usePath(keyOf(wiki, href));
  const name = wiki?.split("#")[0];
  if (isNote(path)) {
    const anchor = anchorOf(wiki, href);
    // The address does not change at a second click on the same link.
    const again = () => path === place.note && anchor === place.anchor && show(anchor);
    return (
      <a href={beside(place, path, { anchor })} onClick={again}>
        {children}
      </a>
    );
  }
  if (path !== "" || !name || isAttachment(name)) return <>{children}</>;
  return (
    <button className="dead-link" title={t.noSuchNote} onClick={() => onMissing(name)}>
      {children}
    </button>
  );
}

type Sized = Pick<ComponentProps<"img">, "alt" | "width" | "height">;

function NoteImage({ src, alt, width, height, "data-wiki": wiki }: Linked & Sized & { src?: string }) {
  const path = usePath(keyOf(wiki, src));
  return path ? <Picture path={path} alt={alt} width={width} height={height} /> : <ImageLink alt={alt} />;
}

function Picture({ path, alt, ...size }: Sized & { path: string }) {
  const { data } = useQuery("notes.image", { path });
  return data ? <img src={data.url} alt={alt} {...size} /> : <ImageLink alt={alt} />;
}

function Embed(props: Linked) {
  const { trail, paths } = use(LinksContext);
  const key = keyOf(props["data-wiki"], "", true);
  const path = usePath(key);
  const anchor = anchorOf(props["data-wiki"]);
  const turn = [...paths.keys()].filter((other) => other.endsWith('"embed":true}')).indexOf(key);
  const fits = turn < (maxEmbeds[trail.length - 1] ?? 0) && !trail.includes(`${path}#${anchor ?? ""}`);
  if (!isNote(path) || !fits) return <NoteLink {...props} />;
  return (
    <span className="embed">
      <NoteLink {...props} />
      <Embedded path={path!} anchor={anchor} />
    </span>
  );
}

function Embedded({ path, anchor }: { path: string; anchor?: string }) {
  const { place, onMissing, trail } = use(LinksContext);
  const { data } = useLive("notes.read", { path });
  const text = useMemo(() => bodyOf(editable(data?.content ?? "")), [data?.content]);
  return <Note text={text} path={path} only={anchor} above={trail} place={place} onMissing={onMissing} />;
}

function Tag({ value }: { value?: unknown }) {
  return (
    <a className="tag" href={hrefOf({ tag: String(value), note: use(LinksContext).place.note })}>
      #{String(value)}
    </a>
  );
}

/** The syntax's own nodes borrow elements that Markdown has no other way to make. */
const noteComponents: Components = {
  ...components,
  a: (props) => (isElsewhere(props.href) ? <Link {...props} /> : <NoteLink {...props} />),
  img: (props) => (isElsewhere(props.src) ? <ImageLink {...props} /> : <NoteImage {...props} />),
  aside: Callout,
  summary: CalloutTitle,
  cite: Embed,
  data: Tag,
};

const Body = memo(function Body({ text, only }: { text: string; only?: string }) {
  const plain = <p className="verbatim">{text}</p>;
  if (text.length > maxLength) return only ? null : plain;
  return (
    <Boundary fallback={plain}>
      <ReactMarkdown
        remarkPlugins={[...plugins, remarkMath, remarkVault, [remarkAnchors, { only }]]}
        components={noteComponents}
      >
        {withoutComments(text)}
      </ReactMarkdown>
    </Boundary>
  );
});

interface NoteProps extends Pick<Links, "place" | "onMissing"> {
  text: string;
  path: string;
  only?: string;
  above?: string[];
  children?: ReactNode;
}

function Note({ text, path, only, above, place, onMissing, children }: NoteProps) {
  const [keys, setKeys] = useState<string[]>([]);
  const want = useCallback((key: string) => setKeys((old) => (old.includes(key) ? old : [...old, key])), []);
  const targets = keys.map((key) => JSON.parse(key) as NoteTarget).map(({ target, wiki }) => ({ target, wiki }));
  const found = useLast(useLive("notes.resolve", { from: path, targets }).data);
  const links = useMemo(() => {
    const trail = [...(above ?? []), `${path}#${only ?? ""}`];
    return { place, onMissing, trail, want, paths: new Map(keys.map((key, index) => [key, found?.paths[index]])) };
  }, [place, onMissing, above, path, only, want, keys, found]);
  return (
    <LinksContext value={links}>
      {children}
      <div className="markdown">
        <Body text={text} only={only} />
      </div>
    </LinksContext>
  );
}

/** Brings a heading or block of the note on show into view, out of any folded callout. */
function show(anchor?: string) {
  const all = [...document.querySelectorAll<HTMLElement>(".kb-preview [data-anchor]:not(.embed *)")];
  const target = follow(all, stepsOf(anchor), (element) => element.dataset.anchor);
  if (!target) return;
  for (let around: HTMLElement | null = target; around; around = around.parentElement) {
    if (around instanceof HTMLDetailsElement) around.open = true;
  }
  target.scrollIntoView({ block: "start" });
  target.animate({ background: ["#f5c54266", "transparent"] }, 2000);
}

/** Renders a note's body. HTML in it stays text, and nothing is loaded from elsewhere. */
export function Preview({ note, ...props }: Pick<NoteProps, "text" | "place" | "onMissing"> & { note?: NoteInfo }) {
  const t = useStrings();
  const { anchor, note: path = "" } = props.place;
  const ready = props.text !== "";
  useEffect(() => void (ready && show(anchor)), [anchor, ready]);
  const { tags = [], aliases = [] } = note ?? {};
  return (
    <Note path={path} {...props}>
      {tags.length + aliases.length > 0 && (
        <p className="row wrap small">
          {tags.map((tag) => (
            <Tag key={tag} value={tag} />
          ))}
          {aliases.length > 0 && <span className="muted">{t.aliases(aliases)}</span>}
        </p>
      )}
    </Note>
  );
}
