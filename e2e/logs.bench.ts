// Prints the table of logs in docs/performance.md. It judges nothing: times differ between machines.

import { rmSync, statSync } from "node:fs";

import { type Page, test } from "@playwright/test";

import { open } from "./lab.js";
import { exportedRun, writeLargeLog } from "./logs.js";
import { cliMilliseconds, median, repeat } from "./timing.js";
import { button } from "./workshop.js";

/** Only the last request of each session is kept, so every block has to be tokenised. */
const NO_REPEATS = "Nothing repeats";
const LOGS = [
  ["Healthy, Messages", 100e6, "cache=anthropic&bulk=4"],
  ["A clock, Messages", 100e6, "cache=anthropic&bulk=4&clock=second"],
  ["A clock, Chat, short messages", 100e6, "cache=deepseek&clock=second"],
  ["Old results moved, Responses", 100e6, "cache=openai&bulk=4&observations=offload"],
  [NO_REPEATS, 100e6, "cache=anthropic&bulk=4"],
] as const;

/** From the named event to the frame after the last answer, once `selector` is there. */
function timeTo(page: Page, event: string, selector: string): Promise<number> {
  return page.evaluate(
    async ([event, selector]) => {
      await new Promise((resolve) => addEventListener(event, resolve, { capture: true, once: true }));
      const start = performance.now();
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(selector));
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now() - start;
    },
    [event, selector] as const,
  );
}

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
async function inspect(page: Page, file: string): Promise<{ read: number; fix: number; megabytes: number }> {
  await page.bringToFront();
  await page.goto("about:blank");
  await open(page, "screen=log");
  await button(page, "Try a sample").click();
  await button(page, "Another log").click();
  const [read] = await Promise.all([timeTo(page, "change", ".findings"), page.getByLabel("Choose files").setInputFiles(file)]);
  const megabytes = await page.workers().at(-1)!.evaluate(async () => {
    const address = "./lab-live-worker.js";
    const { default: start } = (await import(new URL(address, location.href).href)) as { default: () => Promise<{ memory: WebAssembly.Memory }> };
    return (await start()).memory.buffer.byteLength / 1e6;
  });
  const offer = page.getByRole("button", { name: "Try:" }).first();
  const [fix] = (await offer.count()) ? await Promise.all([timeTo(page, "click", ".trial"), offer.click()]) : [NaN];
  return { read, fix, megabytes };
}

test("a large log, beside JSON.parse", async ({ page, browser }, info) => {
  const [peer, file] = [await browser.newPage(), info.outputPath("log.jsonl")];
  const lines = ["| Log | MB | Read and diagnose | `JSON.parse` | Times as long | Try a fix | Worker's memory, MB | CLI |", "|---|--:|--:|--:|--:|--:|--:|--:|"];
  for (const [name, bytes, link] of LOGS) {
    const session = exportedRun(link);
    writeLargeLog(file, bytes, name === NO_REPEATS ? `${session.split("\n").at(-2)}\n` : session);
    const runs = await repeat(async () => ({ ...(await inspect(page, file)), parse: await parseLines(peer, file) }));
    const { read, parse, fix, megabytes } = median(runs, (it) => it.read / it.parse);
    const whole = (value: number): string => (isNaN(value) ? "" : value.toFixed(0));
    const cells = [name, whole(statSync(file).size / 1e6), whole(read), whole(parse), (read / parse).toFixed(1), whole(fix), whole(megabytes)];
    lines.push(`| ${cells.join(" | ")} | ${cliMilliseconds("inspect", file, "--json")} |`);
    rmSync(file);
  }
  console.log(`\n${lines.join("\n")}\n`);
});
