// What the benchmarks share. They judge nothing: times differ between machines.

import { execFileSync } from "node:child_process";

import type { Page } from "@playwright/test";

export const REPEATS = 5;

export function median<T>(values: T[], size: (value: T) => number): T {
  return values.toSorted((a, b) => size(a) - size(b))[Math.floor(values.length / 2)] as T;
}

export async function repeat<T>(measure: () => Promise<T>, times = REPEATS): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await measure());
  return results;
}

export function cliMilliseconds(...parts: string[]): number {
  const times = Array.from({ length: 3 }, () => {
    const start = performance.now();
    execFileSync("target/release/contextlab", parts, { stdio: "ignore" });
    return performance.now() - start;
  });
  return median(times, Number);
}

let lastSeed = Date.now() % 1_000_000;

/** Far from any other, so that no run is computed twice and none was tuned to. */
export function freshSeed(): string {
  return `seed=${(lastSeed += 1000)}`;
}

/** From the event that `act` causes to the painted frame that has `selector`, or else to `run-painted`. */
export async function timeTo(page: Page, event: string, act: () => Promise<unknown>, selector?: string): Promise<number> {
  const watch = await page.evaluateHandle(
    ([event, selector]) => {
      const isPainted = (start: number): boolean => {
        const answered = performance.getEntriesByName("run-answered").find((it) => it.startTime > start);
        return selector ? document.querySelector(selector) !== null : answered !== undefined;
      };
      const time = async (): Promise<number> => {
        const start = await new Promise<number>((resolve) => addEventListener(event, () => resolve(performance.now()), { capture: true, once: true }));
        do await new Promise(requestAnimationFrame);
        while (!isPainted(start));
        await new Promise((resolve) => setTimeout(resolve));
        return performance.now() - start;
      };
      return { time: time() };
    },
    [event, selector] as const,
  );
  await act();
  return watch.evaluate(({ time }) => time);
}

/** The longest task on the page's thread while `work` goes on. Browsers tell only of those over 50 ms, so 0 is none. */
export async function longestTask<T>(page: Page, work: () => Promise<T>): Promise<[T, number]> {
  const watch = await page.evaluateHandle(() => {
    const durations: number[] = [];
    const observer = new PerformanceObserver((list) => durations.push(...list.getEntries().map((it) => it.duration)));
    observer.observe({ type: "longtask" });
    return { durations, observer };
  });
  const result = await work();
  const longest = await watch.evaluate(async ({ durations, observer }) => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 20)));
    observer.disconnect();
    return Math.max(0, ...durations);
  });
  return [result, longest];
}

export function print(heads: string[], rows: (string | number)[][]): void {
  const cell = (value: string | number): string => (typeof value === "string" ? value : isNaN(value) ? "" : Math.round(value).toLocaleString("en-US"));
  const lines = [heads, heads.map((_, index) => (index ? "--:" : "---")), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`);
  console.log(`\n${lines.join("\n")}\n`);
}
