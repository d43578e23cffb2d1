import { expect, test } from "vitest";
import { openApp } from "./harness";

test("a reminder is previewed, added and deleted, and a vague one gets a question", async () => {
  const { page, button } = await openApp();
  await page.getByRole("link", { name: "Reminders" }).click();
  const phrase = page.getByLabel("When, and what");
  await phrase.fill("tomorrow at 3 call Alex");
  await button("Add").click();
  expect(await page.getByRole("alert").innerText()).toContain("In the morning or later?");

  await phrase.fill("every Friday 16:00 send the report");
  await page.getByText("every Friday at 16:00").waitFor();
  const submits = (keyCode: number) =>
    phrase.evaluate(
      (input, keyCode) =>
        input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode, bubbles: true, cancelable: true })),
      keyCode,
    );
  expect([await submits(229), await submits(13)]).toEqual([false, true]); // Safari marks an input method's Enter with 229
  await button("Add").click();
  await button("Delete send the report").click();
  await button("Delete").click();
  await page.getByText("No reminders.").waitFor();
});
