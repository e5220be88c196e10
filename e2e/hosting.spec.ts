import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

import { expect, type Page, test as base } from "@playwright/test";

import { button, figure, link, open } from "./lab.js";
import { check, settled } from "./workshop.js";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };

interface Host {
  url: string;
  folder: string;
  /** A slow host answers nothing, and keeps the connection open. */
  state: "up" | "down" | "slow";
}

/** A copy of the site under a sub-path of a host that lets browsers keep files, as GitHub Pages does. */
const test = base.extend<{ host: Host }>({
  serviceWorkers: "allow",
  host: async ({ browserName }, use, info) => {
    const host: Host = { url: "", folder: info.outputPath(browserName), state: "up" };
    cpSync("dist", host.folder, { recursive: true });
    const server = createServer((request, response) => {
      if (host.state === "down") request.destroy();
      if (host.state !== "up") return;
      const file = decodeURI(request.url ?? "").replace("/a/b/", "") || "index.html";
      try {
        const body = readFileSync(join(host.folder, file));
        response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain", "cache-control": "max-age=600" }).end(body);
      } catch {
        response.writeHead(404).end();
      }
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    host.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/a/b/`;
    await use(host);
    server.close().closeAllConnections();
  },
});

async function firstVisit(page: Page, host: Host): Promise<void> {
  await page.goto(host.url);
  await expect(page.locator("html")).toHaveAttribute("data-offline", "ready", { timeout: 30_000 });
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Network.clearBrowserCache");
}

function rewrite(host: Host, file: string, from: string, to: string): void {
  writeFileSync(join(host.folder, file), readFileSync(join(host.folder, file), "utf8").replaceAll(from, to));
}

function deployAnew(host: Host): void {
  const old = readdirSync(host.folder).find((name) => name.startsWith("app-")) ?? "";
  renameSync(join(host.folder, old), join(host.folder, "app-new"));
  for (const file of ["index.html", "service-worker.js"]) rewrite(host, file, old, "app-new");
}

const build = (page: Page): Promise<string | null> => page.locator("script[src]").first().getAttribute("src");

test("after one visit to the playground, all of the site works offline", async ({ page, host }) => {
  writeFileSync(join(host.folder, "lessons/mine.md"), '+++\ntitle = "Added by a teacher"\n+++\nHello.');
  rewrite(host, "lessons/index.txt", "capstone.md\n", "capstone.md\r\nmine\r\n");
  await firstVisit(page, host);
  host.state = "down";
  await page.reload();
  await page.getByLabel("Run", { exact: true }).selectOption({ label: "Stable prefix" });
  await expect(figure(page, "Predicted")).toContainText("real steps");
  await link(page, "Lessons").click();
  await expect(page.locator(".lessons a")).toHaveCount(9);
  await page.goto(`${host.url}index.html#lesson=loop&page=cache`);
  await expect.poll(() => page.locator(".reading img").evaluate((it: HTMLImageElement) => it.naturalWidth)).toBeGreaterThan(0);

  host.state = "slow";
  await page.goto(`${host.url}#lesson=loop&page=bill`);
  await page.getByLabel("Cost, in dollars").fill("0.29");
  await check(page, "Solved.");
});

test("a new deployment replaces the old one, and breaks no open tab", async ({ page, host, context }) => {
  await firstVisit(page, host);
  const [old, oldTab] = [await build(page), await context.newPage()];
  await oldTab.goto(`${host.url}#lesson=loop&page=bill`);
  await oldTab.getByLabel("Cost, in dollars").fill("0.29");
  await check(oldTab, "Solved.");

  deployAnew(host);
  rewrite(host, "lessons/loop.md", "The loop and the cache", "A new title");
  await page.reload();
  await button(page, "Reload").click({ timeout: 30_000 });
  await expect.poll(() => build(page)).toContain("app-new");
  await link(page, "Lessons").click();
  await expect(page.locator(".lessons li").first()).toContainText(/A new title.*1 of 2 exercises solved/);

  expect(await build(oldTab)).toBe(old);
  await link(oldTab, "Playground").click();
  await oldTab.getByLabel("Run", { exact: true }).selectOption({ label: "Stable prefix" });
  await expect(figure(oldTab, "Predicted")).toContainText("real steps");
  await oldTab.close();

  host.state = "down";
  await page.reload();
  await settled(page);
  await expect.poll(() => page.evaluate(() => caches.keys())).toEqual([expect.stringContaining("app-new")]);
  await expect(page.locator("#update")).toBeHidden();
});

test("a deployment that lacks a file does not replace the old one", async ({ page, host }) => {
  await firstVisit(page, host);
  const old = await build(page);
  deployAnew(host);
  rmSync(join(host.folder, "app-new/lab-worker_bg.wasm"));
  const outcome = await page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const worker = registration.installing;
    if (worker) await new Promise((resolve) => (worker.onstatechange = resolve));
    return worker?.state;
  });
  expect(outcome).toBe("redundant");
  await page.reload();
  await expect(figure(page, "Hit rate")).toBeVisible();
  expect(await build(page)).toBe(old);
});

base("the policy runs no inline or foreign script, and the licences are there", async ({ page, baseURL }) => {
  await open(page);
  const blocked = await page.evaluate(async (foreign) => {
    const refusals = [];
    for (const script of [{ text: "window.ran = 1" }, { src: foreign }]) {
      const refusal = new Promise<string>((resolve) => (document.onsecuritypolicyviolation = (it) => resolve(it.effectiveDirective)));
      document.head.append(Object.assign(document.createElement("script"), script));
      refusals.push(await refusal);
    }
    return refusals;
  }, `${baseURL?.replace("127.0.0.1", "localhost")}service-worker.js`);
  expect(blocked).toEqual(["script-src-elem", "script-src-elem"]);
  await link(page, "Licences").click();
  for (const text of [/leptos v\S+ \(MIT\)/, /pulldown-cmark v/, /SmolLM2/, /Apache License\s+Version 2\.0/]) {
    await expect(page.locator("body")).toContainText(text);
  }
});

base("a browser that cannot run it gets a message", async ({ page, browser, baseURL }) => {
  await page.route("**/context-lab_bg.wasm", (route) => route.abort());
  await page.goto("index.html");
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
  await page.addInitScript(() => Reflect.deleteProperty(window, "WebAssembly"));
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("WebAssembly is missing");

  const scriptless = await browser.newPage({ javaScriptEnabled: false, baseURL });
  await scriptless.goto("index.html");
  await expect(scriptless.getByText("needs JavaScript")).toBeVisible();
  await scriptless.close();
});
