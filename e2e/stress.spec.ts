// A flood of changes, a dead worker, and a download that fails.

import { expect, type Page } from "@playwright/test";

import { SEARCH, test } from "./hosted.js";
import { button, changeFragment, cliSteps, figure, fragment, killWorker, open, workerMegabytes } from "./lab.js";
import { begin, rows } from "./live.js";

// A user's browser limits how often the address may change.
test.use({ launchOptions: { executablePath: process.env.CHROMIUM, ignoreDefaultArgs: ["--disable-ipc-flooding-protection"] } });

/** The vocabulary is a part of it. */
const ENGINE = "**/lab-worker_bg.wasm";

async function expectRun(page: Page, link: string): Promise<void> {
  const tokens = cliSteps(link).reduce((sum, step) => sum + step.prompt_tokens, 0);
  await expect(figure(page, "Hit rate")).toContainText(`${tokens.toLocaleString("en-US")} tokens in`);
}

async function footprint(page: Page): Promise<Record<string, number>> {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("HeapProfiler.collectGarbage");
  const { nodes, jsEventListeners } = await cdp.send("Memory.getDOMCounters");
  const own = await page.evaluate(async () => {
    const address = document.querySelector<HTMLLinkElement>("link[href$='context-lab.js']")!.href;
    const { default: start } = (await import(address)) as { default: () => Promise<{ memory: WebAssembly.Memory }> };
    return (await start()).memory.buffer.byteLength;
  });
  return { nodes, jsEventListeners, own, worker: await workerMegabytes(page) };
}

test("of a thousand quick changes the last wins, and memory stays flat", async ({ page }) => {
  test.setTimeout(180_000);
  const last = "clock=second&keys=shuffled&seed=7&bulk=3";
  const flood = async (from: number, count: number): Promise<Record<string, number>> => {
    await page.evaluate(
      async ({ from, count }) => {
        const type = (id: string, value: number): void => {
          const box = document.querySelector<HTMLInputElement>(`input#${id}`)!;
          box.value = String(value);
          box.dispatchEvent(new Event("change", { bubbles: true }));
        };
        const choose = (name: string, index: number): void => document.querySelectorAll<HTMLElement>(`input[name=${name}]`)[index]!.click();
        const changes = [(n: number) => type("seed", n), (n: number) => type("bulk", 1 + (n % 7)), (n: number) => choose("clock", n % 3), (n: number) => choose("keys", (n >> 2) % 2)];
        const end = [() => type("seed", 7), () => type("bulk", 3), () => choose("clock", 2), () => choose("keys", 1)];
        for (let index = 0; index < count + end.length; index++) {
          (index < count ? changes[index % 4] : end[index - count])!(from + index);
          await new Promise((resolve) => setTimeout(resolve, index % 16));
        }
      },
      { from, count },
    );
    await expectRun(page, last);
    await expect.poll(() => fragment(page), { timeout: 20_000 }).toBe(last);
    return footprint(page);
  };
  await open(page);
  const [warm, later] = [await flood(0, 300), await flood(300, 1000)];
  for (const [name, value] of Object.entries(later)) expect(value, name).toBeLessThanOrEqual(warm[name]! * 1.1);
});

for (const how of ["silently", "by an error"] as const) {
  test(`a worker that dies ${how} is replaced, and the edit, the pin and the experiment go on`, async ({ page }) => {
    await open(page, "scenario=build&step=4");
    await button(page, "Pin to compare").click();
    await page.getByLabel("Edit a message").selectOption("0");
    await page.locator("#editor").fill("Be brief");
    await page.getByLabel("Number of runs").selectOption("1000");
    await button(page, "Compare pinned and now").click();
    await page.locator(".means").waitFor();
    await killWorker(page, how);

    await page.locator("#editor").press("End");
    await page.keyboard.type(", always.");
    await expect(page.locator("#editor")).toHaveValue("Be brief, always.");
    await expect.poll(() => fragment(page)).toContain("always");
    await expectRun(page, fragment(page));
    await expect(page.locator(".experiment")).toContainText("Means of 1000 runs", { timeout: 40_000 });
    await expect(button(page, "Unpin")).toBeVisible();
    await expect(page.getByText("did not load")).toHaveCount(0);
  });
}

test("a worker that keeps dying is started again only when the user asks", async ({ page }) => {
  await open(page);
  for (const seed of [2, 3]) {
    await killWorker(page, "by an error");
    await changeFragment(page, `seed=${seed}`);
  }
  await page.workers().at(-1)!.evaluate(() => void setTimeout(close));
  await expect(page.getByRole("alert")).toContainText("keeps stopping");
  await button(page, "Try again").click();
  await changeFragment(page, "seed=4");
  await expectRun(page, "seed=4");
});

test("a job that dies with its worker keeps what was paid for, and is not sent again", async ({ page, host }) => {
  const server = await host("openai", "gpt-6-luna");
  server.script.push({ calls: [SEARCH] }, "hang");
  await begin(page, "Real model…");
  await expect.poll(() => server.seen.length).toBe(2);
  await killWorker(page, "silently");
  await expect(page.getByRole("alert")).toContainText(/engine stopped.*at most \$1\.00.*is kept/);
  await button(page, "Resume…").click();
  await expect(page.locator(".estimate")).toContainText("About");
  expect([(await rows(page)).length, server.seen.length]).toEqual([1, 2]);
});

test("the controls are painted and work before the engine arrives", async ({ page, context }) => {
  let arrive = (): void => {};
  const arrival = new Promise<void>((resolve) => (arrive = resolve));
  await context.route(ENGINE, (route) => arrival.then(() => route.continue()));
  await page.goto("#scenario=intro");
  await page.waitForFunction(() => performance.getEntriesByName("frame-painted").length > 0);
  await expect(page.getByRole("status")).toContainText("Loading the tokenizer");
  await page.getByRole("radio", { name: "second" }).check();
  arrive();
  await expectRun(page, "scenario=intro&clock=second");
});

for (const fault of ["is refused", "breaks off", "is a login page"] as const) {
  test(`a download of the vocabulary that ${fault} is reported, and can be tried again`, async ({ page, context }) => {
    await context.route(
      ENGINE,
      async (route) => {
        if (fault === "is refused") return route.abort();
        const response = await route.fetch();
        const half = { response, body: (await response.body()).subarray(0, 900_000) };
        return route.fulfill(fault === "breaks off" ? half : { contentType: "text/html", body: "<h1>Sign in</h1>" });
      },
      { times: 1 },
    );
    await page.goto("#scenario=intro");
    await expect(page.getByRole("alert")).toContainText("did not load");
    await button(page, "Try again").click();
    await expectRun(page, "scenario=intro");
    await expect(page.getByRole("alert")).toHaveCount(0);
  });
}
