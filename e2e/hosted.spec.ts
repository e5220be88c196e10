// What only hosted APIs do, against stand-ins that refuse what they refuse.

import { expect } from "@playwright/test";

import { call, FINISH, OPEN, SEARCH, test, WRITE } from "./hosted.js";
import { button, changeFragment, cliSteps, figure, option } from "./lab.js";
import { begin, box, number, rows, runLive, settle, start } from "./live.js";
import type { Vendor } from "./stand-ins/index.js";

interface Target {
  vendor: Vendor;
  model: string;
  provider?: string;
  /** What becomes of a mask for a group. */
  group: string;
}

const TARGETS: Target[] = [
  { vendor: "anthropic", model: "claude-opus-5-5", group: "only asked for" },
  { vendor: "anthropic", model: "claude-haiku-5-5", group: "partly enforced" },
  { vendor: "anthropic", model: "claude-sonnet-4-6", group: "partly enforced" },
  { vendor: "openai", model: "gpt-6.2-sol", group: "enforced" },
  { vendor: "openai", model: "gpt-4o-mini", group: "enforced" },
  { vendor: "openai", model: "gpt-5.6-sol", provider: "chat", group: "enforced" },
  { vendor: "openai", model: "gpt-5.1", provider: "chat", group: "enforced" },
  { vendor: "deepseek", model: "deepseek-flash", group: "partly enforced" },
  { vendor: "gemini", model: "gemini-3.8-flash", group: "partly enforced" },
  { vendor: "openrouter", model: "anthropic/claude-haiku-5.5", group: "partly enforced" },
  { vendor: "ollama", model: "qwen3", group: "only asked for" },
  { vendor: "vllm", model: "Qwen/Qwen3-8B", group: "partly enforced" },
];

const EVERY_CONTROL = [
  "mask=specified&clock=second&keys=shuffled&errors=erase-later&breakpoints=automatic&ttl=1h&retention=12h",
  "mask=required&tools=dynamic&recitation=in-place&errors=erase&breakpoints=system&observations=window&recent=1&batch=1",
  "at.13.edit.reply.12=0,3,&at.14.edit.user.1=0,9999,&at.15.edit.reply.2=9,0,+&breakpoints=none&at.14.observations=offload&recent=1&batch=1",
];

for (const { vendor, model, provider, group } of TARGETS) {
  test(`${model} on ${provider ?? vendor} does the task, and takes every control`, async ({ page, host }) => {
    const server = await host(vendor, model, { provider, link: "scenario=intro&bulk=40&at.2.mask=specified&at.3.mask=auto" });
    server.script.push(
      { text: "Both at once.", calls: [SEARCH, OPEN] },
      { calls: [OPEN] },
      { calls: [{ name: "file_write", arguments: '{"path": "answer.md", ' }] },
      { calls: [WRITE] },
      { calls: [FINISH] },
    );
    const steps = await runLive(page, "Real model…");
    expect(steps.map((step) => step.action)).toEqual([SEARCH, OPEN, WRITE, WRITE, FINISH].map((it) => it.name));
    expect(steps[1]?.mask).toBe(`${group}, obeyed`);
    await expect(figure(page, "Checks")).toContainText("2 of 2");
    if (vendor === "ollama" || vendor === "vllm") {
      expect(steps.map((step) => step.reported)).toEqual(Array(5).fill("unknown"));
    } else {
      expect(number(steps[4]?.reported ?? "")).toBeGreaterThan(1000);
      expect(["equal", "close"]).toContain(steps[4]?.match);
    }

    // On top of the mock's history.
    for (const link of EVERY_CONTROL) {
      await changeFragment(page, `${link}&step=12`);
      await expect(page.locator(".transport")).toContainText("Step 12 of");
      const plan = call("file_write", { path: "todo.md", content: "- look" });
      server.script.push({ text: "Hm.", calls: [plan, OPEN] }, { calls: [SEARCH] }, { calls: [SEARCH] }, { calls: [SEARCH] });
      await button(page, "Ask a real model here…").click();
      await option(page, "Send", "from 12 on").check();
      await start(page, { "Step cap": "4", "Spend cap, $": "20" });
      await settle(page);
      expect((await rows(page)).map((step) => step.step), link).toEqual([12, 13, 14, 15]);
    }
  });
}

test("thinking and parallel calls go back as they came, and are dropped once their context changes", async ({ page, host }) => {
  const server = await host("anthropic", "claude-opus-5-5", { link: "scenario=intro&at.3.clock=second" });
  server.script.push({ text: "Both.", calls: [SEARCH, OPEN] }, { calls: [OPEN] }, { calls: [WRITE] });
  await runLive(page, "Real model…", { "Step cap": "3" });
  const [, reply, results] = server.seen[1]?.body.messages as { content: { type: string }[] }[];
  expect(reply?.content.map((block) => block.type)).toEqual(["thinking", "text", "tool_use", "tool_use"]);
  expect(results?.content.map((block) => block.type)).toEqual(["tool_result", "tool_result"]);
  await expect(page.locator(".real-reply")).toContainText("dropped earlier thinking");
});

test("a call outside the mask is not run, and prose does not end a run that must call", async ({ page, host }) => {
  const server = await host("ollama", "qwen3", { link: "scenario=intro&mask=specified" });
  server.script.push({ calls: [WRITE] }, { text: "No." }, { calls: [SEARCH] });
  const steps = await runLive(page, "Real model…", { "Step cap": "3" });
  expect(steps.map((step) => step.mask.split(", ")[1])).toEqual(["not obeyed", "not obeyed", "obeyed"]);
  await expect(page.locator(".files")).toContainText("No files yet");
  expect(server.seen[1]?.raw).toContain("file_write is not allowed");
  expect(server.seen.filter(({ body }) => "tool_choice" in body)).toEqual([]);
});

test("after a text answer to the user, the next request is no prefill", async ({ page, host }) => {
  const answer = cliSteps("mask=required").findIndex((step) => step.tool === null) + 1;
  const link = `mask=required&at.${answer + 1}.mask=auto&step=${answer}`;
  const server = await host("anthropic", "claude-haiku-5-5", { link });
  server.script.push({ text: "Noted." }, { calls: [SEARCH] });
  await button(page, "Ask a real model here…").click();
  await option(page, "Send", /^from/).check();
  await start(page, { "Step cap": "2" });
  await settle(page);
  expect(server.seen.map(({ body }) => body.tool_choice)).toEqual([{ type: "none" }, undefined]);
  expect((await rows(page)).map((step) => step.action)).toEqual(["text reply", "browser_search"]);
});

test("a paused run takes new settings and edits from its next step, and keeps the old ones", async ({ page, host }) => {
  const server = await host("openai", "gpt-6-luna", { link: "scenario=intro&bulk=20&step=5" });
  server.script.push({ calls: [SEARCH] }, { calls: [SEARCH] });
  const [first] = await runLive(page, "Ask a real model here…");
  await option(page, "Clock in the prompt", "second").check();
  await page.getByLabel("Edit a message").selectOption({ label: "the task" });
  await page.getByLabel("Editing the task from step 6 on").fill("Count the herons.");
  const steps = await runLive(page, "Carry on…", { "Step cap": "1" });
  expect([steps[0], steps[1]?.reported]).toEqual([first, "0"]);
  expect(server.seen.map(({ raw }) => /It is now.*Count the herons/.test(raw))).toEqual([false, true]);

  await option(page, "Apply changes to", "whole run").check();
  await option(page, "JSON key order", "shuffled").check();
  await expect(page.locator(".all-steps")).toHaveCount(0);
  await page.getByLabel("Run", { exact: true }).selectOption("1");
  await expect.poll(() => rows(page)).toEqual(steps);
});

for (const [factor, link, removed] of [
  ["its errors", "scenario=intro&step=4", "503 Service Unavailable"],
  ["its plan", "scenario=intro&step=4", "todo.md"],
] as const) {
  test(`a probe sends one step with and without ${factor}, and resumes where it broke off`, async ({ page, host }) => {
    const server = await host("deepseek", "deepseek-flash", { link });
    server.script.push({ calls: [SEARCH] }, { calls: [OPEN] }, { text: "Hm." }, "cut", { calls: [OPEN] });
    await button(page, "Ask a real model here…").click();
    await option(page, "Send", "probe 4").check();
    await option(page, "With and without", factor).check();
    await start(page, { "Samples of each": "2" });
    await settle(page);
    await runLive(page, "Resume…");
    expect(server.seen.map(({ raw }) => raw.includes(removed))).toEqual([true, false, true, false, false]);
    expect(server.seen.every(({ raw }) => raw.includes("Ferry timetable: Heron Island"))).toBe(true);
    await expect(page.locator(".probe tbody tr").first().locator("th, .real")).toHaveText([/browser_open/, "0 of 2", "2 of 2"]);
    await expect(page.locator(".probe tfoot .real")).toHaveText(factor === "its errors" ? ["0 of 2", "2 of 2"] : []);
  });
}

test("a probe with nothing to take out cannot be started", async ({ page, host }) => {
  await host("deepseek", "deepseek-flash", { link: "scenario=intro&step=2" });
  await button(page, "Ask a real model here…").click();
  await option(page, "Send", "probe 2").check();
  await expect(page.locator(".estimate")).toContainText("No call has failed before step 2");
  await expect(button(page, "Start")).toBeDisabled();
});

test("an unknown model says what was assumed, and its price can be corrected", async ({ page, host }) => {
  const server = await host("anthropic", "claude-opus-5-6");
  await button(page, "Real model…").click();
  await expect(page.getByRole("dialog")).toContainText("Assumed: the rules and abilities of current claude models");
  await button(page, "List models").click();
  await expect(page.locator("#models option").first()).toHaveAttribute("value", /^claude-/);
  await expect(box(page, "Model")).toHaveValue("claude-opus-5-6");
  await button(page, "Close").click();

  server.script.push({ text: "No." });
  const prices = { "Input, $/M": "0", "Cache read, $/M": "0", "Write, $/M": "0", "Output, $/M": "0" };
  await begin(page, "Real model…", prices);
  await settle(page);
  await expect(figure(page, "Cost").locator("strong")).toHaveText("$0.00");
});
