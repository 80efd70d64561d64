import { ENVIRONMENT, environment } from "../support/environments.ts";
import { fargateEnvironments, over, QUEUE, SCHEDULING_POLICY } from "../support/queues.ts";
import { present } from "../support/world.ts";
import { arnOf, instanceProfile, onEc2 } from "./ground.ts";
import { lifecycle, SUBJECT, site } from "./suite.ts";

const [A, B, METAL, FAIR, FAIRER] = ["a", "b", "metal", "fair", "fairer"].map(site.name);
const update = (args) => ({ args, writes: ["UpdateJobQueue"] });
const drift = (world) => world.batch.updateJobQueue({ jobQueue: SUBJECT, priority: 99 });
const limit = (reason) => ({ reason, state: "RUNNABLE", max_time_seconds: 600, action: "CANCEL" });
const policies = { ...present(SCHEDULING_POLICY, FAIR), ...present(SCHEDULING_POLICY, FAIRER) };

lifecycle({
  type: QUEUE,
  variant: "first in, first out",
  given: { ...fargateEnvironments(A, B), ...instanceProfile, ...environment(METAL, onEc2()), ...policies },
  args: {
    priority: 1,
    ...over(A, arnOf(ENVIRONMENT, B)),
    job_state_time_limit_actions: [limit("MISCONFIGURATION:JOB_RESOURCE_REQUIREMENT")],
    tags: { team: "data" },
  },
  updates: {
    "its priority and state": update({ priority: 0, state: "DISABLED" }),
    "the order of its environments": update(over(B, A)),
    "to no time limits": update({ job_state_time_limit_actions: [] }),
    tags: { args: { tags: { tier: "gold" } }, writes: ["UntagResource", "TagResource"] },
  },
  replacements: {
    "a first scheduling policy": { scheduling_policy_arn: FAIR },
    "another type": { job_queue_type: "ECS", ...over(METAL) },
  },
  drift,
  failure: { kind: "job-queue", status: "INVALID" },
});

lifecycle({
  type: QUEUE,
  variant: "fair share",
  given: { ...fargateEnvironments(A), ...policies },
  args: {
    priority: 0,
    state: "DISABLED",
    ...over(A),
    scheduling_policy_arn: arnOf(SCHEDULING_POLICY, FAIR),
  },
  updates: { "its policy": update({ scheduling_policy_arn: FAIRER }) },
  replacements: { "no policy": { scheduling_policy_arn: "" } },
  drift,
});
