import { beforeEach, expect, test, vi } from "vitest";
import type { ServerEvent } from "@/lib/events";
import type { Line, View } from "./types";
import { Follower } from "./useSession";

/** The calls that the server has yet to answer. */
let asked: { limit: number; answer: (view: Partial<View>) => void }[] = [];

beforeEach(() => {
  asked = [];
  vi.stubGlobal("fetch", (_: string, { body }: { body: string }) => {
    return new Promise((resolve) => {
      const answer = (view: Partial<View>) => resolve(Response.json({ result: { earlier: 0, draft: null, ...view } }));
      asked.push({ limit: JSON.parse(body).params.limit, answer });
    });
  });
});

const line = (id: string, role = "assistant"): Line => ({ id, role, text: id, time: "" });
const added = (seq: number, data: Line): ServerEvent => ({ seq, actor: "session/s", type: "session.line", data });
const delta = (n: number, text: string, id = "d"): ServerEvent => ({
  actor: "session/s",
  type: "session.delta",
  data: { id, n, text },
});

/** Follows a session whose snapshot arrives after the early events. */
async function follow(snapshot: Partial<View>, ...early: ServerEvent[]) {
  const follower = new Follower("s", 100);
  follower.reload();
  early.forEach(follower.receive);
  asked.shift()!.answer(snapshot);
  await vi.waitUntil(() => follower.get().view);
  return { receive: follower.receive, view: () => follower.get().view! };
}

test("events that race the snapshot are applied once", async () => {
  const { view } = await follow({ seq: 5, messages: [line("b")] }, added(4, line("a")), added(6, line("c")));
  expect(view().messages.map(({ id }) => id)).toEqual(["b", "c"]);
});

test("deltas that the snapshot already holds are not repeated", async () => {
  const { view } = await follow({ seq: 1, draft: { id: "d", n: 2, text: "ab" } }, delta(2, "b"), delta(3, "c"));
  expect(view().draft?.text).toBe("abc");
});

test("a missed delta gets the session again", async () => {
  const { receive, view } = await follow({ seq: 1, draft: { id: "d", n: 1, text: "a" } });
  receive(delta(3, "c"));
  asked.shift()!.answer({ seq: 1, draft: { id: "d", n: 3, text: "abc" } });
  await expect.poll(() => view().draft?.text).toBe("abc");
});

test("a second attempt's draft takes the place of the first", async () => {
  const { view } = await follow({ seq: 1, draft: { id: "d", n: 4, text: "cut" } }, delta(1, "new", "e"));
  expect(view().draft?.text).toBe("new");
});

test("a new reply ends the draft, but a note on an old one does not", async () => {
  const { receive, view } = await follow({ seq: 1, messages: [line("a")], draft: { id: "d", n: 1, text: "b" } });
  receive(added(2, { ...line("a"), notes: [{ kind: "notice" }] }));
  expect(view()).toMatchObject({ messages: [{ notes: [{ kind: "notice" }] }], draft: { text: "b" } });
  receive(added(3, line("b")));
  expect(view().draft).toBeNull();
});

test("lines that an edit has replaced disappear", async () => {
  const { receive, view } = await follow({ seq: 1, messages: [line("q", "user"), line("a")] });
  receive(added(2, line("edited", "user")));
  asked.shift()!.answer({ seq: 2, earlier: 1 });
  (await vi.waitUntil(() => asked.find(({ limit }) => limit > 0))).answer({
    seq: 2,
    messages: [line("edited", "user")],
  });
  await expect.poll(() => view().messages.map(({ id }) => id)).toEqual(["edited"]);
});
