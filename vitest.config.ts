import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/interop/**"],
    globalSetup: ["test/support/build.ts"],
    setupFiles: ["test/support/no-aws.ts"],
    // Each test has its own sandbox and mostly waits, so tests share workers and overlap.
    isolate: false,
    maxWorkers: 2,
    sequence: { concurrent: true },
    maxConcurrency: 8,
    testTimeout: 60_000,
  },
});
