import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "./harness";
import { modelKey } from "./model";

test("the set-up screen leads, past a wrong key, to a first answer", async () => {
  const { page, model, button, send, sees } = await openApp({ withModel: false });
  await page.getByRole("combobox", { name: "Provider" }).selectOption("Another address…");
  await page.getByLabel("Short name").fill("mine");
  await page.getByLabel("Base URL").fill(model.url);
  await page.getByLabel("API key").fill("not-the-key");
  await button("List models").click();
  expect(await page.getByRole("alert").innerText()).toContain("key");

  await page.getByLabel("API key").fill(modelKey);
  await button("List models").click();
  await page.getByLabel("Add a model").selectOption("small");
  await button("Test").click();
  (await model.asked()).say("Ready").end();
  await page.getByText("The model said: Ready").waitFor();
  await button("Start chatting").click();

  await send("Hello");
  (await model.asked()).say("Hello to you.").end();
  await sees("Hello to you.");
});

test("a provider is edited without showing its key, made the default, and deleted", async () => {
  const { page, button, openSettings } = await openApp();
  await openSettings("Providers");
  await button("Edit local").click();
  expect(await page.content()).not.toContain(modelKey);
  await page.getByLabel("Models").fill("small，huge");
  await button("Save").click();
  const choice = page.getByLabel("Default model");
  await choice.selectOption("local/huge");
  await expect.poll(() => choice.inputValue()).toBe("local/huge");

  await button("Delete local").click();
  await button("Delete").click();
  await page.getByText("No providers yet.").waitFor();
});

test("a broken file is named in a banner until it is mended", async () => {
  const { page, kalo, button } = await openApp();
  const file = join(kalo.home, "agent/models.json");
  await writeFile(file, '{"providers": ');
  await page.reload();
  const banner = page.getByRole("alert").filter({ hasText: "models.json" });
  await banner.waitFor();
  await writeFile(file, '{"providers": {}}');
  await button("Check again").click();
  await banner.waitFor({ state: "detached" });
});

test("language and theme follow the browser until they are switched, and then stay", async () => {
  const { page, button } = await openApp({ locale: "zh-CN", colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await page.getByRole("link", { name: "新对话" }).waitFor();
  expect(await background()).not.toBe("rgb(255, 255, 255)");
  await button("English").click();
  await button("Theme: system").click();
  await page.reload();
  await page.getByRole("link", { name: "New chat" }).waitFor();
  expect(await background()).toBe("rgb(255, 255, 255)");
});
