import type { JobQueueType } from "@aws-sdk/client-batch";
import { nameIn, parseArn } from "../../../aws/arn.ts";
import { unlessDenied } from "../../../aws/errors.ts";
import { holdsUnknown, isUnknown } from "../../../schema/unknown.ts";
import { isEmpty } from "../../../schema/value.ts";
import type { Review } from "../../contract.ts";
import { clusterOf, type Environment, isEc2, isFargate } from "../compute-environment/environment.ts";
import { computeEnvironment } from "../compute-environment/index.ts";
import { gateFindings } from "../findings.ts";
import { schedulingPolicy } from "../scheduling-policy.ts";
import { checkQueue } from "./checks.ts";
import { queueFields } from "./fields.ts";
import { unfinishedJobs } from "./jobs.ts";
import { environmentsOf, type Queue } from "./queue.ts";

export async function reviewQueue(review: Review<Queue>): Promise<void> {
  const { live, target, action, changes, account, refuse } = review;
  if (live && (action === "delete" || action === "replace")) await reviewJobs(review, live);
  if (!target) return;

  // Names alone are compared, so an ARN from elsewhere would otherwise pass for its namesake here.
  for (const text of [...environmentsOf(target), target.schedulingPolicyArn ?? ""]) {
    const arn = isUnknown(text) ? undefined : parseArn(text);
    if (arn && (arn.accountId !== account.aws.accountId || arn.region !== account.aws.region)) {
      return refuse(`${text} is in another account or region than the queue. Use one that is beside it.`);
    }
  }
  if (action === "none") return;

  checkQueue(target, gateFindings(review, queueFields()));
  const sends = (member: keyof Queue): boolean => action !== "update" || changes.some(({ path }) => path[0] === member);
  if (sends("computeEnvironmentOrder") || sends("serviceEnvironmentOrder")) await reviewEnvironments(review, target);
  if (sends("schedulingPolicyArn")) await reviewPolicy(review, target.schedulingPolicyArn);
}

async function reviewJobs({ account, action, force, refuse, warn }: Review<Queue>, live: Queue): Promise<void> {
  if (live.status === "DELETING") return;
  const listing = unfinishedJobs(account.aws, live);
  const jobs = await (force ? unlessDenied(listing) : listing);
  if (!jobs) return;
  const hazard = `${action === "delete" ? "Deleting" : "Replacing"} '${live.name}' ends its unfinished jobs (${jobs}).`;
  if (force) warn(hazard);
  else refuse(`${hazard} Set state: DISABLED and let them finish, or accept that with force: true.`);
}

async function reviewEnvironments(review: Review<Queue>, target: Queue): Promise<void> {
  const { account, refuse } = review;
  if (isEmpty(target.computeEnvironmentOrder) && isEmpty(target.serviceEnvironmentOrder)) {
    return refuse("A job queue needs an environment. List one in compute_environment_order.");
  }
  const names = environmentsOf(target).filter((text) => !isUnknown(text));
  const environments = await Promise.all(
    names.map(nameIn).map(async (name) => {
      const { target: environment, live, desired } = await account.find(computeEnvironment, { name });
      if (!environment || environment.status === "DELETING") refuseMissing(review, "Compute environment", name, live);
      // A state for the environment may yet repair it, and holds this one back if it does not.
      else if (!desired && environment.status === "INVALID") {
        refuse(`Compute environment '${name}' is INVALID (${environment.statusReason}). Repair it first.`);
      }
      return environment ?? [];
    }),
  );
  const conflict = kindsConflict(target, environments.flat());
  if (conflict) refuse(conflict);
}

async function reviewPolicy(review: Review<Queue>, nameOrArn: string | undefined): Promise<void> {
  if (!nameOrArn || isUnknown(nameOrArn)) return;
  const name = nameIn(nameOrArn);
  const { live, target } = await review.account.find(schedulingPolicy, { name });
  if (!target) refuseMissing(review, "Scheduling policy", name, live);
}

function refuseMissing({ refuse }: Review<Queue>, noun: string, name: string, live: object | undefined): void {
  refuse(`${noun} '${name}' ${live ? "is being deleted" : "does not exist"}. Declare it, or give the queue another.`);
}

/** Why a queue cannot have these environments together, if it cannot. */
export function kindsConflict({ jobQueueType }: Queue, environments: Environment[]): string | undefined {
  const typed = environments.flatMap((environment) => {
    const type = queueTypeFor(environment);
    return type ? [{ type, shown: `\`${environment.name}\` (${type})` }] : [];
  });
  const [first] = typed;
  if (!first) return undefined;
  const listed = typed.map(({ shown }) => shown).join(", ");
  if (typed.some(({ type }) => type !== first.type)) {
    return `A job queue cannot mix kinds of compute environment: ${listed}. Give each kind its own queue.`;
  }
  if (!jobQueueType || isUnknown(jobQueueType) || jobQueueType === first.type) return undefined;
  return (
    `A job queue of type ${jobQueueType} cannot use ${listed}. ` +
    `Choose other environments, or set job_queue_type: ${first.type}, which replaces an existing queue.`
  );
}

/** Undefined where the environment does not tell, as an unmanaged one does not. */
function queueTypeFor(environment: Environment): JobQueueType | undefined {
  const type = environment.computeResources?.type;
  if (isFargate(type)) return "ECS_FARGATE";
  if (type === "ECS_MANAGED_INSTANCES") return type;
  if (clusterOf(environment)) return "EKS";
  return isEc2(type) && !holdsUnknown(environment.eksConfiguration) ? "ECS" : undefined;
}
