import { CONSUMABLE } from "../support/queues.ts";
import { lifecycle, SUBJECT } from "./suite.ts";

lifecycle({
  type: CONSUMABLE,
  args: { total_quantity: 10, tags: { team: "data" } },
  updates: {
    "its quantity": { args: { total_quantity: 0 }, writes: ["UpdateConsumableResource"] },
    tags: { args: { tags: { team: "web" } }, writes: ["TagResource"] },
  },
  replacements: { "another type": { resource_type: "NON_REPLENISHABLE" } },
  drift: (world) =>
    world.batch.updateConsumableResource({ consumableResource: SUBJECT, operation: "ADD", quantity: 5 }),
});
