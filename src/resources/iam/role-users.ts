import { unlessDenied } from "../../aws/errors.ts";
import { roleAddress } from "../addresses.ts";
import { computeEnvironment } from "../batch/compute-environment/index.ts";
import { jobDefinition } from "../batch/job-definition/index.ts";
import type { Definition, Review } from "../contract.ts";
import { podIdentityAssociation } from "../eks/access/pod-identity-association.ts";
import { addon } from "../eks/addon/index.ts";
import { cluster } from "../eks/cluster/index.ts";
import { fargateProfile } from "../eks/fargate-profile.ts";
import { nodegroup } from "../eks/nodegroup/index.ts";

/** IAM deletes a role whoever runs as it, so this looks for what would break, in the state's own region. */
export async function reviewRoleUsers({ account, force, refuse, warn }: Review<unknown>, name: string): Promise<void> {
  const role = roleAddress(name);
  const types: Definition[] = [
    jobDefinition,
    computeEnvironment,
    cluster,
    fargateProfile,
    nodegroup,
    addon,
    podIdentityAssociation,
  ];
  const listings = types.map(async (type) =>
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
