import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Arguments } from "./Arguments";
import { pairResults } from "./pairing";
import type { Line } from "./types";

test("a call id that every reply uses still finds each reply's own result", () => {
  const lines = ["first", "second"].flatMap((text): Line[] => [
    {
      id: `ask ${text}`,
      role: "assistant",
      text: "",
      time: "",
      calls: [{ id: "call_0", tool: "bash", arguments: {} }],
    },
    { id: text, role: "tool", text, time: "", call_id: "call_0" },
  ]);
  const results = pairResults(lines);
  expect(lines.flatMap((line) => line.calls ?? []).map((call) => results.get(call)?.text)).toEqual(["first", "second"]);
});

test.each([
  ["a new tool's code is shown to its last line", { name: "t", code: `${"pass\n".repeat(5000)}last()` }, "last()"],
  ["an argument beside the command is not hidden", { command: "ls", timeout: 900 }, "900"],
  ["an edit shows what goes", { old_text: "was", new_text: "" }, "-</span>was"],
  ["arguments that are not an object are shown as they came", '{"cut', "cut"],
  ["a control that reverses text is spelled out", { command: "echo \u202egnp.sh" }, "\\u{202e}"],
])("%s", (_, args, wanted) => {
  expect(renderToStaticMarkup(<Arguments args={args} />)).toContain(wanted);
});
