import { expect, test } from "vitest";
import { openApp } from "./harness";

test("a write waits for approval, the answer streams, and Undo takes the write back", async () => {
  const { send, model, page, kalo, button, sees } = await openApp();
  await send("Write a list");
  (await model.asked()).use("write_file", { path: "list.txt", content: "tea\nrice\n" });
  await page.getByRole("form", { name: "Approval" }).getByText("rice").waitFor();
  expect(await kalo.file("list.txt")).toBeUndefined();

  await button("Allow").click();
  const answer = (await model.asked()).say("The list ");
  await sees("The list");
  answer.say("is written.").end();
  await sees("The list is written.");
  await sees("1 file changed");
  await sees("2 calls · 2.4k in, 80 out · 75% cached");
  expect(await kalo.file("list.txt")).toBe("tea\nrice\n");

  await button("Undo").click();
  await expect.poll(() => kalo.file("list.txt")).toBeUndefined();
});

test("Allow covers one call, a double click does not answer the next, and hidden controls are spelled out", async () => {
  const { send, model, page, kalo, button } = await openApp();
  await send("Write two files");
  (await model.asked()).use("write_file", { path: "a.txt", content: "a" });
  await button("Allow").click();
  (await model.asked()).use("write_file", { path: "b.txt", content: "b\u202ec" });
  await page.getByRole("form", { name: "Approval" }).getByText("b\\u{202e}c").waitFor();
  await button("Allow").evaluate((allow) => allow.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 2 })));
  await button("Deny").click();
  await model.asked();
  expect([await kalo.file("a.txt"), await kalo.file("b.txt")]).toEqual(["a", undefined]);
});

test("the reason for a denial reaches the model", async () => {
  const { send, model, page, button } = await openApp();
  await send("Tidy up");
  (await model.asked()).use("bash", { command: "rm notes.txt" });
  await page.getByText("Deletes", { exact: true }).waitFor();
  expect(await button("Allow for session").count()).toBe(0);
  await page.getByLabel("Reason for denying").fill("I still need it");
  await button("Deny").click();
  expect((await model.asked()).request.messages.at(-1)?.content).toContain("I still need it");
});

test("Enter that picks an input method's text sends nothing, and the next one sends", async () => {
  const { composer, model } = await openApp();
  await composer.fill("你好");
  await composer.dispatchEvent("keydown", { key: "Enter", isComposing: true }); // Chrome
  await composer.dispatchEvent("keydown", { key: "Enter", keyCode: 229 }); // Safari
  expect(await composer.inputValue()).toBe("你好");
  await composer.press("Enter");
  expect((await model.asked()).request.messages.at(-1)?.content).toContain("你好");
});

test("hostile markdown runs nothing and loads nothing", async () => {
  const { send, model, page, conversation, sees, idle } = await openApp();
  await send("Summarise that page");
  const hostile = [
    "<script>document.body.dataset.ran = 1</script>",
    '<img src=x onerror="document.body.dataset.ran = 1">',
    `<iframe src="${model.url}/frame"></iframe>`,
    `![secret](${model.url}/leak.png)`,
    "[click](javascript:document.body.dataset.ran=1)",
  ];
  (await model.asked()).say(hostile.join("\n\n")).end();
  await sees("<script>");
  await idle();
  await conversation.getByText("click", { exact: true }).click();
  expect(await conversation.locator("script, img, iframe, a:not([href^=http])").count()).toBe(0);
  expect(await page.locator("body").getAttribute("data-ran")).toBeNull();
});

test("a stream is followed from the end, and leaves alone a reader who has scrolled up", async () => {
  const { send, model, conversation, sees, button } = await openApp();
  const top = () => conversation.evaluate((element) => element.scrollTop);
  await send("Tell a long story");
  const answer = (await model.asked()).say("Once more.\n\n".repeat(80));
  await expect.poll(top).toBeGreaterThan(1000);
  await conversation.evaluate((element) => element.scrollTo(0, 100));
  await button("Go to the latest message").waitFor();
  answer.say(`${"And again.\n\n".repeat(40)}The end.`).end();
  await sees("1 call");
  expect(await top()).toBe(100);
});

test("a message sent during a turn is queued, and a steering one goes ahead of it", async () => {
  const { send, model, page, composer, button, sees } = await openApp();
  await send("First");
  const first = (await model.asked()).say("Working on it.");
  await sees("Working on it.");
  await send("Second");
  await sees("Queued");
  await composer.fill("In French, please");
  await button("Steer").click();
  await sees("In French, please");
  await page.getByText("Waiting to be sent").waitFor({ state: "detached" });
  first.end();
  const steered = await model.asked();
  expect(steered.request.messages.at(-1)?.content).toContain("In French, please");
  steered.say("Voilà.").end();
  expect((await model.asked()).request.messages.at(-1)?.content).toContain("Second");
});

test("an edited message replaces the old one and its answer, which a fork keeps", async () => {
  const { send, model, page, button, sees, times, idle } = await openApp();
  await send("Name a fruit");
  (await model.asked()).say("Mango.").end();
  await sees("1 call");
  await idle();
  const original = page.url();
  await button("Fork from here").last().click();
  await page.waitForURL((url) => url.href !== original);

  await button("Edit and retry").click();
  await page.getByRole("textbox", { name: "Edit and retry" }).fill("Name a tree");
  await button("Retry").click();
  (await model.asked()).say("Birch.").end();
  await sees("Birch.");
  await expect.poll(() => times("Mango.")).toBe(0);
  await page.goto(original);
  await sees("Mango.");
});

test("an attached file reaches the model", async () => {
  const { send, model, page, button, sees } = await openApp();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "菜单.txt", mimeType: "text/plain", buffer: Buffer.from("饺子") });
  await button("Remove 菜单.txt").waitFor();
  await send("Read this");
  expect(JSON.stringify((await model.asked()).request.messages)).toContain("饺子");
  await sees("菜单.txt");
});

test("a slash command is completed, and /new goes to the new chat", async () => {
  const { send, model, page, composer, sees } = await openApp();
  await send("Hello");
  (await model.asked()).say("Hi.").end();
  await sees("1 call");
  const first = page.url();
  await composer.fill("/ne");
  await page.getByRole("option", { name: "/new" }).waitFor();
  await composer.press("Tab");
  expect(await composer.inputValue()).toBe("/new ");
  await composer.press("Enter");
  await page.waitForURL((url) => url.href !== first);
});

test("a chat can be renamed and deleted", async () => {
  const { send, model, kalo, page, button, sees } = await openApp();
  await send("Plan a trip");
  (await model.asked()).say("Where to?").end();
  await sees("1 call");
  await page.getByRole("link", { name: "Plan a trip" }).hover();
  await button("Options").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByLabel("Title").fill("Lisbon");
  await button("Save").click();
  await page.getByRole("heading", { name: "Lisbon" }).waitFor();
  await page.getByRole("link", { name: "Lisbon" }).hover();
  await button("Options").click();
  await page.keyboard.press("ArrowUp"); // round to the last item
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect.poll(() => page.getByRole("link", { name: "Lisbon" }).count()).toBe(0);
  expect((await kalo.call("session.list", {})).sessions).toEqual([]);
});

test("a message refused for its workspace can be taken back and sent again", async () => {
  const { send, model, kalo, page, composer, button } = await openApp();
  await page.getByLabel("Workspace").fill(`${kalo.home}/missing`);
  await send("A long and careful request");
  expect(await page.getByRole("alert").innerText()).toContain("missing");
  await button("Edit").click();
  await page.getByLabel("Workspace").fill("");
  await composer.press("Enter");
  expect((await model.asked()).request.messages.at(-1)?.content).toContain("A long and careful request");
});
