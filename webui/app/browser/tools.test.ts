import { expect, test } from "vitest";
import { openApp } from "./harness";

test("a tool is approved as it was shown, and the model is offered only what is switched on", async () => {
  const { page, kalo, model, button, send, openSettings } = await openApp();
  const writeTool = (last: string) => {
    const code = `#!/bin/sh\n${"true\n".repeat(200)}${last}\n`;
    const tool = { name: "shout", description: "Shout.", parameters: { type: "object" }, code };
    return kalo.write("agent/tools/shout.json", JSON.stringify(tool));
  };
  await writeTool("echo first");
  await openSettings("Tools");
  const quarantine = page.getByRole("region", { name: "In quarantine" });
  await quarantine.getByText("echo first").waitFor();
  await writeTool("echo swapped");
  await button("Approve").click();
  await quarantine.getByRole("alert").waitFor();
  await quarantine.getByText("echo swapped").waitFor();
  await button("Approve").click();
  await page.getByRole("region", { name: "Made by" }).getByRole("switch", { name: "shout" }).waitFor();

  await page.getByRole("switch", { name: "bash" }).click();
  await page.getByRole("switch", { name: "bash", checked: false }).waitFor();
  await page.getByRole("link", { name: "New chat" }).click();
  await send("Hello");
  const { tools } = await model.asked();
  expect(tools).toContain("shout");
  expect(tools).not.toContain("bash");
});
