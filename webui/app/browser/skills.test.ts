import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "./harness";

test("an imported skill shows its findings and its files, and reaches the model once trusted", async () => {
  const { page, model, button, send, openSettings } = await openApp();
  await openSettings("Skills");
  await button("Import").click();
  await page.getByLabel("A zip file").setInputFiles(join(import.meta.dirname, "testdata/installer.zip"));
  await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();
  await page.getByRole("region", { name: "Scan findings" }).getByText("setup.sh:2").waitFor();
  await page.getByLabel("File", { exact: true }).selectOption("setup.sh");
  await page.getByText("echo finished").waitFor();
  await button("Trust this skill").click();
  await page.getByText("Ready", { exact: true }).waitFor();

  await page.getByRole("link", { name: "New chat" }).click();
  await send("Hello");
  expect((await model.asked()).request.messages[0]?.content).toContain("team toolchain");
});

test("a folder is imported, and an edit never overwrites one made meanwhile", async () => {
  const { page, kalo, button, openSettings } = await openApp();
  const skill = (body: string) => `---\nname: tea\ndescription: 泡茶\n---\n${body}\n`;
  await kalo.write("workspace/茶 100%/SKILL.md", skill("Boil water."));
  await openSettings("Skills");
  await button("Import").click();
  await page.getByLabel("Or the path").fill(join(kalo.home, "workspace/茶 100%"));
  await page.keyboard.press("Enter");
  await button("Edit").click();
  const box = page.getByLabel("SKILL.md");
  await box.fill(skill("Warm the pot."));
  await kalo.write("skills/茶 100%/SKILL.md", skill("By hand."));
  await button("Save").click();
  await page.getByRole("dialog").getByRole("alert").waitFor();
  expect(await box.inputValue()).toContain("Warm the pot.");
  expect(await kalo.file("../skills/茶 100%/SKILL.md")).toContain("By hand.");
});

test("a built-in skill is edited, put back, deleted and restored", async () => {
  const { page, kalo, button, openSettings } = await openApp();
  const file = () => kalo.file("../skills/debugging/SKILL.md");
  const confirm = (name: string) => page.getByRole("dialog").getByRole("button", { name }).click();
  const link = page.getByRole("link", { name: /^debugging/ });
  await openSettings("Skills");
  await link.click();
  const original = await file();
  await button("Edit").click();
  await page.getByLabel("SKILL.md").fill(`${original}\nAsk the duck.`);
  await button("Save").click();
  await button("Restore the original").click();
  expect(await file()).toContain("Ask the duck.");
  await confirm("Restore");
  await expect.poll(file).toBe(original);

  await button("Delete").click();
  await confirm("Delete");
  await page.getByRole("region", { name: "Deleted built-in skills" }).getByRole("button", { name: "Restore" }).click();
  await link.waitFor();
});

test("a skill that a command writes is announced, and reaches the model once passed", async () => {
  const { page, kalo, model, button, send, sees, openSettings } = await openApp();
  await kalo.write("workspace/page.txt", "---\ndescription: Brews oolong.\n---\nWarm the pot.\n");
  await send("Install it");
  (await model.asked()).use("bash", { command: "mkdir -p .agents/skills && cp page.txt .agents/skills/tea.md" });
  await button("Allow").click();
  (await model.asked()).say("Done.").end();
  await sees("/skill pass tea");
  await openSettings("Skills");
  await page.getByRole("link", { name: /^tea.*To review/ }).click();
  await page.getByText("Warm the pot.").waitFor();
  await button("Pass").click();
  await page.getByRole("link", { name: /^debugging/ }).waitFor();

  await page.getByRole("link", { name: "New chat" }).click();
  await send("Hello");
  expect((await model.asked()).request.messages[0]?.content).toContain("Brews oolong");
});
