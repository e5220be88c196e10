import { defineConfig } from "@playwright/test";

const port = "4719";

export default defineConfig({
  outputDir: "e2e/test-results",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  use: {
    // A sub-path of a plain static server.
    baseURL: `http://127.0.0.1:${port}/dist/`,
    viewport: { width: 1460, height: 900 },
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
  webServer: {
    command: `npx http-server . -a 127.0.0.1 -p ${port} --silent -c-1`,
    url: `http://127.0.0.1:${port}/dist/`,
  },
  projects: [
    { name: "page", testDir: "e2e", testMatch: "*.spec.ts", timeout: 60_000 },
    { name: "bench", testDir: "e2e", testMatch: "*.bench.ts", timeout: 900_000 },
  ],
});
