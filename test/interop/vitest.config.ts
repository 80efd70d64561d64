import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/interop/*.test.ts"],
    setupFiles: ["test/support/no-aws.ts"],
    testTimeout: 600_000,
    hookTimeout: 120_000,
  },
});
