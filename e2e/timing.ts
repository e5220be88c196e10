// What the benchmarks share.

import { execFileSync } from "node:child_process";

export const REPEATS = 5;

export function median<T>(values: T[], size: (value: T) => number): T {
  return values.toSorted((a, b) => size(a) - size(b))[Math.floor(values.length / 2)] as T;
}

export async function repeat<T>(measure: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < REPEATS) results.push(await measure());
  return results;
}

export function cliMilliseconds(...parts: string[]): string {
  const times = Array.from({ length: REPEATS }, () => {
    const start = performance.now();
    execFileSync("target/release/contextlab", parts, { stdio: "ignore" });
    return performance.now() - start;
  });
  return median(times, Number).toFixed(0);
}
