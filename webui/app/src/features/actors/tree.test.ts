import { expect, test } from "vitest";
import { type Actor, growTree } from "./tree";

function actor(path: string, rest: Partial<Actor> = {}): Actor {
  return { path, kind: path.split("/")[0]!, status: "sleeping", restarts: 0, mailbox: 0, ...rest };
}

test.each([
  {
    name: "a subagent stands under its call, and the call under its session",
    actors: [actor("call/c", { owner: "session/a" }), actor("session/a"), actor("session/sub", { owner: "call/c" })],
    want: { session: ["session/a", " call/c", "  session/sub"] },
  },
  {
    name: "an actor whose owner is filtered out stands under its own kind",
    actors: [actor("call/c", { owner: "session/a" })],
    want: { call: ["call/c"] },
  },
  {
    name: "those at work or in trouble come before those asleep",
    actors: [actor("session/a"), actor("session/b", { status: "running" }), actor("session/c", { restarts: 1 })],
    want: { session: ["session/b", "session/c", "session/a"] },
  },
])("$name", ({ actors, want }) => {
  const drawn = growTree(actors).map(({ kind, rows }) => [
    kind,
    rows.map((row) => " ".repeat(row.depth) + row.actor.path),
  ]);
  expect(Object.fromEntries(drawn)).toEqual(want);
});
