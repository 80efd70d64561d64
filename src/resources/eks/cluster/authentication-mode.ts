import type { AuthenticationMode, Update as EksUpdate } from "@aws-sdk/client-eks";
import { Failure } from "../../../failure.ts";
import type { Impact, Operation, Review } from "../../contract.ts";
import { explainProblems } from "../shared.ts";
import type { Cluster } from "./fields.ts";

/** A cluster moves along these one at a time, and never back. */
const MODES: readonly AuthenticationMode[] = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"];

export function authenticationModeOf(cluster: Cluster): AuthenticationMode {
  return cluster.accessConfig?.authenticationMode ?? "CONFIG_MAP";
}

function positionOf(cluster: Cluster): number {
  return MODES.indexOf(authenticationModeOf(cluster));
}

export function modeImpact(live: Cluster, target: Cluster): Impact | undefined {
  if (!MODES.slice(0, positionOf(live)).includes(authenticationModeOf(target))) return undefined;
  return { kind: "refuse", reason: `EKS only moves a cluster forward: ${MODES.join(", then ")}` };
}

export function reviewMode({ force, refuse, warn }: Review<Cluster>, live: Cluster, target: Cluster): void {
  if (authenticationModeOf(live) === "API" || authenticationModeOf(target) !== "API") return;
  const hazard = "Authentication mode API cannot be undone, and locks out whoever only the aws-auth ConfigMap lets in.";
  if (force) warn(hazard);
  else refuse(`${hazard} Give them access entries, then say \`force: true\`.`);
}

export async function advanceMode(operation: Operation<Cluster>, live: Cluster, target: Cluster): Promise<void> {
  const { name } = live;
  for (const authenticationMode of MODES.slice(positionOf(live) + 1, positionOf(target) + 1)) {
    const { update } = await operation.aws.eks("UpdateClusterConfig", { name, accessConfig: { authenticationMode } });
    await awaitUpdate(operation, name, update, `the move to authentication mode ${authenticationMode}`);
  }
}

/** Only the update itself tells how it went: the cluster turns UPDATING late, and ACTIVE even after a failure. */
async function awaitUpdate(
  operation: Operation<Cluster>,
  name: string,
  started: EksUpdate | undefined,
  what: string,
): Promise<void> {
  const { status, errors = [] } = await operation.waitFor<EksUpdate>(what, async () => {
    const { update = {} } = await operation.aws.eks("DescribeUpdate", { name, updateId: started?.id });
    return update.status === "InProgress" ? { status: update.status } : { done: update };
  });
  if (status === "Successful") return;
  const reason = explainProblems(
    errors.map(({ errorCode, errorMessage, resourceIds }) => ({ code: errorCode, message: errorMessage, resourceIds })),
  );
  throw new Failure(`EKS ended ${what} as ${status}: ${reason ?? "it gave no reason"}`);
}
