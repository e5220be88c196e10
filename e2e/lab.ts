// What the tests and the benchmark share: the page, the CLI, and what the page downloads.

import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

export interface Step {
  prompt_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  cost_usd: number;
  tool: string | null;
  failed: boolean;
  cause: string | null;
  prompt: string;
  prompt_ids: number[];
  output_ids: number[];
}

export function cliSteps(link: string): Step[] {
  const options = { encoding: "utf8", maxBuffer: 1 << 29 } as const;
  const json = execFileSync("target/release/contextlab", ["run", link, "--json", "--tokens"], options);
  return (JSON.parse(json) as { steps: Step[] }).steps;
}

export async function open(page: Page, link = ""): Promise<void> {
  await page.goto(`index.html#${link}`);
  await page.waitForFunction(() => performance.getEntriesByName("run-painted").length > 0);
}

/** Milliseconds from the change to the worker's answer, and from there to the painted frame. */
export interface Timing {
  engine: number;
  paint: number;
}

export function changeFragment(page: Page, link: string): Promise<Timing> {
  return page.evaluate(async (link) => {
    const painted = new Promise<number>((resolve) => {
      new PerformanceObserver((entries, observer) => {
        const [mark] = entries.getEntriesByName("run-painted");
        // An earlier answer's frame can still be on its way.
        if (mark && performance.getEntriesByName("run-answered").some((it) => it.startTime > start && it.startTime < mark.startTime)) {
          observer.disconnect();
          resolve(mark.startTime);
        }
      }).observe({ type: "mark" });
    });
    const start = performance.now();
    location.hash = link;
    const end = await painted;
    const answered = performance.getEntriesByName("run-answered").at(-1)?.startTime ?? NaN;
    return { engine: answered - start, paint: end - answered };
  }, link);
}

/** Opens the page, and lists all that it loaded until the first run showed. */
export async function firstVisit(page: Page): Promise<{ urls: string[]; gzippedBytes: number }> {
  const urls: string[] = [];
  page.context().on("request", (request) => urls.push(request.url()));
  await open(page);
  let gzippedBytes = 0;
  for (const url of [...urls]) {
    gzippedBytes += gzipSync(await (await page.request.get(url)).body()).length;
  }
  return { urls, gzippedBytes };
}

/** The size of the engine's WebAssembly memory, which never shrinks. */
export function workerMegabytes(page: Page): Promise<number> {
  return page.workers().at(-1)!.evaluate(async () => {
    const address = location.href.replace(/[^/]+$/, "lab-$&");
    const { default: start } = (await import(address)) as { default: () => Promise<{ memory: WebAssembly.Memory }> };
    return (await start()).memory.buffer.byteLength / 1e6;
  });
}

/** Returns once another has taken its place. */
export async function killWorker(page: Page, how: "silently" | "by an error"): Promise<void> {
  const next = page.waitForEvent("worker");
  await page.workers().at(-1)!.evaluate((how) => void setTimeout(() => (how === "silently" ? close() : reportError(new Error("out of memory")))), how);
  await next;
}

/** How many rows of the staircase have a bar in this state. */
export async function rowsWith(page: Page, state: string): Promise<number> {
  const outline = (await page.locator(`.plot path.${state}`).getAttribute("d")) ?? "";
  return new Set(outline.match(/ [\d.]+/g)).size;
}

export function button(page: Page, name: string | RegExp): Locator {
  return page.getByRole("button", { name, exact: true });
}

export function link(page: Page, name: string | RegExp): Locator {
  return page.getByRole("link", { name, exact: true });
}

export function figure(page: Page, name: string): Locator {
  return page.locator(".figure", { has: page.locator("h2", { hasText: name }) });
}

export function option(page: Page, group: string, name: string | RegExp): Locator {
  return page.getByRole("group", { name: group }).getByRole("radio", { name, exact: true });
}

export function fragment(page: Page): string {
  return new URL(page.url()).hash.slice(1);
}

/** Nothing sticks out sideways, and axe finds nothing serious. */
export async function expectAccessible(page: Page): Promise<void> {
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize()?.width);
  const { violations } = await new AxeBuilder({ page }).analyze();
  const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(grave.map(({ id, nodes }) => [id, nodes[0]?.html, nodes[0]?.failureSummary])).toEqual([]);
}
