import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "./harness";

test("a pasted server says why it fails, connects once edited, and can be switched off and removed", async () => {
  const { page, kalo, button, openSettings } = await openApp();
  await openSettings("MCP servers");
  await button("Add servers").click();
  const json = page.getByLabel("Configuration");
  await json.fill('{"mcpServers": ');
  await button("Add").click();
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await json.press("Escape");
  expect(await json.inputValue()).toBe('{"mcpServers": ');

  const key = "sk-0123456789abcdefghij";
  const args = [join(import.meta.dirname, "testdata/mcp-server.mjs")];
  await json.fill(
    JSON.stringify({ mcpServers: { greeter: { command: process.execPath, args, env: { API_KEY: key } } } }),
  );
  await button("Add").click();
  const card = page.getByRole("region", { name: "greeter" });
  await card.getByText("Next try").waitFor();
  await card.getByText("Its error output").click();
  await card.locator("pre", { hasText: "GREETING is not set" }).waitFor();

  await button("Edit").click();
  const env = page.getByLabel("Environment");
  const masked = await env.inputValue();
  expect(masked).not.toContain(key);
  await env.fill(`${masked}\nGREETING=hello`);
  await button("Save").click();
  await card.getByText("1 tool").click();
  await card.getByText("Says hello").waitFor();
  expect(await kalo.file("../agent/mcp.json")).toContain(key);

  const restarted = page.waitForResponse((response) => response.request().postData()?.includes("mcp.restart") ?? false);
  await button("Restart").click();
  expect(await (await restarted).json()).toHaveProperty("result");
  await card.getByText("Connected").waitFor();
  await card.getByRole("switch").click();
  await card.getByText("Off", { exact: true }).waitFor();
  await button("Remove").click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await page.getByText("No servers yet").waitFor();
});
