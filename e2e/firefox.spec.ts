// The main flows in Firefox. Playwright drives only its own build of it, so these tests use Puppeteer.

import { mkdirSync, writeFileSync } from "node:fs";

import { expect, test as base } from "@playwright/test";
import { type ElementHandle, launch, type Page } from "puppeteer-core";

import { FINISH, SEARCH } from "./hosted.js";
import { cliSteps } from "./lab.js";
import { exportedRun } from "./logs.js";
import { KEY, standIn } from "./stand-ins/index.js";

const test = base.extend<{ fox: Page }>({
  fox: async ({ baseURL, viewport }, use) => {
    const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX, defaultViewport: viewport });
    const [page, errors] = [await browser.newPage(), [] as unknown[]];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(`${baseURL}index.html`);
    await use(page);
    await browser.close();
    expect(errors).toEqual([]);
  },
});

function shows(page: Page, selector: string, text: string): Promise<void> {
  const read = (): Promise<string> => page.$$eval(selector, (all) => all.map((it) => it.textContent).join("\n"));
  return expect.poll(read, { timeout: 30_000 }).toContain(text);
}

function click(page: Page, tag: string, text: string): Promise<void> {
  return page.locator(`::-p-xpath(//${tag}[normalize-space()="${text}"])`).click();
}

function tokensIn(link: string): string {
  return `${cliSteps(link).reduce((sum, step) => sum + step.prompt_tokens, 0).toLocaleString("en-US")} tokens in`;
}

test("in Firefox, a control, an edit and an experiment give the CLI's figures", async ({ fox }) => {
  await shows(fox, ".figure", tokensIn(""));
  await click(fox, "button", "Pin to compare");
  await click(fox, "label", "second");
  await shows(fox, ".figure", tokensIn("clock=second"));
  await shows(fox, ".tokens .miss", "first miss");
  await fox.select(".step select", "0");
  await fox.locator("#editor").fill("渡轮 <b>");
  await expect.poll(() => fox.evaluate(() => decodeURIComponent(location.hash))).toContain("渡轮+<b>");
  await shows(fox, ".figure", tokensIn(await fox.evaluate(() => location.hash)));
  await click(fox, "button", "Compare pinned and now");
  await shows(fox, ".experiment", "Means of 200 runs");
  expect(await fox.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
});

test("in Firefox, an exercise is checked and remembered, and the site is stored for offline use", async ({ fox, baseURL }) => {
  await fox.goto(`${baseURL}index.html#lesson=loop&page=bill`);
  await fox.locator("#answer").fill("0.29");
  await click(fox, "button", "Check");
  await shows(fox, ".outcome", "Solved.");
  await fox.waitForSelector("html[data-offline]");
  await fox.reload();
  await shows(fox, ".outcome", "You solved this.");
});

test("in Firefox, a log is diagnosed and its fix is tried", async ({ fox }, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  writeFileSync(info.outputPath("log.jsonl"), exportedRun("cache=anthropic&clock=second"));
  await click(fox, "a", "Your log");
  await ((await fox.waitForSelector(".drop input")) as ElementHandle<HTMLInputElement>).uploadFile(info.outputPath("log.jsonl"));
  await shows(fox, ".finding", "a value changed");
  await click(fox, "button", "Try: freeze the value");
  await shows(fox, ".trial", "Saves $");
});

test("in Firefox, a real model's replies are streamed into a run", async ({ fox }) => {
  const server = await standIn("anthropic");
  server.script.push({ calls: [SEARCH] }, { calls: [FINISH] });
  await click(fox, "button", "Real model…");
  await (await fox.waitForSelector("#provider"))?.select("anthropic");
  for (const [id, value] of Object.entries({ url: `${server.url}/v1`, key: KEY, model: "claude-haiku-5-5" })) await fox.locator(`#${id}`).fill(value);
  await shows(fox, ".estimate", "About");
  await click(fox, "button", "Start");
  await shows(fox, ".all-steps tbody tr:nth-child(2)", "finish");
  await server.close();
});
