import { randomBytes } from "node:crypto";

const SETTINGS = {
  RECONCILE_LIVE_ACCOUNT: [/^\d{12}$/, "the account's 12 digits"],
  RECONCILE_LIVE_REGION: [/^[a-z]{2}-[a-z]+-\d$/, "a commercial region, such as eu-west-1"],
  RECONCILE_LIVE_SUBNETS: [/^subnet-[0-9a-f]+(,subnet-[0-9a-f]+)+$/, "two or more subnet ids, with commas between"],
  RECONCILE_LIVE_SECURITY_GROUP: [/^sg-[0-9a-f]+$/, "the id of a security group in their VPC"],
};

/** Whatever has the prefix gets deleted, so only one of our own making will do. */
const PREFIX = /^reconcile-[0-9a-f]{8}-$/;

export const newPrefix = () => `reconcile-${randomBytes(4).toString("hex")}-`;

/** The site of a live run. Throws unless it is given in full, and the credentials are that account's. */
export async function admit(env, prefix) {
  const wanting = Object.entries(SETTINGS).filter(([name, [form]]) => !form.test(env[name] ?? ""));
  if (wanting.length > 0) {
    const lines = wanting.map(([name, [, meaning]]) => `  ${name}: ${meaning}`);
    throw new Error(
      `These tests make resources that cost money. Read docs/contributing.md, and set:\n${lines.join("\n")}`,
    );
  }
  if (!PREFIX.test(prefix ?? "")) {
    throw new Error(
      `"${prefix ?? ""}" is not a run's prefix. Give the one that it printed, such as reconcile-0a1b2c3d-`,
    );
  }

  const { RECONCILE_LIVE_ACCOUNT: account, RECONCILE_LIVE_REGION: region } = env;
  const { STS } = await import("@aws-sdk/client-sts");
  const sts = new STS({ region });
  const caller = await sts.getCallerIdentity({}).finally(() => sts.destroy());
  if (caller.Account !== account) {
    throw new Error(`The credentials are for account ${caller.Account}, but RECONCILE_LIVE_ACCOUNT is ${account}.`);
  }
  const subnets = env.RECONCILE_LIVE_SUBNETS.split(",");
  return { account, region, subnets, securityGroup: env.RECONCILE_LIVE_SECURITY_GROUP, prefix };
}
