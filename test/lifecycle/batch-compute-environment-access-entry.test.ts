import { ACCESS_ENTRY, environment, onEks } from "../support/environments.ts";
import { clusterStack } from "../support/stacks.ts";
import { lifecycle } from "./suite.ts";

lifecycle({
  type: ACCESS_ENTRY,
  given: { ...clusterStack("main"), ...environment("jobs", onEks()) },
  args: { compute_environment: "jobs", desired_state: "ENABLED", force: true },
  identity: { compute_environment: "jobs" },
  updates: {
    "the desired state": { args: { desired_state: "INHERIT_FROM_CLUSTER" }, writes: ["UpdateComputeEnvironment"] },
  },
  drift: (world) =>
    world.batch.updateComputeEnvironment({
      computeEnvironment: "jobs",
      eksConfiguration: { accessEntry: { desiredState: "DISABLED" } },
    }),
  hasWaiter: true,
});
