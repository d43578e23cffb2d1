import { truncate } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "./harness";

test("the pickers choose the model and whether it has tools, before and during a chat", async () => {
  const { page, model, send, sees } = await openApp();
  const choose = async (label: string, value: string) => {
    const picker = page.getByLabel(label, { exact: true });
    await picker.selectOption(value);
    await expect.poll(() => picker.inputValue()).toBe(value);
  };
  await choose("Model", "local/large");
  await choose("Agent or ask", "ask");
  await send("First");
  const first = await model.asked();
  expect([first.request.model, first.tools]).toEqual(["large", []]);
  first.say("One.").end();
  await sees("1 call");

  await choose("Model", "local/small");
  await choose("Agent or ask", "agent");
  await send("Second");
  const second = await model.asked();
  expect(second.request.model).toBe("small");
  expect(second.tools).toContain("bash");
});

test("bypass is announced and asks nothing, and plan mode shows a call as denied", async () => {
  const { page, kalo, model, send, sees, times } = await openApp();
  const note = page.getByText("Bypass is on");
  await page.getByLabel("Permissions").selectOption("bypass");
  await note.waitFor();
  await send("Write two files");
  (await model.asked()).use("write_file", { path: "a.txt", content: "a" });
  const next = await model.asked();
  expect(await kalo.file("a.txt")).toBe("a");
  await note.waitFor();

  await page.getByLabel("Permissions").selectOption("plan");
  await note.waitFor({ state: "detached" });
  next.use("write_file", { path: "b.txt", content: "b" });
  await sees("denied");
  expect([await times("failed"), await kalo.file("b.txt")]).toEqual([0, undefined]);
});

test("a tool allowed for the session is not asked about again", async () => {
  const { kalo, model, send, button } = await openApp();
  await send("Write two files");
  (await model.asked()).use("write_file", { path: "a.txt", content: "a" });
  await button("Allow for session").click();
  (await model.asked()).use("write_file", { path: "b.txt", content: "b" });
  await model.asked();
  expect(await kalo.file("b.txt")).toBe("b");
});

test("a change that undo cannot take back is marked", async () => {
  const { kalo, model, send, sees, button } = await openApp();
  await kalo.write("workspace/film.bin", "");
  await truncate(join(kalo.home, "workspace/film.bin"), 65 * 2 ** 20);
  await send("Make room");
  (await model.asked()).use("bash", { command: "rm film.bin" });
  await button("Allow").click();
  (await model.asked()).say("Gone.").end();
  await sees("cannot be undone");
  expect(await button("Undo").count()).toBe(0);
});

test("a busy provider is shown with its reason and the time of the next try", async () => {
  const { model, send, conversation, button } = await openApp();
  await send("Hello");
  (await model.asked()).refuse("Too many requests today", 300);
  const notice = conversation.getByRole("status").filter({ hasText: "Too many requests today" });
  expect(await notice.innerText()).toMatch(/^Retry \d · in \d+ s/);
  await button("Stop").click();
  await notice.waitFor({ state: "detached" });
});

test("a goal stays in sight until the judge agrees", async () => {
  const { page, model, send, sees } = await openApp();
  await send("/goal The kettle is on");
  const line = page.getByTitle("The kettle is on", { exact: true }).filter({ hasText: "Goal" });
  (await model.asked()).say("It is on.").end();
  const judge = await model.asked();
  await line.waitFor();
  judge.say('{"ok": true, "reason": "It boils."}').end();
  await sees("Judge");
  await line.waitFor({ state: "detached" });
});

test("a message that another client queues appears at once", async () => {
  const { page, kalo, model, send, sees } = await openApp();
  await send("First");
  (await model.asked()).say("Working on it.");
  await sees("Working on it.");
  await kalo.send(page.url().split("/").at(-1)!, "From the terminal");
  await sees("From the terminal");
});

test("commands and prefixes are offered in Chinese, from a Chinese keyboard", async () => {
  const { page, model, composer } = await openApp({ locale: "zh-CN" });
  await composer.fill("／un");
  expect(await page.getByRole("option", { name: "/undo" }).innerText()).toContain("还原");
  await composer.fill("＠ai");
  await composer.press("Enter");
  expect(await composer.inputValue()).toBe("@ai ");
  await composer.pressSequentially("你好");
  await composer.press("Enter");
  expect((await model.asked()).tools).toEqual([]);
});
