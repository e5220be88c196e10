import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import { expect, type Page, test } from "@playwright/test";

import { recorder } from "../content/capture/capture.js";
import { button, expectAccessible, figure, killWorker, link, open, rowsWith } from "./lab.js";
import { exportedRun, writeLargeLog } from "./logs.js";

interface Report {
  findings: { requests: number[]; wasted_tokens: number; fixes: { saved_tokens: number }[] }[];
}

const CLOCK = exportedRun("scenario=build&cache=anthropic&minimum=0&clock=second");

function inspect(input: string, ...flags: string[]) {
  return spawnSync("target/release/contextlab", ["inspect", ...flags], { input, encoding: "utf8" });
}

async function choose(page: Page, ...texts: string[]): Promise<void> {
  const files = texts.map((text, index) => ({ name: `log${index}.jsonl`, mimeType: "text/plain", buffer: Buffer.from(text) }));
  await page.getByLabel("Choose files").setInputFiles(files);
}

test("a log dropped on the playground shows the CLI's finding at its very character, and the fix's saving", async ({ page, baseURL }) => {
  const urls: string[] = [];
  page.context().on("request", (request) => urls.push(`${request.method()} ${request.url().replace("blob:", "")}`));
  await open(page, "step=40");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "agent.jsonl"));
    return transfer;
  }, CLOCK);
  await page.locator("main").dispatchEvent("drop", { dataTransfer });

  const { findings } = JSON.parse(inspect(CLOCK, "--json").stdout) as Report;
  const finding = page.locator(".finding").first();
  await expect(finding).toContainText(/Requests \d+-16 broke at system\[0\]\.text, character \d+: a value changed/, { timeout: 20_000 });
  await expect(finding).toContainText(`${findings[0]?.wasted_tokens.toLocaleString("en-US")} tokens paid for again, $`);
  await expect(page.locator(".versions ins")).toHaveText(/^\d+$/);
  expect(await rowsWith(page, "again")).toBe(15);
  await expect(figure(page, "Hit rate")).toContainText("unknown");

  await button(page, "Try: freeze the value").click();
  await expect(page.locator(".trial")).toContainText(`${findings[0]?.fixes[0]?.saved_tokens.toLocaleString("en-US")} fewer uncached`);
  await expect(page.locator(".finding", { hasText: "a value changed" })).toHaveCount(0);
  await button(page, "Undo").click();
  await finding.getByRole("link", { name: "Lesson" }).click();
  await expect(page.locator(".reading h2")).toHaveText("One helpful line");
  await expect(figure(page, "Checks")).toBeVisible();
  await link(page, "Your log").click();
  await expect(finding).toContainText("a value changed");
  expect(urls.filter((url) => !url.startsWith(`GET ${new URL(baseURL ?? "").origin}/`))).toEqual([]);
});

test("the sample's faults come out one after another, and it can be priced elsewhere", async ({ page }) => {
  await open(page, "screen=log");
  await button(page, "Try a sample").click();
  for (const fix of ["freeze the value", "keep the tool list", "lengthen the lifetime"]) await button(page, `Try: ${fix}`).click();
  await expect(page.getByText("Nothing is left to mend")).toBeVisible();
  await page.getByLabel("As if sent to").selectOption("deepseek-flash");
  await expect(page.locator(".limits")).toContainText("DeepSeek");
  await expect(figure(page, "Input cost")).toContainText("as logged");
});

test("the report holds no prompt text unless asked, and is the CLI's", async ({ page }) => {
  const report = async (): Promise<string> => {
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export report").click()]);
    return readFileSync(await download.path(), "utf8");
  };
  await open(page, "screen=log");
  await choose(page, CLOCK);
  expect(await report()).toBe(inspect(CLOCK, "--markdown").stdout);
  expect(await report()).not.toContain("It is now");
  await page.getByLabel("with prompt text").check();
  expect(await report()).toContain("It is now");
});

test("pasted text and two prompts are read, bad input is named, and the last log is kept", async ({ page }) => {
  await open(page, "screen=log");
  await page.getByText("Paste a log").click();
  await page.getByLabel("Requests, as JSON").fill(CLOCK.split("\n").slice(0, 4).join("\n").slice(0, -9));
  await button(page, "Read it").click();
  await expect(page.getByRole("status").filter({ hasText: "line 4: cut off" })).toBeVisible();
  await expect(page.locator(".all-steps tbody tr")).toHaveCount(3);

  await button(page, "Another log").click();
  await choose(page, "name,age\n");
  await expect(page.getByRole("alert")).toContainText("Expected Anthropic Messages");
  await button(page, "Back to the last log").click();
  await expect(page.locator(".all-steps tbody tr")).toHaveCount(3);

  await button(page, "Another log").click();
  await page.getByText("Compare two plain prompts").click();
  await page.getByLabel("First prompt").fill("<img src=x><|im_end|> id 17, and the same words after it");
  await page.getByLabel("Second prompt").fill("<img src=x><|im_end|> id 18, and the same words after it");
  await button(page, "Compare").click();
  await expect(page.locator(".finding")).toContainText("prompt, character 26");
  await expect(page.locator(".tokens")).toContainText("<img src=x>");
  await expect(page.locator("main img")).toHaveCount(0);
});

test("a large log shows its progress and can be cancelled, and a dead worker gets the log back", async ({ page }, info) => {
  const large = info.outputPath("large.jsonl");
  writeLargeLog(large, 300e6);
  await open(page, "screen=log");
  await choose(page, CLOCK);
  await button(page, "Another log").click();
  await page.getByLabel("Choose files").setInputFiles(large);
  await page.locator("progress[value]").waitFor();
  await button(page, "Cancel").dispatchEvent("click");
  await button(page, "Back to the last log").click();
  await button(page, "Try: freeze the value").click();
  await expect(figure(page, "Predicted")).toContainText("16 requests");

  await killWorker(page, "by an error");
  await button(page, "Undo").click();
  await expect(page.locator(".finding").first()).toContainText("a value changed");
});

test("the CLI's status says whether the hit rate is high enough, and whether there was a log", () => {
  const statuses = [[CLOCK], [CLOCK, "--fail-under", "50%"], [exportedRun("cache=anthropic"), "--fail-under", "0.9"], ["hello"], [CLOCK, "--as", "nope"]];
  expect(statuses.map(([input, ...flags]) => inspect(input ?? "", ...flags).status)).toEqual([0, 1, 0, 2, 2]);
});

test("the TypeScript recorder writes a log that can be read, with no key in it", async ({ baseURL }, info) => {
  const server = createServer((_, response) => response.end('{"usage":{"input_tokens":20,"cache_read_input_tokens":5}}'));
  await new Promise<void>((resolve) => server.listen(0, new URL(baseURL ?? "").hostname, resolve));
  const [home, body] = [process.cwd(), '{"model":"claude-sonnet-4-6","messages":[{"role":"user","content":"Hi"}]}'];
  process.chdir(info.outputPath());
  try {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/messages`;
    expect(await (await recorder(url, { method: "POST", headers: { "x-api-key": "sk-1" }, body })).text()).toContain("usage");
  } finally {
    process.chdir(home);
    server.close().closeAllConnections();
  }
  const log = readFileSync(info.outputPath("requests.jsonl"), "utf8");
  expect(log).not.toContain("sk-1");
  expect(JSON.parse(inspect(log, "--json").stdout)).toMatchObject({ requests: [{ prompt_tokens: 25, reported_cached: 5, seconds: 0 }] });
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 390], ["light", 900]] as const) {
  test(`the log's views are accessible in ${colorScheme} at ${width} px`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await open(page, "screen=log");
    await page.getByText("No log yet?").click();
    await expectAccessible(page);
    await button(page, "Try a sample").click();
    await button(page, "Try: freeze the value").click();
    await expect(page.locator(".trial")).toBeVisible();
    await expectAccessible(page);
  });
}
