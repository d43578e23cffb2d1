import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "./harness";

test("a watch is previewed, saved, run by hand and by webhook, paused and deleted", async () => {
  const { page, button } = await openApp();
  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByText("No schedules yet").waitFor();
  await button("Add schedule").click();
  await page.getByLabel("Name").fill("Disk");
  await page.getByLabel("When").fill("0 0 30 2 *");
  await page.getByRole("alert").getByText("never fires").waitFor();
  await page.getByLabel("When").fill("30 8 29 2 *");
  await page.getByLabel("Time zone").fill("Asia/Shanghai");
  await page.getByRole("list", { name: "Next firings" }).getByText("08:30").first().waitFor();
  await page.getByLabel("Script", { exact: true }).fill(`echo "<b>full</b> $(cat)"`);
  await button("Save").click();

  const card = page.getByRole("region", { name: "Disk" });
  await card.getByText(/Asia\/Shanghai · Next: .*29 Feb.*08:30/).waitFor();
  await button("Run now").click();
  await card.getByText("<b>full</b>").waitFor();

  await card.getByText("Webhook", { exact: true }).click();
  await button("Turn on").click();
  const [, url, secret] = /curl (\S+) .*Bearer (\w+)/.exec(await card.getByText(/^curl /).innerText())!;
  expect((await fetch(`${url}?secret=${secret}`, { method: "POST", body: "again" })).status).toBe(202);
  await card.getByText("<b>full</b> again").waitFor();
  await card.getByText("History").click();
  await card.getByText("By hand").waitFor();

  await card.getByRole("switch").click();
  await card.getByText("Paused").waitFor();
  await button("Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByText("No schedules yet").waitFor();
});

test("edits by hand show at once, and are not saved over", async () => {
  const { page, kalo, button } = await openApp();
  const file = join(kalo.home, "agent/schedules.json");
  const write = (name: string) =>
    writeFile(
      file,
      JSON.stringify({ tasks: [{ id: "a", name, kind: "agent", schedule: "@manual", prompt: "Look." }] }),
    );
  await page.getByRole("link", { name: "Schedules" }).click();
  await write("Review");
  await button("Edit").click();
  await write("Renamed");
  await button("Save").click();
  await page.getByText("has changed since you opened it").waitFor();
  await button("Cancel").click();
  await page.getByRole("heading", { name: "Renamed" }).waitFor();

  await writeFile(file, "{\n,");
  await page.getByText("schedules.json: line 2").first().waitFor();
  await page.getByRole("switch").click();
  await page.getByText("nothing was saved").waitFor();
  expect(await readFile(file, "utf8")).toBe("{\n,");
});
