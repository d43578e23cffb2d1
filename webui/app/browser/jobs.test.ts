import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openApp } from "./harness";

test("a job shows live output and metrics, outlives the server, and is killed and deleted", async () => {
  const { page, kalo, button } = await openApp();
  await page.getByRole("link", { name: "Jobs" }).click();
  await page.getByText("No jobs yet").waitFor();

  await button("New job").click();
  await page
    .getByLabel(/^Command/)
    .fill("echo '<b>loss: 0.9'; until [ -e go ]; do sleep 0.05; done; echo 'loss: 0.25'; sleep 600");
  await page.getByText("Gate, health probe and metrics").click();
  await page.getByLabel(/^Metrics/).fill("loss=(");
  await button("Start").click();
  expect(await page.getByRole("alert").innerText()).toContain("RE2");
  await page.getByLabel(/^Metrics/).fill(String.raw`loss=loss: (\S+)`);
  await button("Start").click();

  const output = page.getByRole("region", { name: "Output" });
  await output.getByText("<b>loss: 0.9").waitFor();
  await kalo.kill();
  await kalo.serve();
  await writeFile(join(kalo.home, "workspace/go"), "");
  await output.getByText("loss: 0.25").waitFor();
  await page.getByRole("region", { name: "Metrics" }).getByText("0.25").waitFor();

  await button("Kill").click();
  await page.getByRole("dialog").getByRole("button", { name: "Kill" }).click();
  await page.getByText("killed", { exact: true }).waitFor();
  await button("Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page.getByText("No jobs yet").waitFor();
});

test("a long log is read page by page, beside a broken record", async () => {
  const { page, kalo, button } = await openApp();
  const jobs = join(kalo.home, "agent/jobs");
  await mkdir(jobs, { recursive: true });
  const record = { id: "bash-1", cmd: "make", status: "failed", exitCode: 2, startedAt: 1, reported: true };
  await writeFile(join(jobs, "bash-1.json"), JSON.stringify(record));
  await writeFile(join(jobs, "bash-1.log"), `第一行\n${"编译中\n".repeat(9000)}最后一行\n`);
  await writeFile(join(jobs, "bash-2.json"), "{");

  await page.getByRole("link", { name: "Jobs" }).click();
  await page.getByText("bash-2.json: line 1").first().waitFor();
  await page.getByRole("link", { name: /exit code 2/ }).click();
  await page.getByText("最后一行").waitFor();
  await button("Earlier output").click();
  await page.getByText("第一行").waitFor();
  await button("Later output").click();
  await page.getByText("最后一行").waitFor();
});
