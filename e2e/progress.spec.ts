import { readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";

import { button, link, option } from "./lab.js";
import { settled, solveTheBill, visit } from "./workshop.js";

const KEY = "context-lab-progress";
const VERSION_1 = "crates/lesson/tests/progress-1.json";

test("progress survives a reload and a second tab, and can be exported, reset and imported", async ({ page, context }) => {
  const other = await context.newPage();
  await visit(other, "lesson=capstone&page=rescue");
  await solveTheBill(page);
  await option(other, "Tool list", "fixed").check();
  await visit(page, "lesson=capstone&page=rescue");
  await expect(option(page, "Tool list", "fixed")).toBeChecked();
  await other.close();

  await link(page, "Lessons").click();
  await page.reload();
  const first = page.locator(".lessons li").first();
  await expect(first).toContainText("1 of 2 exercises solved");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export").click()]);
  page.once("dialog", (dialog) => void dialog.accept());
  await button(page, "Reset").click();
  await expect(first).toContainText("Start");

  await page.getByLabel("Import").setInputFiles("README.md");
  await expect(page.getByRole("alert")).toContainText("README.md was not imported");
  await page.getByLabel("Import").setInputFiles(await download.path());
  await expect(first).toContainText("1 of 2 exercises solved");
});

test("progress that the first release stored opens whole, and stays so", async ({ page }) => {
  await visit(page, "screen=lessons");
  await page.evaluate(([key, text]) => localStorage.setItem(key, text), [KEY, readFileSync(VERSION_1, "utf8")] as const);
  await page.reload();
  await expect(page.locator(".lessons li").last()).toContainText("Mine");
  await visit(page, "lesson=loop&page=bill");
  await expect(page.locator(".outcome")).toContainText("You solved this");
  await visit(page, "lesson=ruts");
  await expect.poll(() => page.evaluate((key) => localStorage.getItem(key), KEY)).toMatch(/"ruts".*"since-removed"/);
});

for (const [name, stored, said] of [
  ["corrupt", '{"format":"context-lab-progress","vers', "damaged"],
  ["newer", '{"format":"context-lab-progress","version":99,"progress":7}', "newer release"],
] as const) {
  test(`${name} storage does not stop the page, and is not thrown away`, async ({ page }) => {
    await page.addInitScript(([key, text]) => localStorage.setItem(key, text), [KEY, stored] as const);
    await solveTheBill(page);
    await expect(page.locator(".banner:visible")).toContainText(said);
    expect(await page.evaluate(() => Object.values<string>(localStorage))).toContain(stored);
  });
}

test("blocked storage does not stop the page", async ({ page }) => {
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  });
  await solveTheBill(page);
  await link(page, "Lessons").click();
  await settled(page);
  await expect(page.locator(".banner:visible")).toContainText("blocked");
  await expect(page.locator(".lessons li").first()).toContainText("1 of 2 exercises solved");
});
