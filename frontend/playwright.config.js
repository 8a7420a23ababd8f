import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

// The system's browser, so that nothing is downloaded.
const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export default defineConfig({
  testDir: "e2e",
  outputDir: "../build/test/e2e",
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  forbidOnly: true,
  use: {
    viewport: { width: 920, height: 720 },
    screenshot: "only-on-failure",
    actionTimeout: 20_000,
    launchOptions: { executablePath, args: ["--disable-background-networking", "--disable-gpu"] },
  },
});
