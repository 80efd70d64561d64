import { defineConfig } from "vitest/config";
import { admit } from "./admit.js";

// Checked here as well as in run.js, so that no way of starting these tests goes round the guards.
const live = await admit(process.env, process.env.RECONCILE_LIVE_PREFIX);

// Tests share names and a cluster, so they take turns. The product's own waits bound them: a test that timed out would
// go on writing while it is cleaned up after.
const shared = { provide: { live }, fileParallelism: false, isolate: false, testTimeout: 0, hookTimeout: 0 };

export default defineConfig({
  test: {
    reporters: "verbose",
    projects: [
      { test: { ...shared, name: "cases", include: ["test/lifecycle/*.test.ts"] } },
      { test: { ...shared, name: "clean-up", include: ["test/live/clean-up.ts"] } },
    ],
  },
});
