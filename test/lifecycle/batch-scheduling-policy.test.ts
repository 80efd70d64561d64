import { SCHEDULING_POLICY } from "../support/queues.ts";
import { lifecycle } from "./suite.ts";

const update = (fairshare_policy) => ({ args: { fairshare_policy }, writes: ["UpdateSchedulingPolicy"] });
const quota_share_policy = { idle_resource_assignment_strategy: "FIFO" };

lifecycle({
  type: SCHEDULING_POLICY,
  variant: "fair share",
  args: {
    fairshare_policy: {
      share_decay_seconds: 3600,
      compute_reservation: 10,
      share_distribution: [{ share_identifier: "adhoc*", weight_factor: 0.5 }, { share_identifier: "nightly" }],
    },
    tags: { team: "data" },
  },
  updates: {
    "its shares": update({ share_distribution: [{ share_identifier: "nightly", weight_factor: 2 }] }),
    "to the defaults": update({}),
    tags: { args: { tags: {} }, writes: ["UntagResource"] },
  },
  replacements: { "quota share": { fairshare_policy: null, quota_share_policy } },
  drift: (world, { arn }) => world.batch.updateSchedulingPolicy({ arn, fairsharePolicy: { computeReservation: 50 } }),
});

lifecycle({
  type: SCHEDULING_POLICY,
  variant: "quota share",
  args: { quota_share_policy, tags: { team: "data" } },
  updates: {},
  replacements: { "fair share": { quota_share_policy: null, fairshare_policy: {} } },
  drift: (world, { arn }) => world.batch.tagResource({ resourceArn: arn, tags: { team: "other" } }),
});
