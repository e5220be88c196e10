import { expect, test } from "@playwright/test";

import { changeFragment, cliSteps, expectAccessible, figure, firstVisit, open, rowsWith } from "./lab.js";

test("the site loads at most 1.5 MB, all from its own folder", async ({ page, baseURL }) => {
  const { urls, gzippedBytes } = await firstVisit(page);
  expect(urls.filter((url) => url.endsWith(".wasm"))).toHaveLength(2);
  expect(urls.filter((url) => !url.startsWith(baseURL ?? "?"))).toEqual([]);
  expect(gzippedBytes).toBeLessThanOrEqual(1_500_000);
});

test("the browser and the CLI give the same run", async ({ page }) => {
  await open(page);
  for (const link of [
    "seed=18446744073709551615&temperature=1.7&assume.fade=2.5",
    "seed=7&keys=shuffled&tools=dynamic&cache=vllm&block=16&capacity=9000",
    "seed=8&cache=anthropic&mask=specified&recitation=in-place&at.20.pause=400",
    "seed=9&scenario=build&errors=erase-later&clock=tail&bulk=3&assume.confuse=3",
    "seed=10&scenario=intro&cache=llama-cpp&clock=day&at.3.edit.user.1=0,0,渡轮🙂",
  ]) {
    const steps = cliSteps(link);
    const count = (tokens: number): string => tokens.toLocaleString("en-US");
    for (const [index, step] of steps.entries()) {
      await changeFragment(page, `${link}&step=${index + 1}`);
      const [figures, action] = await page.locator(".step-figures, .taken code").allTextContents();
      expect(figures).toContain(`${count(step.prompt_tokens)} in, ${count(step.output_tokens)} out`);
      expect(figures).toContain(`${count(step.cached_tokens)} from cache`);
      expect(action).toBe(step.tool ?? "text reply");
    }
    expect(await rowsWith(page, "new")).toBe(steps.length);
    await page.locator(".tokens .output").first().hover();
    await expect(page.locator("[role=tooltip] dd").first()).toHaveText(`${steps.at(-1)?.output_ids[0]}`);
  }
});

test("run-painted comes when the new run is on the page, and the last of many changes wins", async ({ page }) => {
  await open(page);
  await page.evaluate(async () => {
    for (let seed = 2; seed < 40; seed++) {
      location.hash = `seed=${seed}`;
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
  await expect(page.getByLabel("Seed", { exact: true })).toHaveValue("39");
  const tokens = cliSteps("seed=39").reduce((sum, step) => sum + step.prompt_tokens, 0);
  await expect(figure(page, "Hit rate")).toContainText(tokens.toLocaleString("en-US"));

  await changeFragment(page, "scenario=intro&clock=second");
  expect(await rowsWith(page, "new")).toBe(cliSteps("scenario=intro&clock=second").length);
  expect(await page.locator(".miss").allTextContents()).toEqual(["first miss"]);
});

for (const colorScheme of ["light", "dark"] as const) {
  for (const width of [390, 820, 1280]) {
    test(`${colorScheme} at ${width} px is accessible and does not overflow`, async ({ page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await open(page, "cache=anthropic&tools=dynamic&mask=specified&at.9.errors=erase&step=30");
      await page.getByRole("button", { name: "mock" }).first().click();
      await expect(page.getByLabel("Fade")).toBeInViewport();

      await expectAccessible(page);
    });
  }
}
