import { expect, type Page, test } from "@playwright/test";
import jsQR from "jsqr";

import { button, figure, link, open, option } from "./lab.js";
import { check, settled, visit } from "./workshop.js";

const ARABIC = `+++
title = "درس <b>التخزين</b>"
language = "ar"
+++

## الساعة <img src=x onerror="window.ran=1">

\`\`\`lab
run = "scenario=intro&clock=second"
controls = ["clock"]
[goal]
at_least = { hit_rate = 0.7 }
solution = "clock=off"
\`\`\`

النسبة {{hit_rate}}. [جرّب](#clock=tail)

<script>window.ran = 1</script>

### عنوان {onclick=window.ran=1}
`;

async function scan(page: Page): Promise<string | undefined> {
  const { size, pixels } = await page.locator("dialog .qr").evaluate((svg: SVGSVGElement) => {
    const size = svg.viewBox.baseVal.width * 4;
    const pen = new OffscreenCanvas(size, size).getContext("2d")!;
    pen.fillStyle = "white";
    pen.fillRect(0, 0, size, size);
    pen.fillStyle = "black";
    pen.setTransform(4, 0, 0, 4, 16, 16);
    pen.fill(new Path2D(svg.querySelector("path")?.getAttribute("d") ?? ""));
    return { size, pixels: [...pen.getImageData(0, 0, size, size).data] };
  });
  return jsQR.default(Uint8ClampedArray.from(pixels), size, size)?.data;
}

test("a shared link locks and hides controls, and its QR code scans", async ({ page }) => {
  await open(page, "scenario=intro&clock=second&step=3");
  await button(page, "Share…").click();
  await page.getByText("Lock or hide controls").click();
  const dialog = page.getByRole("dialog");
  for (const [control, access] of [["All controls", "hidden"], ["Clock in the prompt", "locked"], ["Masking", "editable"]]) {
    await dialog.getByRole("group", { name: control }).getByRole("radio", { name: access }).check();
  }
  const url = await page.getByLabel("Link", { exact: true }).inputValue();
  expect(await scan(page)).toBe(url);

  await page.goto(url);
  await page.reload();
  await expect(page.getByText("Step 3 of")).toBeVisible();
  await expect(page.locator(".controls legend:visible")).toHaveText(["Apply changes to", "Clock in the prompt", "Masking"]);
  await expect(option(page, "Clock in the prompt", "off")).toBeDisabled();
  await expect(page.locator(".why button, .caption button, .step select:visible")).toHaveCount(0);
  await option(page, "Masking", "required").check();
  await expect(page).toHaveURL(/mask=required.*lock=clock/);
});

test("a link reaches a lesson, a page, or a page as it is now", async ({ page }) => {
  await visit(page, "lesson=plan&page=3&hide=staircase");
  await option(page, "todo.md", "off").check();
  await expect(page.locator(".staircase")).toHaveCount(0);
  await button(page, "Share…").click();
  const url = page.getByLabel("Link", { exact: true });
  await expect(url).toHaveValue(/#lesson=plan&page=place&hide=staircase$/);
  await option(page, "Link to", "the lesson").check();
  await expect(url).toHaveValue(/#lesson=plan&hide=staircase$/);
  await option(page, "Link to", "my settings").check();
  await expect(url).toHaveValue(/#recitation=off&lesson=plan&page=place&whole=true/);

  await page.goto("index.html#lesson=nope");
  await expect(page.getByRole("alert")).toContainText("lessons/nope.md is missing");
});

test("a clicker shows the answer and then turns the page, and nothing is kept", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await visit(page, "lesson=prefix");
  const size = (): Promise<number> => page.locator(".prose").first().evaluate((it) => parseFloat(getComputedStyle(it).fontSize));
  const usual = await size();
  await button(page, "Present").click();
  await expect.poll(size).toBeGreaterThan(usual * 1.25);
  const clickUntil = (text: string, selector: string, key = "PageDown"): Promise<void> =>
    expect(async () => {
      await page.keyboard.press(key);
      await expect(page.locator(selector)).toContainText(text, { timeout: 700 });
    }).toPass();
  await clickUntil("The clock changes", ".reason");
  await expect(figure(page, "Hit rate").locator("strong")).toHaveText("0.2%");
  await clickUntil("Repair the prompt", ".reading h2");
  await clickUntil("Move the sentence", ".reason");
  await button(page, "Stop presenting").click();
  await expect(page.locator("#system")).toHaveValue(/^The time is/);
  await expect(page.locator(".reason")).toHaveCount(0);
  await button(page, "Present").click();
  await clickUntil("One helpful line", ".reading h2", "PageUp");
  await button(page, "Stop presenting").click();
  await expect(page.locator(".reason")).toHaveCount(0);
});

test("a lesson works in another origin's iframe", async ({ page, baseURL }) => {
  await page.goto(`${baseURL?.replace("127.0.0.1", "localhost")}licences.txt`);
  await page.evaluate((source) => {
    document.body.replaceChildren(Object.assign(document.createElement("iframe"), { src: source, width: "1100", height: "720" }));
  }, `${baseURL}index.html#lesson=ruts&page=tension&mode=embed`);
  const frame = page.frameLocator("iframe");
  await frame.getByRole("radio", { name: "once" }).check();
  await frame.getByRole("button", { name: "Check" }).click();
  await expect(frame.locator(".outcome")).toContainText("Solved.");
  await expect(frame.locator("header")).toBeHidden();
  await expect(frame.getByRole("link", { name: "Open in Context Lab" })).not.toHaveAttribute("href", /embed/);
});

test("the guide fits 90 minutes, and prints with an answer to every task", async ({ page }) => {
  await visit(page, "screen=guide");
  await page.emulateMedia({ media: "print" });
  const minutes = await page.locator(".guide > .prose td:last-child").allTextContents();
  expect(minutes.reduce((sum, it) => sum + Number(it), 0)).toBe(90);
  await expect(page.locator("header")).toBeHidden();
  expect(await page.locator(".key:has(.yes)").count()).toBe(await page.locator(".key").count());
  await expect(page.locator(".key", { hasText: "Breakpoints: Rolling; Lifetime: 1 hour" })).toBeVisible();
  await expect(page.getByText("Talking points").first()).toBeVisible();
});

for (const source of ["a file", "the hosted folder"]) {
  test(`a teacher's own lesson loads from ${source}, in any language, and runs no script`, async ({ page }) => {
    await page.route(`**/lessons/${encodeURIComponent("درس")}.md`, (route) => route.fulfill({ body: ARABIC }));
    await visit(page, source === "a file" ? "screen=lessons" : "lesson=درس");
    if (source === "a file") {
      const file = (text: string) => ({ name: "درس.md", mimeType: "text/markdown", buffer: Buffer.from(text) });
      await page.getByLabel("Open a lesson").setInputFiles(file(ARABIC.replace("controls", "control")));
      await expect(page.getByRole("alert")).toContainText("line 10: unknown field control");
      await page.getByLabel("Open a lesson").setInputFiles(file(ARABIC));
      await expect(page).toHaveURL(/whole=true/);
      await page.reload();
      await settled(page);
    }
    const text = page.locator(".reading > .prose");
    await expect(text).toContainText("<script>window.ran = 1</script>");
    await expect(text).toHaveCSS("direction", "rtl");
    await expect(page.locator(".kicker")).toHaveText("درس <b>التخزين</b>");
    await expect(page.locator(".reading :is(script, img, [onclick])")).toHaveCount(0);
    await check(page, "Not yet.");
    await link(page, "جرّب").click();
    await check(page, "Solved.");
    expect(await page.evaluate(() => "ran" in window)).toBe(false);
  });
}
