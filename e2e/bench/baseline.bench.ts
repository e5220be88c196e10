// A changed setting, beside the usual way of tokenising and painting.

import { type Page, test } from "@playwright/test";
import type * as Tokenizer from "gpt-tokenizer/encoding/o200k_base";

import { type Timing, changeFragment, cliSteps, firstVisit } from "../lab.js";
import { freshSeed, median, print, repeat } from "./timing.js";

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

/** The links before and after a change. Each pair has a seed of its own, so no run is computed twice. */
function links(change: string, bulk: number): [string, string] {
  const base = `${freshSeed()}&bulk=`;
  const plain = `${base}${bulk}`;
  return change === NEW_PAGES ? [`${base}${bulk + 1}`, plain] : [plain, `${plain}&${change}`];
}

test("a changed setting, beside the usual way", async ({ page, browser, baseURL }) => {
  const { gzippedBytes } = await firstVisit(page);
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

  const rows: (string | number)[][] = [];
  for (const change of CHANGES) {
    const pairs = await repeat(async () => {
      const [from, to] = links(change, bulk);
      const pair = { ours: await ours(page, from, to), theirs: await theirs(to) };
      return { ...pair, speedUp: total(pair.theirs) / total(pair.ours) };
    });
    const pair = median(pairs, ({ speedUp }) => speedUp);
    rows.push([`\`${change}\``, small.get(change) ?? "", cells(pair.ours), cells(pair.theirs), pair.speedUp]);
  }
  console.log(`\nChromium ${browser.version()}. Large is bulk=${bulk}, with a last prompt of ${lastPrompt()} tokens.`);
  console.log(`A first visit loads ${(gzippedBytes / 1e6).toFixed(2)} MB gzipped.`);
  print(["Change", "Small", "Large", "Large, the usual way", "Times faster"], rows);
});
