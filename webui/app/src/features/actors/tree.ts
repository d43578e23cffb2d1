import type { Result } from "@/lib/rpc";

export type Actor = Result<"actors.list">["actors"][number];

export interface Branch {
  kind: string;
  /** Each owner, followed by what it owns. */
  rows: { actor: Actor; depth: number }[];
}

/** Puts each actor under its owner, or else under its kind. Those that sleep untroubled come last. */
export function growTree(actors: Actor[]): Branch[] {
  const paths = new Set(actors.map((actor) => actor.path));
  const owned = new Map<string, Actor[]>();
  const roots: Actor[] = [];
  for (const actor of actors) {
    if (!actor.owner || !paths.has(actor.owner)) roots.push(actor);
    else if (owned.has(actor.owner)) owned.get(actor.owner)!.push(actor);
    else owned.set(actor.owner, [actor]);
  }

  const quiet = (actor: Actor) => Number(actor.status === "sleeping" && !actor.restarts && !owned.has(actor.path));
  const branches = new Map<string, Branch>();
  const add = (branch: Branch, actor: Actor, depth: number) => {
    branch.rows.push({ actor, depth });
    for (const child of owned.get(actor.path) ?? []) add(branch, child, depth + 1);
  };
  for (const root of roots.sort((a, b) => quiet(a) - quiet(b))) {
    if (!branches.has(root.kind)) branches.set(root.kind, { kind: root.kind, rows: [] });
    add(branches.get(root.kind)!, root, 0);
  }
  return [...branches.values()].sort((a, b) => a.kind.localeCompare(b.kind));
}
