import { unlessDenied } from "../../../../aws/errors.ts";
import { isUnknown } from "../../../../schema/unknown.ts";
import { clusterAddress } from "../../../addresses.ts";
import type { Address, Review } from "../../../contract.ts";
import { computeEnvironmentAccessEntry } from "../../compute-environment-access-entry.ts";
import { coverageGap, jobsOf, NAMESPACE_POLICY, runnableWarning } from "./coverage.ts";
import { explain, type Forecast, forecast } from "./forecast.ts";
import { type Member, type Survey, surveyCluster } from "./survey.ts";

/** The state under review, which is an environment's or its access entry's. */
interface Subject {
  address: Address;
  /** The ARN of the environment's cluster. */
  cluster: string;
  /** Where the state's type reports the entry's status. */
  statusPath: readonly string[];
}

/** Says what becomes of Batch's entry, and sees to it that the run ends that way. */
export async function reviewAccessEntry(review: Review<unknown>, subject: Subject): Promise<void> {
  if (isUnknown(subject.cluster)) return;
  const survey = await unlessDenied(surveyCluster(review.account, subject.cluster));
  if (!survey) return;
  const own = survey.members.find(({ name }) => name === subject.address.key);
  const isOwn = (address: Address | undefined): boolean =>
    address?.type === subject.address.type && address.key === subject.address.key;
  const write = survey.writes.find(({ address }) => isOwn(address));

  if (survey.mode.planned === undefined) {
    const problem = `Cluster '${survey.cluster}' ${survey.mode.live ? "is deleted by this run" : "does not exist"}.`;
    if (write && own) review.refuse(`${problem} Declare it, or correct eks_cluster_arn.`);
    return;
  }
  if (survey.mode.planned === "API" && (write ? write.sends : own?.desiredState) === "DISABLED") {
    const message =
      `The access entry cannot be DISABLED on cluster '${survey.cluster}', whose authentication mode is API: ` +
      "Batch has no other way in. Use ENABLED or INHERIT_FROM_CLUSTER.";
    // A value that Batch recorded before the mode changed is never sent, and so never refused.
    if (write || survey.mode.live !== "API") review.refuse(message);
    else review.warn(message);
    return;
  }

  const outcome = forecast(survey);
  const turn = outcome.decisive.findIndex(isOwn);
  const earlier = turn < 0 ? [] : [...outcome.preparatory, ...outcome.decisive.slice(0, turn)];
  for (const address of earlier) review.after(address);
  if (survey.mode.live !== survey.mode.planned) review.after(clusterAddress(survey.cluster));
  if (!own) return;

  if (isOwn(outcome.resend)) {
    review.addChange({ path: subject.statusPath, old: survey.status, new: outcome.status });
    review.note(`The desired state ${own.desiredState} is sent again, because Batch only then looks at the cluster.`);
  }
  if (write || isOwn(outcome.resend) || isThwarted(own, outcome)) review.note(explain(survey, outcome, own));

  const activates = turn >= 0 && survey.status === "INACTIVE";
  // Where a state of its own declares the entry, that one speaks for the environment.
  if (outcome.status === "ACTIVE" && (activates || !own.declaredBy || isOwn(own.declaredBy))) {
    await reviewCoverage(review, survey, own, activates);
  }
}

/** For an environment that is on its cluster already, and whose state says nothing of the entry. */
export async function reviewBystander(review: Review<unknown>, name: string, clusterArn: string): Promise<void> {
  if (review.account.declares(computeEnvironmentAccessEntry, { computeEnvironment: name })) return;
  const survey = await unlessDenied(surveyCluster(review.account, clusterArn));
  const own = survey?.members.find((member) => member.name === name);
  if (survey && own && forecast(survey).status === "ACTIVE") await reviewCoverage(review, survey, own, false);
}

/** Whether the entry ends otherwise than the environment asks. */
function isThwarted({ desiredState }: Member, { status }: Forecast): boolean {
  return desiredState === (status === "ACTIVE" ? "DISABLED" : "ENABLED");
}

/** An active entry overrides aws-auth, and by itself lets Batch into no namespace. */
async function reviewCoverage(review: Review<unknown>, survey: Survey, own: Member, activates: boolean): Promise<void> {
  const gap = await coverageGap(review.account, survey);
  if (!gap) return;
  const stranded = activates ? gap.members.filter((member) => member.existing) : [];
  if (stranded.length > 0) {
    const hazard =
      `Activating Batch's access entry on cluster '${survey.cluster}' overrides aws-auth, ` +
      `and would strand the ${jobsOf(stranded)} for want of ${NAMESPACE_POLICY}.`;
    if (review.force) review.warn(`${hazard} ${gap.remedy}`);
    else review.refuse(`${hazard} Only \`force: true\` accepts that. ${gap.remedy}`);
  } else if (gap.members.includes(own)) {
    review.warn(runnableWarning([own], gap));
  }
}

/** For an environment that the run takes off a cluster. */
export async function reviewLeaving({ account, warn }: Review<unknown>, clusterArn: string): Promise<void> {
  const survey = await unlessDenied(surveyCluster(account, clusterArn));
  if (!survey) return;
  const { cluster, mode, status, members, writes } = survey;
  if (members.length > 0 || status !== "ACTIVE" || mode.planned === undefined) return;
  if (writes.some(({ sends }) => sends === "DISABLED")) return;
  const remedy =
    mode.planned === "API" ? "" : " To remove it, first set desired_state to DISABLED on every environment.";
  warn(`No environment will be left on cluster '${cluster}', but Batch's access entry stays there.${remedy}`);
}
