// Drives the dialog for real models, and reads what a live run shows.

import { readFile } from "node:fs/promises";

import { expect, type Locator, type Page } from "@playwright/test";

import { button } from "./lab.js";

/** Where playwright.config.ts starts llama-server. */
export const LOCAL_MODEL = "http://127.0.0.1:4720";

export interface Endpoint {
  provider: string;
  url: string;
  key?: string;
  /** Without one, the first that the endpoint lists. */
  model?: string;
}

export interface Row {
  step: number;
  action: string;
  prompt: string;
  predicted: string;
  reported: string;
  match: string;
  prefill: string;
  mask: string;
}

export function box(page: Page, label: string): Locator {
  return page.getByRole("dialog").getByLabel(label, { exact: true });
}

/** Fills in the dialog and closes it. Nothing is sent but the request for a list of models. */
export async function connect(page: Page, { provider, url, key, model }: Endpoint): Promise<void> {
  await button(page, "Real model…").click();
  await box(page, "Provider").selectOption(provider);
  await box(page, "Base URL").fill(url);
  await box(page, "API key").fill(key ?? "");
  await box(page, "Model").fill(model ?? "");
  if (!model) {
    await button(page, "List models").click();
    await expect(box(page, "Model")).not.toHaveValue("");
  }
  await button(page, "Close").click();
}

/** Opens the dialog with a button, fills in these boxes, and presses Start. */
export async function begin(page: Page, opener: string, boxes: Record<string, string> = {}): Promise<void> {
  await button(page, opener).click();
  await start(page, boxes);
}

export async function start(page: Page, boxes: Record<string, string> = {}): Promise<void> {
  for (const [label, value] of Object.entries(boxes)) {
    if (!(await box(page, label).isVisible())) await page.getByText("Rules, abilities and prices").last().click();
    await box(page, label).fill(value);
    await box(page, label).blur();
  }
  await button(page, "Start").click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Waits until the job is over, and the page has caught up with it. */
export async function settle(page: Page): Promise<void> {
  await expect(button(page, "Stop")).toBeHidden({ timeout: 600_000 });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const steps = await page.getByLabel("Run", { exact: true }).locator(":checked").getAttribute("data-steps");
  if (steps) await expect(page.locator(".transport")).toContainText(new RegExp(`of ${steps}$`));
}

export async function runLive(page: Page, opener: string, boxes: Record<string, string> = {}): Promise<Row[]> {
  await begin(page, opener, boxes);
  await settle(page);
  return rows(page);
}

export async function rows(page: Page): Promise<Row[]> {
  const cells = await page
    .locator(".all-steps tbody tr")
    .evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
  return cells.map(([step, action = "", prompt = "", predicted = "", reported = "", match = "", prefill = "", mask = ""]) => ({
    step: Number(step), action, prompt, predicted, reported, match, prefill, mask,
  }));
}

export async function save(page: Page): Promise<string> {
  const download = page.waitForEvent("download");
  await button(page, "Save").click();
  return readFile(await (await download).path(), "utf8");
}

export async function pickFile(page: Page, label: string, content: string | Buffer, name = "run.json"): Promise<void> {
  const file = { name, mimeType: "application/json", buffer: Buffer.from(content) };
  await page.getByLabel(label, { exact: true }).setInputFiles(file);
}

export function number(text: string): number {
  return Number(text.replaceAll(",", ""));
}
