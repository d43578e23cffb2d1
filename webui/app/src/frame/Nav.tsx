import { ChevronRight, Settings } from "lucide-react";
import { useState } from "react";
import { features, type NavEntry } from "./features";
import { useStrings } from "./strings";

const entries = features.flatMap(({ name, nav }) => (nav ? [{ name, ...nav }] : []));
const everyday = entries.filter(({ group }) => group !== "settings");
const settings = entries.filter(({ group }) => group === "settings");

/** The links to the pages. Settings are folded away unless one of them is open. */
export function Nav({ current }: { current?: string }) {
  const t = useStrings();
  const inSettings = settings.some(({ name }) => name === current);
  const [choice, setChoice] = useState({ inSettings, open: inSettings });
  if (choice.inSettings !== inSettings) setChoice({ inSettings, open: inSettings });
  const link = (entry: (typeof entries)[number]) => (
    <Link key={entry.name} {...entry} current={entry.name === current} />
  );
  return (
    <div className="nav">
      {everyday.map(link)}
      <button
        className="nav-entry"
        aria-expanded={choice.open}
        onClick={() => setChoice({ inSettings, open: !choice.open })}
      >
        <Settings />
        <span className="grow">{t.settings}</span>
        <ChevronRight className="chevron" />
      </button>
      {choice.open && <div className="nav-group">{settings.map(link)}</div>}
    </div>
  );
}

function Link({ name, current, icon: Icon, useLabel, useBadge }: NavEntry & { name: string; current: boolean }) {
  return (
    <a className="nav-entry" href={`#/${name}`} aria-current={current ? "page" : undefined}>
      <Icon />
      <span className="grow clip">{useLabel()}</span>
      {useBadge && <Badge useCount={useBadge} />}
    </a>
  );
}

function Badge({ useCount }: { useCount: () => number | undefined }) {
  const count = useCount();
  if (!count) return null;
  return <span className="nav-badge">{count > 99 ? "99+" : count}</span>;
}
