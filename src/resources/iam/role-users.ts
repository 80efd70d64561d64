import { unlessDenied } from "../../aws/errors.ts";
import { roleAddress } from "../addresses.ts";
import type { Review } from "../contract.ts";
import { RESOURCE_TYPES } from "../registry.ts";

/** The types whose resources stop working without their role. */
const RUNS_AS_ROLE =
  /\.(job_definition|compute_environment|cluster|fargate_profile|nodegroup|addon|pod_identity_association)$/;

/** IAM deletes a role whoever runs as it, so this looks for what would break, in the state's own region. */
export async function reviewRoleUsers({ account, force, refuse, warn }: Review<unknown>, name: string): Promise<void> {
  const role = roleAddress(name);
  const listings = RESOURCE_TYPES.filter(({ type }) => RUNS_AS_ROLE.test(type)).map(async (type) =>
    account
      .including(type, (await unlessDenied(type.list(account.aws))) ?? [])
      // The gate itself refuses a declared state that uses what the files remove.
      .flatMap(({ target, desired }) =>
        desired || !target || type.condition?.(target).kind === "deleting" ? [] : [target],
      )
      .filter((spec) => type.uses?.(spec).some((used) => used?.type === role.type && used.key === role.key))
      .map((spec) => `${type.type} '${spec.name}'`),
  );
  const users = (await Promise.all(listings)).flat().sort();
  if (users.length === 0) return;
  const hazard = `The role '${name}' is still used by ${users.join(", ")}.`;
  if (force) warn(hazard);
  else refuse(`${hazard} Change or remove that first, or accept breaking it with force: true.`);
}
