// Makes content/recordings through the page. Each is kept as it falls: nothing here picks or retries.

import { writeFile } from "node:fs/promises";

import { expect, type Page, test } from "@playwright/test";

import { button, open, option } from "./lab.js";
import { connect, LOCAL_MODEL, runLive, save, settle, start } from "./live.js";

async function prepare(page: Page, link: string): Promise<void> {
  await open(page, link);
  await connect(page, { provider: "llama-server", url: LOCAL_MODEL });
}

async function keep(page: Page, file: string): Promise<void> {
  await expect(page.getByRole("alert")).toHaveCount(0);
  const name = await page.locator(`option[value="${file}"]`).innerText();
  await writeFile(`content/recordings/${file}`, JSON.stringify({ ...JSON.parse(await save(page)), name }) + "\n");
}

// Left free, this model ends a run at its first step. The first two need several, so they forbid that.
for (const [file, link] of [
  ["stable.json", "mask=specified&prefix=browser_"],
  ["clock.json", "mask=specified&prefix=browser_&clock=second"],
  ["auto.json", "mask=auto"],
  ["required.json", "mask=required"],
  ["specified.json", "mask=specified"],
] as const) {
  test(file, async ({ page }) => {
    await prepare(page, `scenario=intro&${link}`);
    await runLive(page, "Real model…", { "Step cap": "6" });
    await keep(page, file);
  });
}

test("probe.json", async ({ page }) => {
  // The mock's third step has just failed, and trying it again cannot help.
  await prepare(page, "scenario=build&mask=required&seed=2&step=4");
  await button(page, "Ask a real model here…").click();
  await option(page, "Send", "probe 4").check();
  await start(page, { "Samples of each": "10" });
  await settle(page);
  await keep(page, "probe.json");
});
