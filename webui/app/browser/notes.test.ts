import { expect, test } from "vitest";
import { openApp } from "./harness";

async function openNotes(files: Record<string, string>) {
  const app = await openApp();
  for (const [name, text] of Object.entries(files)) await app.kalo.write(`knowledge/${name}`, text);
  await app.page.getByRole("link", { name: "Notes", exact: true }).click();
  return {
    ...app,
    file: (name: string) => app.kalo.file(`../knowledge/${name}`),
    go: (name: string | RegExp) => app.page.getByRole("link", { name }).first().click(),
    source: app.page.getByRole("textbox", { name: "Source" }),
    preview: app.page.getByRole("region", { name: "Preview" }),
  };
}

test("a note is found, previewed and saved byte for byte, and an edit made elsewhere is not clobbered", async () => {
  const { page, kalo, button, file, go, source, preview } = await openNotes({
    "cards/plan.md": "\uFEFF---\r\ntitle: Plan\r\n---\r\n周五讨论了部署方案\r\n",
    "cards/Redis.md": "In memory.",
  });
  await page.getByRole("searchbox").fill("部署");
  await go(/周五/);
  await source.waitFor();
  expect(await page.getByRole("searchbox").inputValue()).toBe("部署");
  const typed =
    "---\ntitle: Plan\n---\n$x^2$ costs $5 or $6, see [[redis|the store]] <b>and</b> [[Later]]  \n\n| a |\n|---|\n| 1 |";
  await source.fill(typed);
  await preview.locator(".katex").waitFor();
  await preview.getByRole("table").waitFor();
  await preview.getByRole("link", { name: "the store" }).waitFor();
  await preview.getByRole("button", { name: "Later" }).waitFor();
  expect(await preview.innerText()).toContain("costs $5 or $6, see the store <b>and</b>");
  await source.press("Control+s");
  await button("Saved").waitFor();
  expect(await file("cards/plan.md")).toBe(`\uFEFF${typed.replaceAll("\n", "\r\n")}`);

  await source.fill("Mine");
  await kalo.write("knowledge/cards/plan.md", "Theirs");
  await page.getByText("was changed elsewhere").waitFor();
  await page.reload();
  await button("Save").click();
  await button("Save mine over it").waitFor();
  expect(await file("cards/plan.md")).toBe("Theirs");
  await button("Save mine over it").click();
  await expect.poll(() => file("cards/plan.md")).toBe("\uFEFFMine");
});

test("notes are reviewed, renamed, deleted and restored, and upkeep is turned on", async () => {
  const marked = (text: string) => `---\n_by: kalo\n_reviewed: false # mine\n---\n${text}`;
  const { page, kalo, button, file, go } = await openNotes({
    "inbox/a.md": marked("[[b]]"),
    "inbox/b.md": marked("Bee"),
  });
  const confirm = (name: string) => page.getByRole("dialog").getByRole("button", { name }).click();
  await go(/^To review/);
  await go(/^a Kalo/);
  await button("Pass").click();
  await page.getByRole("navigation", { name: "Linked from" }).getByRole("link", { name: "a" }).waitFor();
  expect(await file("inbox/a.md")).toBe(marked("[[b]]").replace("false", "true"));

  await button("Rename or move").click();
  await page.getByLabel("Path").fill("bugs/bee.md");
  await confirm("Save");
  await page.getByRole("article", { name: "bee" }).waitFor();
  expect(await file("inbox/a.md")).toContain("[[bee]]");
  await button("Delete").click();
  await confirm("Delete");
  await page.getByText("Pick a note").waitFor();
  await go("Trash");
  await page.locator(".kb-copy", { hasText: "bugs/bee.md" }).getByRole("button", { name: "Restore" }).click();
  await page.getByRole("article", { name: "bee" }).waitFor();
  await go("Graph");
  await expect.poll(() => page.locator(".kb-graph line").count()).toBe(1);

  await go("Upkeep");
  await page.getByRole("switch", { name: "Weekly review" }).click();
  await page.getByRole("switch", { name: "Weekly review", checked: true }).waitFor();
  expect(await kalo.file("../agent/schedules.json")).toContain("notes-weekly");
  expect(await file("AGENTS.md")).toContain("domain");
});
