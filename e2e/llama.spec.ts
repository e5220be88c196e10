// The page against a real llama-server. What the model writes varies; what is asserted must not.

import { execFileSync } from "node:child_process";

import { expect, type Page, test } from "@playwright/test";

import { button, changeFragment, open, option } from "./lab.js";
import { connect, LOCAL_MODEL, number, pickFile, type Row, rows, runLive, save } from "./live.js";

const TOOLS = ["browser_search", "browser_open", "file_read", "file_write", "finish"];
const SHORT = { "Longest reply": "64" };

test.describe.configure({ timeout: 900_000 });

interface Saved {
  steps: { output_ids: number[]; author: { real?: { http: { body: string } } } }[];
}

async function openLocal(page: Page, link: string): Promise<void> {
  await open(page, `scenario=intro&${link}`);
  await connect(page, { provider: "llama-server", url: LOCAL_MODEL });
}

/** Every `timings.cache_n` as it came over the wire, read beside the page and not through it. */
function overhear(page: Page): number[] {
  const reads: number[] = [];
  void page.context().route(`${LOCAL_MODEL}/completion`, async (route) => {
    const response = await route.fetch({ timeout: 0 });
    reads.push(Number(/"cache_n":(\d+)/.exec(await response.text())?.[1]));
    await route.fulfill({ response });
  });
  return reads;
}

test("predicted hits equal cache_n across masks, clocks, dynamic tools and an edit", async ({ page }) => {
  const reads = overhear(page);
  await openLocal(page, "");
  const links = [
    "mask=specified&prefix=browser_&at.3.prefix=file_&at.5.prefix=brow&at.6.mask=auto",
    "mask=specified&prefix=browser_s&clock=second&at.4.clock=tail",
    "mask=specified&tools=dynamic&at.3.tools=fixed&at.5.tools=dynamic",
    "mask=specified&prefix=file_r&at.3.edit.user.1=9,4,渡轮🙂&at.5.edit.result.1=0,0,Note:+",
    "mask=required&errors=erase&at.4.keys=shuffled",
    "mask=auto",
  ];
  // A model may end a run early, so more seeds follow until there are enough requests.
  const all: Row[] = [];
  for (let run = 0; run < links.length || all.length < 30; run++) {
    const link = links[run % links.length] ?? "";
    await changeFragment(page, `scenario=intro&seed=${run}&${link}`);
    const steps = await runLive(page, "Real model…", { "Step cap": "6", ...SHORT });
    await expect(page.getByRole("alert").filter({ hasNotText: /ran out of tokens|reply was empty/ })).toHaveCount(0);
    all.push(...steps);

    const at = (key: string, step: number): string => {
      const values = [...link.matchAll(new RegExp(`(?:at\\.(\\d+)\\.)?${key}=(\\w+)`, "g"))];
      return values.findLast(([, from]) => Number(from ?? 1) <= step)?.[2] ?? "";
    };
    for (const { step, action, mask } of steps.filter(({ step }) => at("mask", step) !== "auto")) {
      expect(TOOLS.filter((tool) => tool.startsWith(at("prefix", step))), link).toContain(action);
      expect(mask).toBe("enforced, obeyed");
    }
  }

  expect(all.map((row) => number(row.predicted))).toEqual(reads);
  expect(all.map((row) => number(row.reported))).toEqual(reads);
  // Both whole hits and broken ones are among them.
  const shares = all.filter((row) => row.step > 1).map((row) => number(row.reported) / number(row.prompt));
  expect([Math.min(...shares) < 0.1, Math.max(...shares) > 0.8]).toEqual([true, true]);
});

test("a real model takes over from the mock, shows what the mask removed, and its run opens again", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await openLocal(page, "mask=specified&prefix=file_r&at.2.prefix=browser_&at.3.prefix=fin&step=2");
  const [asked] = await runLive(page, "Ask a real model here…", SHORT);
  expect(asked).toMatchObject({ step: 2, predicted: "0", reported: "0" });
  await expect(page.locator(".why")).toContainText("did not see the earlier steps");

  // After `browser_`, the mask leaves only the two names, and the model knows many more words.
  await page.locator(".drawn input").first().check();
  const struck = await page.locator(".odds .masked code").allTextContents();
  const left = await page.locator(".odds tbody tr:not(.masked) code").allTextContents();
  const isAllowed = (text: string): boolean => ["search", "open"].some((name) => name.startsWith(text));
  expect(struck.length).toBeGreaterThan(0);
  expect([struck.some(isAllowed), left.every(isAllowed)]).toEqual([false, true]);

  await page.getByText("The exact request").click();
  await button(page, "Copy as curl").click();
  const curl = await page.evaluate(() => navigator.clipboard.readText());
  const answer = execFileSync("sh", ["-c", curl], { encoding: "utf8", stdio: "pipe" });
  expect(answer).toContain(`"tokens_evaluated":${number(asked?.prompt ?? "")}`);

  const [before, file] = [await rows(page), await save(page)];
  expect((JSON.parse(file) as Saved).steps[1]?.output_ids.length).toBeGreaterThan(0);
  const fresh = await context.newPage();
  await openLocal(fresh, "");
  await pickFile(fresh, "Open", file);
  await expect.poll(() => rows(fresh)).toEqual(before);
  expect((await runLive(fresh, "Carry on…")).map((row) => row.action).slice(0, 2)).toEqual([asked?.action, "finish"]);
});

test("a step sent again, and a run resumed after that, are still predicted exactly", async ({ page }) => {
  await openLocal(page, "mask=specified&prefix=browser_s");
  await runLive(page, "Real model…", { "Step cap": "2", ...SHORT });
  const again = await runLive(page, "Ask a real model here…");
  await page.getByLabel("Run", { exact: true }).selectOption("1");
  const resumed = await runLive(page, "Carry on…", { "Step cap": "2" });
  expect([...again, ...resumed].map((row) => row.match)).toEqual(Array(6).fill("equal"));
  expect(number(resumed[3]?.reported ?? "")).toBeGreaterThan(600);
});

test("a prompt that outgrows the server's context is explained", async ({ page }) => {
  await openLocal(page, "bulk=100&step=99");
  await runLive(page, "Ask a real model here…");
  await expect(page.getByRole("alert")).toContainText("does not fit in the model's context");
});

for (const provider of ["chat", "responses", "messages"]) {
  test(`the ${provider} codec talks to llama-server`, async ({ page }) => {
    await open(page, "scenario=intro&step=3");
    await connect(page, { provider, url: `${LOCAL_MODEL}/v1` });
    await option(page, "Masking", "required").check();
    await runLive(page, "Ask a real model here…", { "Longest reply": "24" });
    const [first, second] = await runLive(page, "Carry on…", { "Step cap": "1" });
    await expect(page.getByRole("alert")).toHaveCount(0);
    expect(first?.mask).toContain("only asked for");
    expect(number(second?.reported ?? "")).toBeGreaterThanOrEqual(number(first?.prompt ?? "") - 10);
    expect(["equal", "close"]).toContain(second?.match);
  });
}
