// Prints the table in docs/performance.md. It judges nothing: times differ between machines.

import { execFileSync } from "node:child_process";

import { type Page, test } from "@playwright/test";
import type * as Tokenizer from "gpt-tokenizer/encoding/o200k_base";

import { type Timing, changeFragment, cliSteps, firstVisit } from "./lab.js";

const CHANGES = [
  "clock=second",
  "keys=shuffled",
  "tools=dynamic",
  "mask=specified",
  "recitation=in-place",
  "errors=erase-later",
  "cache=vllm",
  "cache=anthropic",
];
const REPEATS = 3;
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

function median<T>(values: T[], size: (value: T) => number): T {
  return values.toSorted((a, b) => size(a) - size(b))[Math.floor(values.length / 2)] as T;
}

function cells(timing: Timing): string {
  return `${total(timing).toFixed(0)} (${timing.engine.toFixed(0)} + ${timing.paint.toFixed(0)})`;
}

function cliMilliseconds(link: string): string {
  const times = Array.from({ length: REPEATS }, () => {
    const start = performance.now();
    execFileSync("target/release/contextlab", ["run", link]);
    return performance.now() - start;
  });
  return median(times, Number).toFixed(0);
}

test("a changed setting, beside the usual way", async ({ page, browser, baseURL }) => {
  const { gzippedBytes } = await firstVisit(page);
  const firstRun = await page.evaluate(() => performance.getEntriesByName("run-painted")[0]?.startTime);
  const peer = await browser.newPage({ viewport: page.viewportSize() });
  await peer.goto(`${baseURL}../e2e/`);

  let bulk = 1;
  const lastPrompt = (): number => cliSteps(`bulk=${bulk}`).at(-1)?.prompt_tokens ?? NaN;
  while (lastPrompt() < LARGE_PROMPT) bulk += 1;
  await baseline(peer, cliSteps("").map((step) => step.prompt));

  const lines = [
    `Chromium ${browser.version()}. Milliseconds, as total (engine + paint); median of ${REPEATS}.`,
    `Large is bulk=${bulk}, with a last prompt of ${lastPrompt()} tokens.\n`,
    "| Change | Small | Large | Large, the usual way | Times faster |",
    "|---|--:|--:|--:|--:|",
  ];
  // Each measurement has a seed of its own, so its run has not been computed before.
  let seed = Date.now() % 1_000_000;
  for (const change of [...CHANGES, "bulk"]) {
    const [small, large]: [Timing[], { ours: Timing; theirs: Timing }[]] = [[], []];
    const links = (size: number): [string, string] => {
      const base = `seed=${++seed}&bulk=`;
      const to = `${base}${size}`;
      return change === "bulk" ? [`${base}${size + 1}`, to] : [to, `${to}&${change}`];
    };
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      small.push(await ours(page, ...links(1)));
      const [from, to] = links(bulk);
      const prompts = cliSteps(to).map((step) => step.prompt);
      large.push({ ours: await ours(page, from, to), theirs: await baseline(peer, prompts) });
    }
    const speedUp = (pair: (typeof large)[0]): number => total(pair.theirs) / total(pair.ours);
    const pair = median(large, speedUp);
    const name = change === "bulk" ? "`bulk`: every page is new" : `\`${change}\``;
    const row = [name, cells(median(small, total)), cells(pair.ours), cells(pair.theirs)];
    lines.push(`| ${row.join(" | ")} | ${speedUp(pair).toFixed(0)} |`);
  }
  lines.push(
    `\nFirst visit: ${(gzippedBytes / 1e6).toFixed(2)} MB gzipped, first run after ${firstRun?.toFixed(0)} ms.`,
    `CLI, whole process: ${cliMilliseconds("")} ms small, ${cliMilliseconds(`bulk=${bulk}`)} ms large.`,
  );
  console.log(`\n${lines.join("\n")}\n`);
});
