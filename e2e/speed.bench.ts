// Prints the table in docs/performance.md. It judges nothing: times differ between machines.

import { type Page, test } from "@playwright/test";
import type * as Tokenizer from "gpt-tokenizer/encoding/o200k_base";

import { type Timing, changeFragment, cliSteps, firstVisit } from "./lab.js";
import { cliMilliseconds, median, repeat, REPEATS } from "./timing.js";

/** Every page gets other text, so nothing that the worker has tokenised is of use. */
const NEW_PAGES = "bulk";
const CHANGES = [
  "clock=second",
  "keys=shuffled",
  "tools=dynamic",
  "mask=specified",
  "recitation=in-place",
  "errors=erase-later",
  "cache=vllm",
  "cache=anthropic",
  "observations=offload",
  "workers=4&routing=round-robin",
  NEW_PAGES,
];
const LARGE_PROMPT = 95_000;

/** The usual way: tokenise each prompt whole in JavaScript, then paint a span for each token of the last. */
async function baseline(page: Page, prompts: string[]): Promise<Timing> {
  await page.bringToFront();
  return page.evaluate(async (prompts) => {
    const address = "/node_modules/gpt-tokenizer/esm/encoding/o200k_base.js";
    const { encode, decode } = (await import(address)) as typeof Tokenizer;
    const painted = (): Promise<void> =>
      new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    document.body.style.cssText = "font: 13px monospace; white-space: pre-wrap";

    const start = performance.now();
    const ids = prompts.map((prompt) => encode(prompt, { disallowedSpecial: new Set() }));
    const encoded = performance.now();
    const spans = document.createDocumentFragment();
    for (const [index, id] of (ids.at(-1) ?? []).entries()) {
      const span = spans.appendChild(document.createElement("span"));
      span.textContent = decode([id]);
      span.style.background = index % 2 ? "#cde" : "#def";
    }
    document.body.replaceChildren(spans);
    await painted();
    const timing = { engine: encoded - start, paint: performance.now() - encoded };
    document.body.replaceChildren();
    await painted();
    return timing;
  }, prompts);
}

async function ours(page: Page, from: string, to: string): Promise<Timing> {
  await page.bringToFront();
  await changeFragment(page, from);
  // Idle for a moment, as a user would be. The change then falls anywhere within a frame.
  await page.waitForTimeout(200);
  return changeFragment(page, to);
}

function total({ engine, paint }: Timing): number {
  return engine + paint;
}

function cells(timing: Timing): string {
  return `${total(timing).toFixed(0)} (${timing.engine.toFixed(0)} + ${timing.paint.toFixed(0)})`;
}

/** From the click to the last result, and the longest that the page went without a frame meanwhile. */
async function experiment(page: Page): Promise<{ total: number; longestFrame: number }> {
  await page.bringToFront();
  seed += 1000;
  await changeFragment(page, `seed=${seed}&recitation=off`);
  await page.getByRole("button", { name: "Pin to compare" }).click();
  await changeFragment(page, `seed=${seed}`);
  const timing = await page.getByRole("button", { name: "Pinned against now" }).evaluate(async (button: HTMLElement) => {
    const start = performance.now();
    let [last, longestFrame] = [start, 0];
    button.click();
    do {
      await new Promise(requestAnimationFrame);
      longestFrame = Math.max(longestFrame, performance.now() - last);
      last = performance.now();
    } while (document.querySelector("progress"));
    return { total: last - start, longestFrame };
  });
  await page.getByRole("button", { name: "Unpin" }).click();
  return timing;
}

let seed = Date.now() % 1_000_000;

/** The links before and after a change. Each pair has a seed of its own, so no run is computed twice. */
function links(change: string, bulk: number): [string, string] {
  const base = `seed=${++seed}&bulk=`;
  const plain = `${base}${bulk}`;
  return change === NEW_PAGES ? [`${base}${bulk + 1}`, plain] : [plain, `${plain}&${change}`];
}

test("a changed setting, beside the usual way", async ({ page, browser, baseURL }) => {
  const { gzippedBytes } = await firstVisit(page);
  const firstRun = await page.evaluate(() => performance.getEntriesByName("run-painted")[0]?.startTime);
  const small = new Map<string, string>();
  for (const change of CHANGES) {
    small.set(change, cells(median(await repeat(() => ours(page, ...links(change, 1))), total)));
  }

  let bulk = 1;
  const lastPrompt = (): number => cliSteps(`bulk=${bulk}`).at(-1)?.prompt_tokens ?? NaN;
  while (lastPrompt() < LARGE_PROMPT) bulk += 1;
  const peer = await browser.newPage({ viewport: page.viewportSize() });
  await peer.goto(`${baseURL}../e2e/`);
  const theirs = (link: string): Promise<Timing> => baseline(peer, cliSteps(link).map((step) => step.prompt));
  await theirs("");

  const lines = [
    `Chromium ${browser.version()}. Milliseconds, as total (engine + paint); median of ${REPEATS}.`,
    `Large is bulk=${bulk}, with a last prompt of ${lastPrompt()} tokens.\n`,
    "| Change | Small | Large | Large, the usual way | Times faster |",
    "|---|--:|--:|--:|--:|",
  ];
  for (const change of CHANGES) {
    const pairs = await repeat(async () => {
      const [from, to] = links(change, bulk);
      const pair = { ours: await ours(page, from, to), theirs: await theirs(to) };
      return { ...pair, speedUp: total(pair.theirs) / total(pair.ours) };
    });
    const pair = median(pairs, ({ speedUp }) => speedUp);
    const row = [`\`${change}\``, small.get(change), cells(pair.ours), cells(pair.theirs), pair.speedUp.toFixed(0)];
    lines.push(`| ${row.join(" | ")} |`);
  }
  const trials = await repeat(async () => ({ ...(await experiment(page)), peer: total(await theirs(`bulk=${bulk}`)) }));
  const trial = median(trials, (it) => it.total / it.peer);
  lines.push(
    `\n2 x 200 runs: ${trial.total.toFixed(0)} ms, against ${trial.peer.toFixed(0)} ms for one pass the usual way.`,
    `Longest frame meanwhile: ${trial.longestFrame.toFixed(0)} ms. CLI: ${cliMilliseconds("compare", "recitation=off", "")} ms.`,
    `\nFirst visit: ${(gzippedBytes / 1e6).toFixed(2)} MB gzipped, first run after ${firstRun?.toFixed(0)} ms.`,
    `CLI, whole process: ${cliMilliseconds("run")} ms small, ${cliMilliseconds("run", `bulk=${bulk}`)} ms large.`,
  );
  console.log(`\n${lines.join("\n")}\n`);
});
