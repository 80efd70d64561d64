import { nameIn, regionalArn } from "../../../../aws/arn.ts";
import { holdsUnknown } from "../../../../schema/unknown.ts";
import type { Review } from "../../../contract.ts";
import type { AccessPolicyAssociation } from "../../../eks/access/entries.ts";
import { computeEnvironmentAccessEntry } from "../../compute-environment-access-entry.ts";
import { clusterOf } from "../environment.ts";
import { computeEnvironment } from "../index.ts";
import { coverageGap, NAMESPACE_POLICY, runnableWarning } from "./coverage.ts";
import { forecast } from "./forecast.ts";
import { surveyCluster } from "./survey.ts";

/** Judges an access policy on Batch's entry by what the run makes of that entry. */
export async function reviewBatchGrant(review: Review<AccessPolicyAssociation>): Promise<void> {
  const { account, action, desired, target } = review;
  const clusters = account.planned(computeEnvironment).map((environment) => clusterOf(environment.target));
  if (holdsUnknown([desired.clusterName, clusters])) return;
  const survey = await surveyCluster(account, regionalArn(account.aws, "eks", `cluster/${desired.clusterName}`));

  if (forecast(survey).status === "INACTIVE") {
    const entry = `access entry on cluster '${survey.cluster}'`;
    if (action === "create") {
      review.refuse(
        `Batch has no ${entry}, and this run makes none. ` +
          "Set eks_configuration.access_entry.desired_state to ENABLED on every compute environment there.",
      );
    } else if (target && survey.status === "ACTIVE") {
      review.warn(`This run deletes Batch's ${entry}, and this association with it. Declare it absent.`);
    }
  } else if (nameIn(desired.policyArn) === NAMESPACE_POLICY && (target || action === "delete")) {
    const gap = await coverageGap(account, survey);
    // An environment that the run declares has a warning of its own.
    const others = gap?.members.filter(
      ({ name }) =>
        !account.declares(computeEnvironment, { name }) &&
        !account.declares(computeEnvironmentAccessEntry, { computeEnvironment: name }),
    );
    if (gap && others?.length) review.warn(runnableWarning(others, gap));
  }
}
