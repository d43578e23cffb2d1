import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openApp } from "./harness";

// The terminal and a chat channel take the same tour, in e2e/slash_test.go.
const tour: { type: string; shows: string; terminalOnly?: boolean }[] = JSON.parse(
  readFileSync(new URL("../../../e2e/testdata/slash.json", import.meta.url), "utf8"),
);

test("every slash command works in the composer, or says where it does", async () => {
  const { page, kalo, model, send, sees } = await openApp();
  const { commands } = await kalo.call("commands.list", { interface: "terminal" });
  expect(tour.map((use) => use.type.split(" ")[0])).toEqual(expect.arrayContaining(commands.map((c) => `/${c.name}`)));
  void (async () => {
    for (;;) (await model.asked()).say("Bonjour").end();
  })().catch(() => {}); // the last wait outlives the test
  await kalo.call("session.send", { session: "elsewhere", text: "A far question" });
  await send("hello");
  await sees("Bonjour");

  // Finding by role and clicking as a person does would take most of this long test's time.
  const [idle, dismissals] = [page.locator("[aria-label=Send]"), page.locator("[aria-label=Dismiss]")];
  for (const use of tour) {
    await idle.waitFor();
    let shows = use.terminalOnly ? "works only in: terminal" : use.shows;
    if (use.type === "/reflect") shows = "switched off"; // as it is in every browser test
    const times = async () => (await page.locator("body").innerText()).split(shows).length - 1;
    await dismissals.evaluateAll((all: HTMLElement[]) => all.forEach((dismiss) => dismiss.click()));
    const [before, address] = [await times(), page.url()];
    await send(`${use.type} `); // the space closes the list of commands
    // The page goes to the session, in place of saying so.
    if (/^\/(resume|new)\b/.test(use.type)) await page.waitForURL((url) => url.href !== address);
    else await expect.poll(times, { message: `${use.type} shows ${shows}`, timeout: 10_000 }).toBeGreaterThan(before);
  }
});
