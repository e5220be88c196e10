// What the tests of lessons share.

import { expect, type Page } from "@playwright/test";

import { button } from "./lab.js";

/** Every figure has come from the engine. */
export async function settled(page: Page): Promise<void> {
  await expect(page.locator(".reading, .chapter, .lessons .card").first()).toBeVisible();
  await expect(page.locator(".pending, .loading:visible")).toHaveCount(0, { timeout: 50_000 });
}

export async function visit(page: Page, fragment: string): Promise<void> {
  await page.goto(`index.html#${fragment}`);
  await settled(page);
}

export async function check(page: Page, verdict: "Solved." | "Not yet."): Promise<void> {
  await button(page, "Check").click();
  await expect(page.locator(".outcome > strong")).toHaveText(verdict, { timeout: 20_000 });
}

export async function solveTheBill(page: Page): Promise<void> {
  await visit(page, "lesson=loop&page=bill");
  await page.getByLabel("Cost, in dollars").fill("0.29");
  await check(page, "Solved.");
}
