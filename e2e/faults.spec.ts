// Whatever goes wrong, the user is told what to do, keeps the run, and can go on.

import { expect } from "@playwright/test";

import { FINISH, OPEN, SEARCH, test } from "./hosted.js";
import { button, figure } from "./lab.js";
import { begin, box, rows, runLive, start } from "./live.js";
import { type Fault, KEY } from "./stand-ins/index.js";

const MESSAGES: [Fault[], RegExp][] = [
  [["quota"], /out of credit.*add credit/],
  [["overloaded", "overloaded", "overloaded"], /overloaded.*Resume later/],
  [["overflow"], /does not fit.*Shorten/],
  [["cut"], /broke off.*Resume/],
  [["stream-error"], /(failed in the middle|overloaded).*Resume/],
  [["redirect"], /redirected.*final URL/],
  [["html"], /not one of this API.*Check the base URL/],
];

for (const [vendor, model] of [
  ["anthropic", "claude-haiku-5-5"],
  ["openai", "gpt-6-luna"],
  ["gemini", "gemini-3.8-flash"],
  ["openrouter", "anthropic/claude-haiku-5.5"],
] as const) {
  test(`each fault of ${vendor} is explained, and the run resumes after it`, async ({ page, host }) => {
    const server = await host(vendor, model);
    let opener = "Real model…";
    for (const [index, [faults, message]] of MESSAGES.entries()) {
      server.script.push({ calls: [SEARCH] }, ...faults);
      expect(await runLive(page, opener)).toHaveLength(index + 1);
      await expect(page.getByRole("alert")).toContainText(message);
      opener = "Resume…";
    }
    server.script.push({ calls: [FINISH] });
    expect(await runLive(page, opener)).toHaveLength(MESSAGES.length + 1);
    await expect(page.getByRole("alert")).toHaveCount(0);
    expect(server.seen.filter(({ path }) => path.includes("elsewhere"))).toEqual([]);
  });

  test(`a key that ${vendor} refuses is named as the cause, and never shown`, async ({ page, host }) => {
    const server = await host(vendor, model, { key: "sk-wrong-0123456789" });
    await runLive(page, "Real model…");
    await expect(page.getByRole("alert")).toContainText("did not accept the key");
    expect(await page.content()).not.toContain("sk-wrong");
    server.seen.length = 0;
    expect(await runLive(page, "Resume…", { "API key": ` ${KEY}\t` })).toHaveLength(1);
  });
}

test("a refusal of this origin is explained", async ({ page, host }) => {
  const server = await host("vllm", "Qwen/Qwen3-8B");
  server.allowsOrigin = false;
  await runLive(page, "Real model…");
  await expect(page.getByRole("alert")).toContainText(/CORS.*--allowed-origins/);
});

test("a rate limit is waited out for as long as the server asks", async ({ page, host }) => {
  const server = await host("anthropic", "claude-haiku-5-5");
  server.script.push("rate-limit", { calls: [FINISH] });
  await begin(page, "Real model…");
  await expect(page.getByRole("status")).toContainText("Trying again in 2 s");
  await expect.poll(() => rows(page)).toHaveLength(1);
  expect((server.seen[1]?.time ?? 0) - (server.seen[0]?.time ?? 0)).toBeGreaterThanOrEqual(1990);
});

test("Stop aborts the request, and counts it as spent", async ({ page, host }) => {
  const server = await host("openai", "gpt-6.2-sol");
  server.script.push({ calls: [SEARCH] }, "hang", { calls: [FINISH] });
  await begin(page, "Real model…");
  await expect.poll(() => server.seen.length).toBe(2);
  await button(page, "Stop").click();
  await expect.poll(() => server.seen[1]?.aborted).toBe(true);
  // The longest reply alone would cost $0.04.
  await expect(page.getByRole("alert")).toContainText(/That cost at most \$0\.0[45]/);
  expect(await runLive(page, "Resume…")).toHaveLength(2);
});

test("a malformed call is explained, and the model is told", async ({ page, host }) => {
  const server = await host("anthropic", "claude-haiku-5-5");
  server.script.push({ calls: [{ name: "browser_open", arguments: '{"url": ' }] }, { calls: [OPEN] });
  await runLive(page, "Real model…", { "Step cap": "1" });
  await expect(page.locator(".real-reply")).toContainText("malformed, so it was not run");
  await runLive(page, "Carry on…");
  expect(server.seen[1]?.raw).toContain("a call must be JSON");
});

for (const [vendor, model] of [["anthropic", "claude-sonnet-5-5"], ["openai", "gpt-6-luna"]] as const) {
  test(`a reply of ${model} that is only thinking ends nothing, and is not sent back`, async ({ page, host }) => {
    const server = await host(vendor, model);
    server.script.push({}, { calls: [FINISH] });
    await runLive(page, "Real model…");
    await expect(page.getByRole("alert")).toContainText("The reply was empty");
    expect(await runLive(page, "Resume…")).toHaveLength(2);
    expect(server.seen[1]?.raw).not.toMatch(/"type":"(thinking|reasoning)"/);
  });
}

test("the caps are on by default, and no price in a link gets round them", async ({ page, host }) => {
  const server = await host("anthropic", "claude-fable-5-2", { link: "clock=second&price.input=0&price.output=0&price.write=0" });
  server.script.push(...Array.from({ length: 60 }, () => ({ calls: [SEARCH] })));
  await button(page, "Real model…").click();
  await expect(page.locator(".estimate")).toContainText(/About \$\d.*20 requests/);
  await expect(box(page, "Spend cap, $")).toHaveValue("1.00");
  expect(server.seen).toEqual([]);

  await box(page, "Spend cap, $").fill("0.01");
  await expect(page.locator(".estimate")).toContainText("allows no more");
  await start(page, { "Spend cap, $": "$0.30" });
  await expect(page.getByRole("alert")).toContainText("The spend cap of $0.300 allows no more");
  await expect.poll(() => rows(page)).toHaveLength(server.seen.length);
  const cost = Number((await figure(page, "Cost").locator("strong").innerText()).slice(1));
  expect([cost > 0.05, cost <= 0.3]).toEqual([true, true]);

  const before = server.seen.length;
  expect(await runLive(page, "Resume…", { "Spend cap, $": "50" })).toHaveLength(before + 20);
});
