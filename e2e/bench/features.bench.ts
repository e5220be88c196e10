// Each feature at each size, through the page and the CLI.

import { execFileSync } from "node:child_process";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";

import { type Browser, type Page, test } from "@playwright/test";

import { button, changeFragment, link, open, workerMegabytes } from "../lab.js";
import { settled } from "../workshop.js";
import { SIZES } from "./sizes.js";
import { cliMilliseconds, freshSeed, longestTask, median, print, repeat, timeTo } from "./timing.js";

/** What a lesson may have, in bytes. */
const LONGEST_LESSON_RUN = 16_000;
const UNFOLDS = 13;

/** Milliseconds by feature, for one size. */
class Column {
  readonly cells = new Map<string, string | number>();

  constructor(
    readonly page: Page,
    readonly run: string,
  ) {}

  /** `prepare` is not watched for long tasks. */
  async time(feature: string, measure: () => Promise<number>, times?: number, prepare?: () => Promise<unknown>): Promise<void> {
    const once = async (): Promise<[number, number]> => {
      await prepare?.();
      // Idle for a moment, as a user would be.
      await this.page.waitForTimeout(100);
      return longestTask(this.page, measure);
    };
    const results = await repeat(once, times);
    const [time, longest] = [median(results, (it) => it[0])[0], Math.max(...results.map((it) => it[1]))];
    this.cells.set(feature, longest ? `${Math.round(time).toLocaleString("en-US")} (task: ${longest.toFixed(0)})` : time);
  }
}

async function visits({ cells, run }: Column, browser: Browser): Promise<void> {
  const marks = (page: Page): Promise<number[]> =>
    page.evaluate(() => ["frame-painted", "run-painted"].map((name) => performance.getEntriesByName(name)[0]?.startTime ?? NaN));
  const visitTwice = async (): Promise<number[]> => {
    const page = await browser.newPage({ serviceWorkers: "allow" });
    await open(page, run);
    const first = await marks(page);
    await page.locator("html[data-offline]").waitFor();
    await page.goto("about:blank");
    await open(page, run);
    const again = await marks(page);
    await page.close();
    return [...first, ...again.slice(1)];
  };
  const results = await repeat(visitTwice, 3);
  ["First visit: the frame", "First visit: the run", "Repeat visit: the run"].forEach((feature, index) => {
    cells.set(feature, median(results.map((it) => it[index] ?? NaN), Number));
  });
}

async function playground(column: Column): Promise<void> {
  const { page, run } = column;
  const show = (more = ""): Promise<unknown> => changeFragment(page, `${run}&${freshSeed()}${more}`);
  const required = page.getByRole("radio", { name: "required" });
  await open(page, run);
  await column.time("Changing a setting", () => timeTo(page, "click", () => required.click()), 5, show);

  await show("&step=10");
  await page.getByLabel("Edit a message").selectOption("0");
  await page.locator("#editor").focus();
  await column.time("Typing in the prompt", () => timeTo(page, "keydown", () => page.keyboard.press("x")), 9);

  await show("&step=1000");
  await page.getByRole("slider", { name: "Step" }).focus();
  await column.time("Scrubbing", () => timeTo(page, "keydown", () => page.keyboard.press("ArrowLeft")), 9);

  const unfold = page.locator(".fold", { hasText: "Show start" }).first().getByText("Show start");
  await column.time("Opening 800 tokens", () => timeTo(page, "click", () => unfold.click()), UNFOLDS);
  await column.time("Scrolling tokens: slowest frame", () => scroll(page), 1);

  await show("&recitation=off");
  await button(page, "Pin to compare").click();
  await show();
  await page.getByLabel("Number of runs").selectOption("50");
  const compare = button(page, "Compare pinned and now");
  await column.time("Experiment, 2 × 50 runs", () => timeTo(page, "click", () => compare.click(), ".experiment:has(.means):not(:has(progress))"), 1);
  column.cells.set("Worker's memory by then, MB", await workerMegabytes(page));
}

function scroll(page: Page): Promise<number> {
  return page.evaluate(async () => {
    scrollTo(0, 0);
    let [last, slowest] = [await new Promise(requestAnimationFrame), 0];
    while (scrollY + innerHeight < document.documentElement.scrollHeight - 1) {
      scrollBy(0, 150);
      const now = await new Promise(requestAnimationFrame);
      [last, slowest] = [now, Math.max(slowest, now - last)];
    }
    return slowest;
  });
}

async function exercise(column: Column, file: string): Promise<void> {
  const { page, run } = column;
  if (run.length > LONGEST_LESSON_RUN) return;
  const setup = `run = "${run}&${freshSeed()}&keys=stable&cache=none"\ncontrols = ["cache", "clock"]\n[goal]\nat_least = { hit_rate = 0.5 }\nseeds = 20`;
  writeFileSync(file, `+++\ntitle = "Timing"\n+++\n## Goal\n\`\`\`lab\n${setup}\nsolution = "cache=sglang&clock=off"\n\`\`\`\nRaise the hit rate.\n`);
  await link(page, "Lessons").click();
  await page.getByLabel("Open a lesson").setInputFiles(file);
  await page.locator(".stage .figure").first().waitFor();
  await settled(page);
  await column.time("Checking an exercise, 20 runs", () => timeTo(page, "submit", () => button(page, "Check").click(), ".outcome > strong"), 1);
  column.cells.set("CLI: `lesson`, 2 × 20 runs", cliMilliseconds("lesson", file));
}

async function log(column: Column, file: string): Promise<void> {
  const { page, run } = column;
  // A file and not a pipe: the largest has 300 MB.
  const output = openSync(file, "w");
  execFileSync("target/release/contextlab", ["run", `${run}&cache=anthropic&at.9.clock=second`, "--requests"], { stdio: ["ignore", output] });
  closeSync(output);
  const loadWorker = async (): Promise<void> => {
    await page.goto("about:blank");
    await open(page, "screen=log");
    await button(page, "Try a sample").click();
    await button(page, "Another log").click();
  };
  const choose = (): Promise<void> => page.getByLabel("Choose files").setInputFiles(file);
  await column.time("Importing its log", () => timeTo(page, "change", choose, ".findings"), 1, loadWorker);
  await column.time("Trying a fix", () => timeTo(page, "click", () => button(page, "Try: freeze the value").first().click(), ".trial"), 1);
  column.cells.set("CLI: `inspect`", cliMilliseconds("inspect", file, "--json"));
  rmSync(file);
}

test("each feature at each size", async ({ page, browser }, info) => {
  const columns: Column[] = [];
  for (const [, run] of SIZES) {
    const column = new Column(page, run);
    await page.goto("about:blank");
    await visits(column, browser);
    await playground(column);
    await exercise(column, info.outputPath("lesson.md"));
    await log(column, info.outputPath("log.jsonl"));
    column.cells.set("CLI: `run`", cliMilliseconds("run", run));
    column.cells.set("CLI: `compare`, 2 × 10 runs", cliMilliseconds("compare", `${run}&recitation=off`, run, "--seeds=10"));
    columns.push(column);
  }
  const features = [...(columns[0]?.cells.keys() ?? [])].toSorted((a, b) => Number(a.startsWith("CLI")) - Number(b.startsWith("CLI")));
  print(["Milliseconds", ...SIZES.map(([name]) => name)], features.map((it) => [it, ...columns.map(({ cells }) => cells.get(it) ?? NaN)]));
});

test("ten times the steps", async ({ page }) => {
  const costs = async (steps: number): Promise<number[]> => {
    const run = (): string => `scenario=stocktake&limit=${steps}&${freshSeed()}`;
    await page.goto("about:blank");
    await open(page, "scenario=intro");
    // Another scenario in between, so that every block has to be tokenised again.
    const timings = await repeat(() => changeFragment(page, `scenario=intro&${freshSeed()}`).then(() => changeFragment(page, run())), 9);
    return [median(timings.map((it) => it.engine + it.paint), Number), await workerMegabytes(page), cliMilliseconds("run", run())];
  };
  const [short, long] = [await costs(50), await costs(500)];
  const row = (name: string, index: number): (string | number)[] => [name, short[index]!, long[index]!, (long[index]! / short[index]!).toFixed(1)];
  print(["Only appending", "50 steps", "500 steps", "Times"], ["Page, ms", "Worker's memory, MB", "CLI, ms"].map(row));
});

test("every screen and lesson page", async ({ page }) => {
  await open(page);
  const rows: (string | number)[][] = [];
  const go = async (name: string, fragment: string): Promise<void> => {
    const arrive = (): Promise<unknown> => page.evaluate((it) => (location.hash = it), fragment);
    const [time, longest] = await longestTask(page, () => timeTo(page, "hashchange", arrive, "main:has(.chapter, .lessons .card):not(:has(.pending, .loading))"));
    rows.push([name, time, longest || "none"]);
  };
  await go("The list of lessons", "screen=lessons");
  await go("The teacher's guide, with all its answers", "screen=guide");
  await link(page, "Lessons").click();
  await page.locator(".lessons a").first().click();
  const [times, longest] = await longestTask(page, async () => {
    const times: number[] = [];
    for (const next = link(page, /^Next/); await settled(page).then(() => next.count()); ) times.push(await timeTo(page, "click", () => next.click()));
    return times;
  });
  rows.push([`Turning a lesson's page, median of ${times.length}`, median(times, Number), longest || "none"]);
  print(["Workshop", "Milliseconds", "Longest task over 50 ms"], rows);
});
