import { environment, onEc2 } from "../support/environments.ts";
import { fargateEnvironments, over, QUEUE, SCHEDULING_POLICY } from "../support/queues.ts";
import { present } from "../support/world.ts";
import { lifecycle, SUBJECT } from "./suite.ts";

const update = (args) => ({ args, writes: ["UpdateJobQueue"] });
const drift = (world) => world.batch.updateJobQueue({ jobQueue: SUBJECT, priority: 99 });
const limit = (reason) => ({ reason, state: "RUNNABLE", max_time_seconds: 600, action: "CANCEL" });
const policies = { ...present(SCHEDULING_POLICY, "fair"), ...present(SCHEDULING_POLICY, "fairer") };

lifecycle({
  type: QUEUE,
  variant: "first in, first out",
  given: { ...fargateEnvironments("a", "b"), ...environment("metal", onEc2()), ...policies },
  args: {
    priority: 1,
    ...over("a", "${aws.batch.compute_environment:b:arn}"),
    job_state_time_limit_actions: [limit("MISCONFIGURATION:JOB_RESOURCE_REQUIREMENT")],
    tags: { team: "data" },
  },
  updates: {
    "its priority and state": update({ priority: 0, state: "DISABLED" }),
    "the order of its environments": update(over("b", "a")),
    "to no time limits": update({ job_state_time_limit_actions: [] }),
    tags: { args: { tags: { tier: "gold" } }, writes: ["UntagResource", "TagResource"] },
  },
  replacements: {
    "a first scheduling policy": { scheduling_policy_arn: "fair" },
    "another type": { job_queue_type: "ECS", ...over("metal") },
  },
  drift,
  failure: { kind: "job-queue", status: "INVALID" },
});

lifecycle({
  type: QUEUE,
  variant: "fair share",
  given: { ...fargateEnvironments("a"), ...policies },
  args: {
    priority: 0,
    state: "DISABLED",
    ...over("a"),
    scheduling_policy_arn: "${aws.batch.scheduling_policy:fair:arn}",
  },
  updates: { "its policy": update({ scheduling_policy_arn: "fairer" }) },
  replacements: { "no policy": { scheduling_policy_arn: "" } },
  drift,
});
