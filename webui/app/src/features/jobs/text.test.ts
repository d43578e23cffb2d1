import { expect, test } from "vitest";
import { clock, plain, rulesOf } from "./text";

test("colours go, a progress bar keeps its last state, and CRLF loses no line", () => {
  expect(plain("\u001b[1;31m红\u001b[0m\r\n10%\r90%\r\n\ndone")).toBe("红\n90%\n\ndone");
});

test("a length of time reads like a clock", () => {
  expect([7000, 750_000, 11_045_000].map((ms) => clock(ms))).toEqual(["0:07", "12:30", "3:04:05"]);
});

test("only the first equals sign ends a metric's name", () => {
  expect(rulesOf("loss = loss=(\\S+)\r\n\n\\d+%")).toEqual([
    { metric: "loss", match: "loss=(\\S+)" },
    { match: "\\d+%" },
  ]);
});
