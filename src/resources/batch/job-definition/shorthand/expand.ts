import { iamArn, parseArn } from "../../../../aws/arn.ts";
import { Failure } from "../../../../failure.ts";
import { holdsUnknown, isUnknown } from "../../../../schema/unknown.ts";
import type { Lookup } from "../../../contract.ts";
import { role } from "../../../iam/role.ts";
import type { JobDefinitionSpec } from "../spec.ts";
import { generatedRoleName, type RoleKind } from "./names.ts";
import { needsJobRole, render } from "./render.ts";

/** A state with `container` as the raw state that it stands for. */
export async function expandShorthand(spec: JobDefinitionSpec, lookup: Lookup): Promise<JobDefinitionSpec> {
  const { container, name } = spec;
  if (!container) return spec;
  const { aws } = lookup;
  const { environment, command, ...shapingGrants } = container;
  if (holdsUnknown([name, shapingGrants])) {
    throw new Failure(
      "The container's roles and grants must be known at the gate, but it refers to a value that is known only " +
        "after apply. Apply the state that it refers to first, or write the value.",
    );
  }
  const arnOf = async (given: string | undefined, kind: RoleKind): Promise<string> =>
    given
      ? suppliedRoleArn(given, lookup)
      : iamArn(aws, `role/${generatedRoleName({ name, region: aws.region }, kind)}`);
  const [executionRoleArn, jobRoleArn] = await Promise.all([
    arnOf(container.executionRole, "execution"),
    container.jobRole || needsJobRole(container) ? arnOf(container.jobRole, "job") : undefined,
  ]);
  return render(spec, container, { executionRoleArn, jobRoleArn }, aws);
}

/** A role's ARN holds its path, so a bare name has to be looked up. */
async function suppliedRoleArn(nameOrArn: string, lookup: Lookup): Promise<string> {
  if (parseArn(nameOrArn)) return nameOrArn;
  const arn = (await lookup.expected(role, { name: nameOrArn }))?.arn;
  if (arn && !isUnknown(arn)) return arn;
  throw new Failure(`There will be no role '${nameOrArn}'. Declare it with aws.iam.role.present, or correct the name.`);
}
