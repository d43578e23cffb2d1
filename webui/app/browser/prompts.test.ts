import { expect, test } from "vitest";
import { openApp } from "./harness";

test("a prompt is written, edited, used by the command that it shows, and deleted", async () => {
  const { page, model, button, send, sees, openSettings } = await openApp();
  await openSettings("Prompts");
  await button("New prompt").click();
  await page.getByLabel("Title").fill("简短 回答");
  await page.getByLabel("Instruction").fill("Answer in ten words.");
  await button("Save").click();
  await button("Edit").click();
  await page.getByLabel("Instruction").fill("Answer in five words.");
  await button("Save").click();
  await page.locator("p", { hasText: "five words" }).waitFor();
  const command = await page.getByText("/prompt use").innerText();

  await page.getByRole("link", { name: "New chat" }).click();
  await send(command);
  await sees("简短 回答");
  await send("Hello");
  expect(JSON.stringify((await model.asked()).request.messages)).toContain("five words");

  await openSettings("Prompts");
  await page.getByRole("main").getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByText("No prompts yet.").waitFor();
});
