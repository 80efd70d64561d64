import { inject } from "vitest";

/** Only test/live/vitest.config.ts provides this, so no variable in the shell can turn `npm test` on an account. */
const live = inject("live");

const place = live ?? {
  account: "123456789012",
  region: "us-east-1",
  subnets: ["subnet-0a1b2c3d", "subnet-1a2b3c4d"],
  securityGroup: "sg-0a1b2c3d",
  prefix: "test-",
};

/** Where a lifecycle case runs. Cases take every account detail and name from here. */
export const site = { ...place, isLive: live !== undefined, name: (base) => place.prefix + base };

/** Arguments or updates that name what only the sandbox has, such as a key pair, a KMS key or a second account. */
export const sandboxOnly = (members) => (site.isLive ? {} : members);
