import { expect, type Page, test } from "@playwright/test";

import { button, cliSteps, expectAccessible, figure, fragment, link, option } from "./lab.js";
import { check, settled, visit } from "./workshop.js";

type Answer = (page: Page) => Promise<unknown>;

const typed = (text: string): Answer => (page) => page.locator("#answer").fill(text);
const token = (text: RegExp): Answer => (page) => page.locator(".picker label").filter({ hasText: text }).first().click();
const cause = (name: string): Answer => (page) => option(page, "The cause", name).check();
const flip = (group: string, name: string): Answer => (page) => option(page, group, name).check();
const pick = (menu: string, label: string): Answer => (page) => page.getByLabel(menu, { exact: true }).selectOption({ label });
const enter = (box: string, text: string): Answer => async (page) => {
  await page.getByLabel(box, { exact: true }).fill(text);
  await page.keyboard.press("Tab");
};
const edit = (id: string, from: string | RegExp, to: string): Answer => async (page) => {
  await expect(page.locator(`#${id}`)).toHaveValue(new RegExp(from));
  await page.locator(`#${id}`).fill((await page.locator(`#${id}`).inputValue()).replace(from, to));
};
const all = (...answers: Answer[]): Answer => async (page) => {
  for (const answer of answers) await answer(page);
};
const masks = (...groups: string[]): Answer =>
  all(...["tickets", "look up", "refund", "done"].map((phase, index) => pick(phase, groups[index] ?? "")));

/** For each exercise: a plausible wrong answer, what is then said, and from there the way to a right one. */
const ANSWERS: Record<string, [Answer, string, Answer]> = {
  "loop/bill": [typed("1.94"), "no cache at all", typed("$0,29")],
  "loop/break": [token(/^It,/), "comes later", token(/^5, token 24/)],
  "prefix/repair": [
    edit("system", /^(The time is \{\{now\}\}\. )(.*)/, "$2 $1"),
    "changed in the system prompt",
    all(edit("system", /The time.*/, ""), edit("task", /$/, " It is {{now}}.")),
  ],
  "prefix/breakpoints": [pick("Breakpoints", "Rolling"), "The cache still breaks", pick("Lifetime", "1 hour")],
  "prefix/fault": [cause("tools changed"), "different tools", cause("key order changed")],
  "mask/break": [token(/^read,/), "comes earlier", token(/^file,/)],
  "mask/states": [masks("required", "required", "required", "required"), "wastes steps", masks("desk_", "orders_", "billing_", "finish")],
  "files/fault": [cause("no room in the cache"), "outgrew the cache", cause("oldest steps dropped")],
  "files/batch": [enter("Batch", "12"), "Too much stays", enter("Batch", "4")],
  "plan/repair": [edit("task", "40", "1"), "how much is sent", edit("task", "every 1", "every 6")],
  "plan/place": [flip("todo.md", "off"), "most often fails", flip("todo.md", "append")],
  "errors/fault": [cause("no room in the cache"), "Not that", cause("history edited")],
  "errors/tension": [flip("Failed steps", "erase"), "wastes steps", all(flip("Failed steps", "keep"), enter("Temperature", "1"))],
  "ruts/tension": [flip("Variation", "off"), "applicant 13", flip("Variation", "once")],
  "capstone/bill": [typed("0.83"), "no cache at all", typed("1.04")],
  "capstone/rescue": [
    all(flip("Clock in the prompt", "at the end"), flip("JSON key order", "stable"), flip("Tool list", "fixed"), pick("Breakpoints", "Rolling")),
    "most often fails",
    all(flip("Old results", "to a file"), flip("todo.md", "append")),
  ],
};

test("a learner plays every lesson, and only the right answers pass", async ({ page }) => {
  test.setTimeout(300_000);
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`));
  await page.setViewportSize({ width: 1280, height: 720 });
  await visit(page, "screen=lessons");
  await page.locator(".lessons a").first().click();

  const played: string[] = [];
  while (!fragment(page).includes("screen=lessons")) {
    await expect(page).toHaveURL(/whole=true/);
    await settled(page);
    const keys = new URLSearchParams(fragment(page));
    const name = `${keys.get("lesson")}/${keys.get("page")}`;
    await test.step(name, async () => {
      await expect(page.locator(".reason, .banner:visible:not(:has-text('overflowed'), :has-text('endless'))")).toHaveCount(0);
      if (await button(page, "Try it").isVisible()) {
        await expect(button(page, "Try it")).toBeDisabled();
        await page.locator(".options input").last().check();
        await button(page, "Try it").click();
        await expect(page.locator(".outcome > strong")).toContainText("guessed");
      } else if (await button(page, "Check").isVisible()) {
        const [wrong, said, right] = ANSWERS[name] ?? [];
        await check(page, "Not yet.");
        await button(page, "Hint").click();
        await expect(page.locator(".hint")).toBeVisible();
        await wrong?.(page);
        await check(page, "Not yet.");
        await expect(page.locator(".outcome")).toContainText(said ?? "an answer in this test");
        await right?.(page);
        await check(page, "Solved.");
        played.push(name);
      } else {
        return;
      }
      await expect(page.locator(".reason")).toBeVisible();
      await settled(page);
    });
    await expect(page.locator(".reading")).not.toContainText("unknown");
    if (keys.get("page") === "code") await expect(page.locator(".reading")).toContainText("How strong is the evidence?");
    const url = page.url();
    await page.locator(".pager > a").last().click();
    await expect(page).not.toHaveURL(url);
  }
  expect(played).toEqual(Object.keys(ANSWERS));
  await expect(page.locator(".lessons .done")).toHaveCount(8);
  expect(errors).toEqual([]);
});

test("a figure in the text is the run's own", async ({ page }) => {
  await visit(page, "lesson=loop&page=bill");
  const tokens = cliSteps("").reduce((sum, step) => sum + step.cached_tokens, 0);
  await expect(page.locator(".reading table")).toContainText(`${tokens.toLocaleString("en-US")}exact`);
});

test("changing a setting that the exercise does not offer is no solution", async ({ page }) => {
  await visit(page, "lesson=prefix&page=breakpoints&pause=5&breakpoints=automatic");
  await check(page, "Not yet.");
  await expect(page.locator(".outcome")).toContainText("pause was changed");
  await button(page, "Start again").click();
  await button(page, "Show solution").click();
  await expect(page.getByLabel("Lifetime")).toHaveValue("1h");
  await expect(page.locator(".outcome .yes")).toHaveCount(1);
  await expect(page.locator(".pager .solved")).toHaveCount(0);
  await page.locator(".pager [aria-current]").click();
  await expect(page).toHaveURL(/ttl=1h.*whole=true/);
});

test("a lesson can be done at 390 px with the keyboard alone", async ({ page }) => {
  const tabTo = async (selector: string): Promise<void> => {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      if (await page.locator(selector).and(page.locator(":focus")).count()) return expect(page.locator(":focus")).toBeInViewport();
    }
    throw new Error(`${selector} cannot be reached`);
  };
  const next = async (title: string): Promise<void> => {
    await tabTo(".pager > a:last-child");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("heading", { name: title, exact: true })).toBeFocused();
    await settled(page);
    await expectAccessible(page);
  };
  await page.setViewportSize({ width: 390, height: 800 });
  await visit(page, "lesson=loop");
  await next("A longer task");
  await tabTo(".options input");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(page.locator(".outcome")).toContainText("You guessed right");
  await next("What a KV cache stores");
  await next("Work out the bill");
  await tabTo("#answer");
  await page.keyboard.type("0.3\n");
  await expect(page.locator(".outcome")).toContainText("Solved.");
  await next("Find the break");
  await tabTo(".picker input");
  for (let presses = 0; presses < 24; presses++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect(page.locator(".outcome")).toContainText("Solved.");
  await next("In real code");
  await expect(link(page, "Next lesson")).toBeVisible();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`every kind of view is accessible in the ${colorScheme} theme`, async ({ page }) => {
    test.setTimeout(180_000);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: colorScheme === "light" ? 1280 : 390, height: 720 });
    for (const place of ["mask&page=states", "mask&page=break", "prefix&page=repair&mode=embed", "files&page=fault&mode=present"]) {
      await visit(page, `lesson=${place}`);
      await check(page, "Not yet.");
      await button(page, "Hint").click();
      await expectAccessible(page);
      await button(page, "Show solution").click();
      await settled(page);
      await expectAccessible(page);
    }
    await visit(page, "lesson=mask&page=modes");
    await expect(page.locator(".choices")).toBeVisible();
    await expect(figure(page, "Cost")).toHaveCount(0);
    await button(page, "Share…").click();
    await page.getByText("Lock or hide controls").click();
    await expectAccessible(page);
    await button(page, "Close").click();
    for (const screen of ["lessons", "guide"]) {
      await visit(page, `screen=${screen}`);
      await expectAccessible(page);
    }
  });
}
