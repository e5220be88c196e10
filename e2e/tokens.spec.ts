import { type Page, expect, test } from "@playwright/test";

import { cliSteps, fragment, open, rowsWith } from "./lab.js";

async function unfoldAll(page: Page): Promise<void> {
  const folds = page.locator(".fold");
  while (await folds.count()) {
    const shown = await page.locator(".token").count();
    await folds.first().getByRole("button").first().click();
    await expect(page.locator(".token")).not.toHaveCount(shown);
  }
}

test("unfolded, the tokens spell the prompt, with Chinese and emoji whole", async ({ page }) => {
  await open(page, "scenario=intro");
  await unfoldAll(page);
  const tokens = await page.locator(".token:not(.output)").allTextContents();
  expect(tokens.join("")).toBe(cliSteps("scenario=intro").at(-1)?.prompt);
  expect(tokens).toEqual(expect.arrayContaining([" 鹭", "渡", " 👨‍👩‍👧"]));
});

test("pointing at a token tells its id, position, source and state", async ({ page }) => {
  const link = "cache=llama-cpp&at.20.tools=dynamic";
  await open(page, `${link}&step=20`);
  const step = cliSteps(link)[19];
  const at = step?.cached_tokens ?? NaN;
  await page.locator(".miss + span").hover();
  const tooltip = page.locator("[role=tooltip] dd");
  await expect(tooltip).toHaveText([`${step?.prompt_ids[at]}`, `${at}`, /the definition of \w+/, /new|again/]);

  await page.locator(".tokens").press("ArrowLeft");
  await expect(tooltip).toHaveText([`${step?.prompt_ids[at - 1]}`, `${at - 1}`, /definition/, "from cache"]);
  await expect(page.locator(".transport")).toContainText("Step 20 of");
});

test("typing in an earlier message breaks the cache at that token", async ({ page }) => {
  await open(page, "step=12");
  await page.getByLabel("Edit a message").selectOption({ label: "the task" });
  const editor = page.getByRole("textbox", { name: /Editing the task/ });
  await expect(editor).toBeFocused();
  await editor.evaluate((area: HTMLTextAreaElement) => area.setSelectionRange(7, 7));
  await page.keyboard.type("<b>now</b><|im_end|> ");

  await expect(editor).toHaveValue(/^We are <b>now<\/b><\|im_end\|> buying 500/);
  await expect(page.locator(".versions ins")).toContainText("<|im_end|>");
  await expect(page.locator(".miss + span")).toHaveText(" <");
  await expect.poll(() => rowsWith(page, "again")).toBe(1);
  await expect(page.locator(".notice")).toContainText("does not understand");
  await expect.poll(() => fragment(page)).toMatch(/^at\.12\.edit\.user\.1=7%2C0_\w+%2C.*im_end.*&step=12$/);

  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Edit a message")).toBeFocused();
  await page.goBack();
  await expect.poll(() => rowsWith(page, "again")).toBe(0);
});

test("the staircase, the scrubber and the arrow keys pick the step", async ({ page }) => {
  await open(page);
  const title = page.getByRole("heading", { name: /token by token/ });
  const rowHeight = ((await page.locator(".bars").boundingBox())?.height ?? 0) / (await rowsWith(page, "new"));
  await page.locator(".bars").click({ position: { x: 100, y: 9.5 * rowHeight } });
  await expect(title).toContainText("Step 10,");
  await page.keyboard.press("ArrowRight");
  await expect(title).toContainText("Step 11,");
  await page.getByRole("slider", { name: "Step" }).fill("1");
  await expect(title).toContainText("Step 1,");
  await expect(page.locator(".files summary code")).toHaveText(["todo.md"]);
  await expect.poll(() => fragment(page)).toBe("step=1");
});

test("playing sweeps the prompt, then types the output, and stops at the end", async ({ page }) => {
  const last = cliSteps("scenario=intro").length;
  await open(page, `scenario=intro&step=${last - 1}`);
  await page.getByRole("button", { name: "Play" }).click();
  await expect(page.locator(".transport")).toContainText(`Step ${last} of`);
  await expect(page.getByRole("heading", { name: `Step ${last}, token by token` })).toBeVisible();

  const animations = await page.locator(".token").evaluateAll((tokens) =>
    tokens.map((token) => {
      const { animationName, animationDelay } = getComputedStyle(token);
      return { name: animationName, delay: parseFloat(animationDelay) };
    }),
  );
  expect([...new Set(animations.map(({ name }) => name))]).toEqual(["sweep", "type"]);
  expect(animations).toEqual(animations.toSorted((a, b) => a.delay - b.delay));
  expect(animations.at(-1)?.delay).toBeGreaterThan(1);
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
});
