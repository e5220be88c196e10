// Pinning, experiments, and the pictures of the last three principles.

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";

import { expect, type Page, test } from "@playwright/test";

import { button, changeFragment, expectAccessible, figure, open, option } from "./lab.js";

function cli(...parts: string[]): string {
  return execFileSync("target/release/contextlab", ["compare", ...parts], { encoding: "utf8" });
}

async function exported(page: Page): Promise<string> {
  const download = page.waitForEvent("download", { timeout: 50_000 });
  await button(page, "Export CSV").click({ timeout: 50_000 });
  return readFile(await (await download).path(), "utf8");
}

test("a pinned run stands beside the next on one scale, with what differs and where they part", async ({ page }) => {
  await open(page);
  await button(page, "Pin to compare").click();
  await changeFragment(page, "at.9.observations=offload");
  await expect(page.locator(".differences li")).toHaveText([/at.9.observations unset → offload/, /They part at step 1\d/]);
  const [pinned = 0, now = 0] = await page
    .locator(".plot svg")
    .evaluateAll((plots) => plots.map((plot) => (plot as SVGSVGElement).getBBox().width));
  expect([pinned, now / pinned < 0.5]).toEqual([800, true]);

  // Totals are still held against the pinned run after a further change.
  await changeFragment(page, "cache=vllm&block=1");
  await expect(figure(page, "Cost")).toContainText("no change");
  await expect(page.locator(".differences")).toContainText("Both send the same requests");
});

test("an experiment gives the CLI's runs", async ({ page }) => {
  await open(page, "recitation=off&seed=7");
  await button(page, "Pin to compare").click();
  await option(page, "todo.md", "append").check();
  await page.getByLabel("Number of runs").selectOption("50");
  await button(page, "Compare pinned and now").click();
  const csv = await exported(page);
  expect(csv).toBe(cli("recitation=off&seed=7", "seed=7", "--seeds=50", "--csv"));
  expect(csv.split("\n")).toHaveLength(102);
  await expect(page.locator(".means tbody tr").last().locator("td").first()).toContainText(/%\s▲.*%–.*%/);
});

test("the page answers during an experiment, and Cancel keeps what was run", async ({ page }) => {
  await open(page);
  await page.getByLabel("Number of runs").selectOption("1000");
  await button(page, "Turn off each principle").click();
  await expect(page.locator(".means tbody tr")).toHaveCount(7);
  await changeFragment(page, "scenario=intro");
  await expect(page.getByLabel("Seeds run")).toBeVisible();
  await button(page, "Cancel").click();
  const [first, again] = [await exported(page), await exported(page)];
  const runs = first.split("\n").length - 2;
  expect([runs % 7, runs > 7 && runs < 7000, again]).toEqual([0, true, first]);
});

test("one click ranks the principles as the CLI does", async ({ page }) => {
  await open(page, "scenario=resumes");
  await page.getByLabel("Number of runs").selectOption("50");
  await button(page, "Turn off each principle").click();
  await exported(page);
  const { arms } = JSON.parse(cli("scenario=resumes", "--principles", "--seeds=50", "--json")) as { arms: { name: string }[] };
  expect(arms[1]?.name).toBe("No variation");
  await expect(page.locator(".means tbody a")).toHaveText(arms.map(({ name }) => name));
  await page.getByRole("link", { name: "No variation" }).click();
  await expect(option(page, "Variation", "off")).toBeChecked();
});

test("an overflow is shown as such, with what filled the context", async ({ page }) => {
  await open(page, "context=12000");
  await expect(page.getByRole("alert")).toContainText("The context overflowed");
  await expect(page.locator(".window")).toHaveText("context window");
  await option(page, "Colour by", "content").check();
  const width = (name: string): Promise<number> =>
    page.locator(`.plot .${name}`).evaluate((path) => (path as SVGPathElement).getBBox().width);
  expect(await width("results")).toBeGreaterThan(5 * (await width("tools")));
  await option(page, "Old results", "to a file").check();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the state machine lights the phase of the selected step", async ({ page }) => {
  await open(page, "scenario=sprawl&mask=specified&temperature=0&step=1");
  for (const group of ["desk_", "orders_", "billing_", "desk_"]) {
    await expect(page.locator(".machine .lit")).toContainText(group);
    await expect(page.locator(".taken code")).toContainText(group);
    await button(page, "Next step").click();
  }
  await page.getByLabel("Plugged-in tools").fill("300");
  await expect(page).toHaveURL(/plugins=300/);
});

for (const [colorScheme, width] of [["dark", 1280], ["light", 390]] as const) {
  test(`comparisons are accessible and do not overflow, ${colorScheme} at ${width} px`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await open(page, "scenario=sprawl&plugins=20");
    await button(page, "Pin to compare").click();
    await changeFragment(page, "scenario=sprawl&plugins=20&mask=specified&context=3500");
    await button(page, "Compare pinned and now").click();
    await exported(page);
    await expectAccessible(page);
  });
}
