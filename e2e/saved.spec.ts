// Files, recordings, and where a key may never be.

import { readdirSync } from "node:fs";

import { expect, type Page } from "@playwright/test";

import { SEARCH, test } from "./hosted.js";
import { button, changeFragment, expectAccessible, figure, killWorker, open } from "./lab.js";
import { box, number, pickFile, rows, runLive, save } from "./live.js";
import { KEY } from "./stand-ins/index.js";

function figures(page: Page): Promise<string[]> {
  return page.locator(".figure strong").allTextContents();
}

async function showRecording(page: Page, file: string): Promise<void> {
  const marks = (): Promise<number> => page.evaluate(() => performance.getEntriesByName("run-painted").length);
  const [before, address] = [await marks(), page.url()];
  await page.getByLabel("Run", { exact: true }).selectOption(file);
  await expect(page).not.toHaveURL(address);
  await expect.poll(marks).toBeGreaterThan(before);
  await expect(page.locator(file === "probe.json" ? ".probe" : ".all-steps")).toBeVisible();
}

test("the key goes to the endpoint alone, and is dropped when that changes", async ({ page, context, host }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const elsewhere: string[] = [];
  page.on("console", (message) => elsewhere.push(message.text()));
  const server = await host("anthropic", "claude-haiku-5-5");
  context.on("request", (request) => {
    if (!request.url().startsWith(server.url)) elsewhere.push(JSON.stringify([request.url(), request.headers()]));
  });
  server.script.push({ calls: [SEARCH] });
  await runLive(page, "Real model…", { "Step cap": "1" });
  expect(server.seen[0]?.headers).toMatchObject({ "x-api-key": KEY });

  await page.getByText("The exact request").click();
  await expect(page.locator(".real-reply pre")).toContainText(server.seen[0]?.raw ?? "?");
  await button(page, "Copy as curl").click();
  const curl = await page.evaluate(() => navigator.clipboard.readText());
  expect(curl).toContain(`'x-api-key: '"$API_KEY"`);
  const stored = await context.storageState({ indexedDB: true });
  elsewhere.push(curl, page.url(), await page.content(), await save(page), JSON.stringify(stored));
  elsewhere.push(await page.evaluate(() => JSON.stringify(sessionStorage)));
  expect(elsewhere.filter((text) => text.includes(KEY))).toEqual([]);

  await button(page, "Real model…").click();
  for (const change of [() => box(page, "Base URL").fill(`${server.url}/v2`), () => box(page, "Provider").selectOption("chat")]) {
    await box(page, "API key").fill(KEY);
    await change();
    await expect(box(page, "API key")).toHaveValue("");
  }
  await box(page, "Base URL").fill(`${server.url}/v1?key=${KEY}`);
  await expect(page.locator(".estimate")).toContainText("may not hold a password or a query");
});

test("neither a link nor a file starts a call or picks an endpoint", async ({ page, context, host }) => {
  const server = await host("ollama", "qwen3");
  server.script.push({ calls: [SEARCH] });
  await runLive(page, "Real model…", { "Step cap": "1" });
  const [file, fresh] = [await save(page), await context.newPage()];
  await open(fresh, `scenario=intro&provider=ollama&url=${server.url}&model=qwen3`);
  await expect(fresh.getByRole("alert")).toContainText("url is not a setting");
  await pickFile(fresh, "Open", file);
  await button(fresh, "Carry on…").click();
  await expect(box(fresh, "Base URL")).toHaveValue("http://127.0.0.1:9931");
  expect(server.seen).toHaveLength(1);
});

test("a mock run and a live one open as they were saved, and a bad file changes nothing", async ({ page, context, host }) => {
  const server = await host("anthropic", "claude-haiku-5-5", { link: "clock=day&cache=openai&at.9.mask=required&step=20" });
  const mock = [await figures(page), await save(page)] as const;
  server.script.push({ text: "Two.", calls: [SEARCH, SEARCH] }, { calls: [SEARCH] });
  await runLive(page, "Ask a real model here…");
  const steps = await runLive(page, "Carry on…", { "Step cap": "1" });
  const live = [await figures(page), await save(page)] as const;

  const fresh = await context.newPage();
  await open(fresh, "scenario=intro");
  for (const [shown, file] of [mock, live]) {
    await pickFile(fresh, "Open", file);
    await expect.poll(() => figures(fresh)).toEqual(shown);
  }
  await pickFile(fresh, "Open", live[1].slice(0, 5000));
  await expect(fresh.getByRole("alert")).toContainText("run.json could not be opened: it ends too early");
  expect(await rows(fresh)).toEqual(steps);
  expect(await save(fresh)).toBe(live[1]);
});

test("paid replies outlive the worker", async ({ page, host }) => {
  const server = await host("deepseek", "deepseek-flash");
  server.script.push({ calls: [SEARCH] }, { calls: [SEARCH] });
  const steps = await runLive(page, "Real model…", { "Step cap": "1" });
  await killWorker(page, "silently");
  expect((await runLive(page, "Carry on…"))[0]).toEqual(steps[0]);
});

test("every recording opens without a network, and the clock costs what its server reported", async ({ page, baseURL }) => {
  const urls: string[] = [];
  page.context().on("request", (request) => urls.push(request.url()));
  await open(page);
  const reads = new Map<string, number[]>();
  for (const file of readdirSync("content/recordings")) {
    await showRecording(page, file);
    await expect(page.locator("main")).toContainText(/SmolLM2-360M-Instruct, \d{4}-\d\d-\d\d/);
    const steps = await rows(page);
    expect(steps.filter((step) => step.match !== "equal" || !/^[\d.]+ s$/.test(step.prefill))).toEqual([]);
    reads.set(file, steps.map((step) => number(step.reported)));
  }
  expect(reads.get("clock.json")?.at(-1)).toBeLessThan(reads.get("stable.json")?.at(-1) ?? 0);
  expect(urls.filter((url) => !url.startsWith(baseURL ?? "?"))).toEqual([]);
});

test("carrying on leaves a recording as it was, and Back returns to the run before", async ({ page, host }) => {
  const server = await host("ollama", "qwen3");
  await showRecording(page, "stable.json");
  const recorded = await rows(page);
  server.script.push({ calls: [SEARCH] });
  const longer = await runLive(page, "Carry on…", { "Step cap": "1" });
  expect(longer.slice(0, -1)).toEqual(recorded);
  await showRecording(page, "stable.json");
  await expect.poll(() => rows(page)).toEqual(recorded);
  await page.goBack();
  await expect.poll(() => rows(page)).toEqual(longer);
});

test("a loaded tokenizer.json counts the tokens, and its runs open without it", async ({ page, context }) => {
  // One token for each byte, in the spelling of byte-level vocabularies.
  const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  let spare = 256;
  const letters = Array.from({ length: 256 }, (_, byte) => String.fromCodePoint(isPrintable(byte) ? byte : spare++));
  const byteLevel = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true };
  const model = { type: "BPE", vocab: Object.fromEntries(letters.map((letter, id) => [letter, id])), merges: [] };
  const tokenizer = { version: "1.0", added_tokens: [], pre_tokenizer: byteLevel, decoder: byteLevel, model };

  await open(page, "scenario=intro&step=1");
  const before = await figure(page, "Hit rate").innerText();
  await page.getByText("Seed, limits and more").click();
  await pickFile(page, "Load a tokenizer.json", "{}", "other.json");
  await expect(page.locator(".tokenizer")).toContainText("other.json was not loaded: it is not the whole tokenizer.json");
  await pickFile(page, "Load a tokenizer.json", JSON.stringify(tokenizer), "bytes.json");
  await expect(figure(page, "Hit rate")).not.toHaveText(before, { useInnerText: true });
  expect((await page.locator(".token").allTextContents()).filter((text) => text.length > 1)).toEqual([]);

  const [shown, file, fresh] = [await figures(page), await save(page), await context.newPage()];
  await open(fresh);
  await pickFile(fresh, "Open", file);
  await expect.poll(() => figures(fresh)).toEqual(shown);
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 390]] as const) {
  test(`live views are accessible and do not overflow, ${colorScheme} at ${width} px`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await open(page);
    for (const file of ["specified.json", "probe.json"]) {
      await showRecording(page, file);
      await expectAccessible(page);
    }
    await changeFragment(page, "scenario=intro");
    await button(page, "Real model…").click();
    await page.getByText("Rules, abilities and prices").click();
    await expectAccessible(page);
  });
}
