// Logs for the tests and the benchmark.

import { execFileSync } from "node:child_process";
import { closeSync, openSync, writeSync } from "node:fs";

export function exportedRun(link: string): string {
  return execFileSync("target/release/contextlab", ["run", link, "--requests"], { encoding: "utf8", maxBuffer: 1 << 29 });
}

/** One simulated session after another, each with results of its own, until the file has this size. */
export function writeLargeLog(path: string, bytes: number, session = exportedRun("cache=anthropic&bulk=4")): void {
  const file = openSync(path, "w");
  for (let index = 0, written = 0; written < bytes; index++) {
    const text = session
      .replace(/"timestamp":(\d+)/g, (_, time: string) => `"timestamp":${Number(time) + index * 1000}`)
      .replace(/"call_|"content":"|"text":"We /g, (start) => `${start}s${index} `);
    written += writeSync(file, text);
  }
  closeSync(file);
}
