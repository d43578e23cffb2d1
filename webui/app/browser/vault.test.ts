import { expect, test } from "vitest";
import { openApp } from "./harness";

const trip = `---
aliases: [Kyoto trip]
tags: [travel]
---
Book ==the **early** train== %%SECRET%% for #travel/japan, not #2026 or \\#this; x == 1 == y. \`%%kept%%\`
%%
HIDDEN

TOO
%%
> [!tip] Go in *April*
> See [[Packing#Shoes & socks]] and [[Packing#^pass|the pass]].
> > [!faq]- Is it crowded?
> > Very.

> [!WARNING]

- [?] Visa<br>by post

![[Packing#Shoes socks]]
![[Packing#^pass]]
![[Packing#^list]]
![[Trip]] ![[map.svg|120]] ![[guide.pdf]]
`;

const packing = `# Clothes
${"Layers.\n\n".repeat(60)}## Shoes & socks
Two pairs, as in [[Kyoto trip]].
## Papers
Take the rail pass. ^pass

- Pen
- Ink

^list
`;

const map = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"><script>throw 1</script><rect width="4" height="1" fill="teal"/></svg>`;

test("an Obsidian note reads as it does there, and its links lead to headings, blocks and tags", async () => {
  const { page, kalo } = await openApp();
  await kalo.write("knowledge/vault/Trip.md", trip);
  await kalo.write("knowledge/vault/Packing.md", packing);
  await kalo.write("knowledge/vault/attachments/map.svg", map);
  await page.goto(`${kalo.url}/#/notes/note=vault%2FTrip.md`);
  const preview = page.getByRole("region", { name: "Preview" });
  const texts = (selector: string) => preview.locator(selector).allInnerTexts();

  await expect
    .poll(() => texts(".embed .markdown"))
    .toEqual(["Shoes & socks\n\nTwo pairs, as in Kyoto trip.", "Take the rail pass.", "Pen\nInk"]);
  expect(await texts("mark")).toEqual(["the early train"]);
  expect(await texts(".callout-title")).toEqual(["Go in April", "Is it crowded?", "Warning"]);
  expect(await texts(".markdown .tag")).toEqual(["#travel/japan"]);
  expect(await preview.innerText()).toMatch(/Also called Kyoto trip[^]*x == 1 == y. %%kept%%/);
  expect(await preview.innerText()).not.toMatch(/SECRET|HIDDEN|TOO|Very|\. \^|<br>/);
  expect(await preview.getByRole("checkbox").isChecked()).toBe(true);
  await expect.poll(async () => (await preview.locator("img").boundingBox())?.width).toBe(120);
  await preview.getByText("Is it crowded?").click();
  await preview.getByText("Very.").waitFor();

  await preview.getByRole("link", { name: "the pass" }).click();
  await page.getByRole("article", { name: "Packing" }).waitFor();
  await expect
    .poll(async () => (await preview.getByText("rail pass").boundingBox())?.y)
    .toBeLessThan(page.viewportSize()!.height);

  await page.goBack();
  await preview.getByRole("link", { name: "#travel", exact: true }).click();
  await expect.poll(() => page.locator(".kb-list a strong").allInnerTexts()).toEqual(["Trip"]);
});
