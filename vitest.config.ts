import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/interop/**"],
    globalSetup: ["test/support/build.ts"],
    setupFiles: ["test/support/no-aws.ts"],
    // Each test has its own sandbox and mostly waits, so tests share workers and overlap.
    isolate: false,
    // One more than CI's cores, to use the time in which a file's last tests wait out the product's pauses.
    maxWorkers: 3,
    sequence: { concurrent: true },
    maxConcurrency: 8,
    testTimeout: 60_000,
  },
});
