import type { Skill } from "@/api.gen";
import { dotted } from "@/lib/format";
import { word } from "@/lib/i18n";
import { useStrings } from "./strings";

const tones = { ready: "good", flagged: "warning", held: "warning", broken: "danger" };

/** A skill's page goes by its path, as two skills may share a name. */
export function linkTo(skill: Skill): string {
  return `#/skills/${encodeURIComponent(skill.path)}`;
}

/** Where a skill is from, and whether it can be used. */
export function Labels({ skill }: { skill: Skill }) {
  const t = useStrings();
  const facts = [word(t.origins, skill.origin), skill.edited && t.edited, skill.manual && t.manual];
  return (
    <>
      <span className="muted small">{dotted(...facts)}</span>
      <span className={`badge ${word(tones, skill.status, "muted")}`}>{word(t.statuses, skill.status)}</span>
    </>
  );
}
