import { expect, test } from "vitest";
import { readPairs } from "./pairs";

const read = (text: string) => readPairs(text, "=", (line) => `line ${line}`);

test.each([
  ["a value may hold the sign", "KEY=YQ==", { KEY: "YQ==" }],
  ["blank lines and spaces do not count", "\n A = 1 \r\n\nB=", { A: "1", B: "" }],
])("%s", (_, text, wanted) => {
  expect(read(text)).toEqual(wanted);
});

test.each([
  ["a line with no sign is refused by its number", "A=1\n\nB"],
  ["a value with no name is refused", "A=1\n\n =2"],
])("%s", (_, text) => {
  expect(() => read(text)).toThrow("line 3");
});
