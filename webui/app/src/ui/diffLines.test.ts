import { expect, test } from "vitest";
import { diffLines } from "./diffLines";

test("a diff's header is left out, but a removed line that looks like one is not", () => {
  const lines = diffLines("--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n--- old\n+new\n same\n");
  expect(lines.map(({ kind }) => kind)).toEqual(["hunk", "removed", "added", "context"]);
});
