import * as sdk from "@aws-sdk/client-batch";
import { type Cloud, collection } from "../core/cloud.ts";
import { type Kind, operation, type Resource, type Wire } from "../core/kind.ts";
import { mergedTags } from "../core/tags.ts";
import { reordered } from "../core/values.ts";
import { checkName, checkRange, invalid, keyOf, requestedKeys } from "./common.ts";

type Body = Pick<Wire<sdk.SchedulingPolicyDetail>, "fairsharePolicy" | "quotaSharePolicy">;
type Share = Wire<sdk.ShareAttributes>;

interface Policy extends Resource, Body {
  name: string;
}

const policies = collection<Policy>("batch_scheduling_policies");

const KIND = "scheduling-policy";

function checkShares(shares: Share[]): void {
  if (shares.length > 500) throw invalid("shareDistribution can hold at most 500 share identifiers.");
  for (const share of shares) {
    const { shareIdentifier: id, weightFactor } = share;
    if (!id || !/^[\w-]{0,255}\*?$/.test(id)) throw invalid(`shareIdentifier ${id} should match a valid pattern.`);
    checkRange("weightFactor", weightFactor, 0.0001, 999.9999);
    const matcher = new RegExp(`^${id.replace("*", ".*")}$`);
    if (shares.some((other) => other !== share && matcher.test(other.shareIdentifier))) {
      throw invalid(`shareIdentifier ${id} overlaps another.`);
    }
  }
}

function checkedBody({ fairsharePolicy, quotaSharePolicy }: Body): Body {
  if (fairsharePolicy && quotaSharePolicy) throw invalid("Only one of fairsharePolicy or quotaSharePolicy can be set.");
  if (!fairsharePolicy) return quotaSharePolicy ? { quotaSharePolicy } : {};
  const { shareDecaySeconds = 0, computeReservation = 0, shareDistribution = [] } = fairsharePolicy;
  checkRange("shareDecaySeconds", shareDecaySeconds, 0, 604800);
  checkRange("computeReservation", computeReservation, 0, 99);
  checkShares(shareDistribution);
  // The model makes a weight a 32-bit float, which holds nine digits at most.
  const shares = shareDistribution.map(({ shareIdentifier, weightFactor = 1 }) => ({
    shareIdentifier,
    weightFactor: Number(weightFactor.toPrecision(9)),
  }));
  return { fairsharePolicy: { shareDecaySeconds, computeReservation, shareDistribution: reordered(shares) } };
}

function checkArn(arn: string): string {
  if (!arn.startsWith("arn:")) throw invalid(`${arn} is not the ARN of a scheduling policy.`);
  return arn;
}

function create(
  cloud: Cloud,
  input: Wire<sdk.CreateSchedulingPolicyRequest>,
): Wire<sdk.CreateSchedulingPolicyResponse> {
  const { name } = input;
  checkName(name);
  if (policies(cloud).get(name)) throw invalid("Object already exists");
  const arn = cloud.arn("batch", `${KIND}/${name}`);
  policies(cloud).set(name, { name, arn, ...checkedBody(input), tags: mergedTags(invalid, input.tags) });
  return { name, arn };
}

function describe(
  cloud: Cloud,
  input: Wire<sdk.DescribeSchedulingPoliciesRequest>,
): Wire<sdk.DescribeSchedulingPoliciesResponse> {
  const keys = requestedKeys(cloud, KIND, input.arns.map(checkArn)) ?? [];
  return { schedulingPolicies: policies(cloud).all({ keys }) };
}

function list(cloud: Cloud, input: Wire<sdk.ListSchedulingPoliciesRequest>): Wire<sdk.ListSchedulingPoliciesResponse> {
  const page = cloud.page(policies(cloud), { limit: input.maxResults, token: input.nextToken });
  return { schedulingPolicies: page.items.map(({ arn }) => ({ arn })), nextToken: page.token };
}

function update(cloud: Cloud, input: Wire<sdk.UpdateSchedulingPolicyRequest>): undefined {
  const policy = policies(cloud).get(keyOf(cloud, KIND, checkArn(input.arn)));
  if (!policy) throw invalid(`${input.arn} does not exist`);
  const body = checkedBody(input);
  if ((policy.fairsharePolicy && body.quotaSharePolicy) || (policy.quotaSharePolicy && body.fairsharePolicy)) {
    throw invalid("A scheduling policy cannot be changed between fair share and quota share.");
  }
  Object.assign(policy, body);
}

function remove(cloud: Cloud, input: Wire<sdk.DeleteSchedulingPolicyRequest>): undefined {
  const policy = policies(cloud).get(keyOf(cloud, KIND, checkArn(input.arn)));
  if (!policy) return;
  cloud.release(policy);
  policies(cloud).delete(policy.name);
}

export const schedulingPolicyKind: Kind = {
  operations: [
    operation(sdk.CreateSchedulingPolicy$, create),
    operation(sdk.DescribeSchedulingPolicies$, describe),
    operation(sdk.ListSchedulingPolicies$, list),
    operation(sdk.UpdateSchedulingPolicy$, update),
    operation(sdk.DeleteSchedulingPolicy$, remove),
  ],
  enums: { "QuotaSharePolicy.idleResourceAssignmentStrategy": sdk.QuotaShareIdleResourceAssignmentStrategy },
  locate: (cloud, name) => policies(cloud).get(name),
};
