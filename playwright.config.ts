import { defineConfig } from "@playwright/test";

import { LOCAL_MODEL } from "./e2e/live.js";

const port = "4719";
const size = process.env.MODEL_SIZE;
const model = {
  command: `cargo xtask local-model --size ${size} --port ${new URL(LOCAL_MODEL).port}`,
  url: `${LOCAL_MODEL}/health`,
  timeout: 300_000,
  stderr: "ignore",
} as const;

export default defineConfig({
  outputDir: "e2e/test-results",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  use: {
    // A sub-path of a plain static server.
    baseURL: `http://127.0.0.1:${port}/dist/`,
    // One would answer in place of the routes that tests set. The tests of offline use allow it.
    serviceWorkers: "block",
    actionTimeout: 20_000,
    viewport: { width: 1460, height: 900 },
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
  webServer: [
    { command: `npx http-server . -a 127.0.0.1 -p ${port} --silent -c-1`, url: `http://127.0.0.1:${port}/dist/` },
    ...(size ? [model] : []),
  ],
  projects: [
    { name: "page", testDir: "e2e", testMatch: "*.spec.ts", timeout: 60_000 },
    { name: "bench", testDir: "e2e", testMatch: "*.bench.ts", timeout: 900_000 },
    { name: "record", testDir: "e2e", testMatch: "record.ts", timeout: 900_000 },
  ],
});
