import "./frame.css";
import { PanelLeft, Search } from "lucide-react";
import { type ComponentType, type MouseEvent, Suspense, useEffect, useRef, useState } from "react";
import { type Command, offered, runShortcut, spellKeys, useCommands } from "@/lib/commands";
import { onSync } from "@/lib/events";
import { useReloadOnFocus } from "@/lib/query";
import { useRoute } from "@/lib/route";
import { load, save } from "@/lib/saved";
import { server, useServer } from "@/lib/server";
import { Boundary } from "@/ui/Boundary";
import { Confirm } from "@/ui/Confirm";
import { IconButton } from "@/ui/IconButton";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Toast } from "@/ui/Toast";
import { Banners } from "./Banners";
import { type Feature, features } from "./features";
import { Nav } from "./Nav";
import { Palette } from "./Palette";
import { Preferences } from "./Preferences";
import { useStrings } from "./strings";

/** Below this width the sidebar is a drawer, as in frame.css. */
const narrow = () => matchMedia("(max-width: 760px)").matches;

export function App() {
  const t = useStrings();
  const route = useRoute();
  const name = route.name || features[0]?.name;
  const feature = features.find((f) => f.name === name);
  const [drawer, setDrawer] = useState(false);
  const [tucked, setTucked] = useState(() => load("sidebar") === "hidden");
  const [palette, setPalette] = useState<Command[]>();
  const main = useRef<HTMLElement>(null);

  const switchSidebar = () => {
    if (narrow()) return setDrawer(!drawer);
    save("sidebar", tucked ? "" : "hidden");
    setTucked(!tucked);
  };
  const search = () => {
    setDrawer(false);
    setPalette(offered().filter(({ label }) => label !== t.search));
  };
  useCommands([
    { label: t.search, icon: Search, keys: "Mod+K", run: search },
    { label: t.sidebar, icon: PanelLeft, keys: "Mod+B", run: switchSidebar },
  ]);
  useEffect(() => {
    addEventListener("keydown", runShortcut);
    return () => removeEventListener("keydown", runShortcut);
  }, []);
  useEffect(() => onSync(server.reload), []);
  useReloadOnFocus(server.reload);

  const closeAfterLink = (event: MouseEvent) => {
    if ((event.target as Element).closest("a")) setDrawer(false);
  };
  const reload = (
    <button className="button small" onClick={() => location.reload()}>
      {t.reload}
    </button>
  );
  const failed = (
    <Page title="Kalo">
      <Notice tone="danger" action={reload}>
        {t.pageFailed}
      </Notice>
    </Page>
  );
  return (
    <div className="app" data-drawer={drawer} data-tucked={tucked}>
      <nav className="sidebar" onClick={closeAfterLink} onKeyDown={({ key }) => key === "Escape" && setDrawer(false)}>
        <button className="button primary skip" onClick={() => main.current?.focus()}>
          {t.skip}
        </button>
        <div className="row sidebar-head">
          <a className="brand grow" href="#/">
            <img src="icon.svg" alt="" />
            Kalo
          </a>
          <IconButton icon={Search} label={t.search} title={`${t.search} (${spellKeys("Mod+K")})`} onClick={search} />
          <IconButton icon={PanelLeft} label={t.sidebar} onClick={switchSidebar} />
        </div>
        <div className="sidebar-body">
          {features.map((f) => (
            <Slot key={f.name} part={f.Sidebar} />
          ))}
        </div>
        <Nav current={name} />
        <Preferences />
      </nav>
      <button className="scrim" aria-label={t.closeMenu} onClick={() => setDrawer(false)} />
      <main ref={main} tabIndex={-1}>
        <Banners />
        <div className="top-bar">
          {features.map((f) => (
            <Slot key={f.name} part={f.TopBar} />
          ))}
        </div>
        <div className="page">
          <IconButton className="menu" icon={PanelLeft} label={t.menu} onClick={switchSidebar} />
          <Boundary key={feature?.staysMounted ? name : `${name}/${route.path}`} fallback={failed}>
            <Suspense>
              <CurrentPage feature={feature} path={route.path} />
            </Suspense>
          </Boundary>
        </div>
      </main>
      {palette && <Palette commands={palette} onClose={() => setPalette(undefined)} />}
      <Confirm />
      <Toast />
    </div>
  );
}

/** Shows a feature's part of the frame, so that its loading or failing leaves the rest alone. */
function Slot({ part: Part }: { part?: ComponentType }) {
  if (!Part) return null;
  return (
    <Boundary fallback={null}>
      <Suspense>
        <Part />
      </Suspense>
    </Boundary>
  );
}

function CurrentPage({ feature, path }: { feature?: Feature; path: string }) {
  const t = useStrings();
  const info = useServer();
  if (!feature) return <Page title="Kalo">{t.noPage}</Page>;
  const Setup = features.find((f) => f.Setup)?.Setup;
  if (Setup && info?.model === "" && feature === features[0] && !path) return <Setup />;
  return <feature.Page path={path} />;
}
