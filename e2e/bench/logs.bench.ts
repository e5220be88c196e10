// Logs of 100 MB, beside JSON.parse.

import { rmSync, statSync } from "node:fs";

import { type Page, test } from "@playwright/test";

import { button, open, workerMegabytes } from "../lab.js";
import { exportedRun, writeLargeLog } from "../logs.js";
import { cliMilliseconds, longestTask, median, print, repeat, timeTo } from "./timing.js";

/** Only the last request of each session is kept, so every block has to be tokenised. */
const NO_REPEATS = "Nothing repeats";
const LOGS = [
  ["Healthy, Messages", 100e6, "cache=anthropic&bulk=4"],
  ["A clock, Messages", 100e6, "cache=anthropic&bulk=4&clock=second"],
  ["A clock, Chat, short messages", 100e6, "cache=deepseek&clock=second"],
  ["Old results moved, Responses", 100e6, "cache=openai&bulk=4&observations=offload"],
  [NO_REPEATS, 100e6, "cache=anthropic&bulk=4"],
] as const;

/** Only the parsing is timed: the file is read and split before. */
async function parseLines(peer: Page, file: string): Promise<number> {
  await peer.bringToFront();
  await peer.setContent("<input type=file>");
  await peer.locator("input").setInputFiles(file);
  return peer.locator("input").evaluate(async (input: HTMLInputElement) => {
    const lines = (await input.files![0]!.text()).trimEnd().split("\n");
    const start = performance.now();
    for (const line of lines) JSON.parse(line);
    return performance.now() - start;
  });
}

/** The worker is loaded and has a small log first, so that neither its download nor its start is timed. */
async function inspect(page: Page, file: string): Promise<Record<"read" | "fix" | "megabytes" | "task", number>> {
  await page.bringToFront();
  await page.goto("about:blank");
  await open(page, "screen=log");
  await button(page, "Try a sample").click();
  await button(page, "Another log").click();
  const [read, task] = await longestTask(page, () => timeTo(page, "change", () => page.getByLabel("Choose files").setInputFiles(file), ".findings"));
  const megabytes = await workerMegabytes(page);
  const offer = page.getByRole("button", { name: "Try:" }).first();
  const fix = (await offer.count()) ? await timeTo(page, "click", () => offer.click(), ".trial") : NaN;
  return { read, fix, megabytes, task };
}

test("a large log, beside JSON.parse", async ({ page, browser }, info) => {
  const [peer, file] = [await browser.newPage(), info.outputPath("log.jsonl")];
  const rows: (string | number)[][] = [];
  for (const [name, bytes, link] of LOGS) {
    const session = exportedRun(link);
    writeLargeLog(file, bytes, name === NO_REPEATS ? `${session.split("\n").at(-2)}\n` : session);
    const runs = await repeat(async () => ({ ...(await inspect(page, file)), parse: await parseLines(peer, file) }), 3);
    const { read, parse, fix, megabytes, task } = median(runs, (it) => it.read / it.parse);
    rows.push([name, statSync(file).size / 1e6, read, parse, (read / parse).toFixed(1), task || "none", fix, megabytes, cliMilliseconds("inspect", file, "--json")]);
    rmSync(file);
  }
  print(["Log", "MB", "Read and diagnose", "`JSON.parse`", "Times as long", "Task over 50 ms", "Try a fix", "Worker's memory, MB", "CLI"], rows);
});
