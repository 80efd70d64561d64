import { nameIn, parseArn } from "../../aws/arn.ts";
import { unlessDenied } from "../../aws/errors.ts";
import { globMatcher } from "../../schema/pattern.ts";
import { holdsUnknown } from "../../schema/unknown.ts";
import { asDoc, type Doc, oneOrMany } from "../../schema/value.ts";
import type { Review } from "../contract.ts";
import { role } from "./role.ts";

export interface Assumer {
  /** The service principal, such as `eks.amazonaws.com`. */
  service: string;
  /** What it needs beside `sts:AssumeRole`. */
  alsoNeeds?: string | readonly string[];
}

/**
 * Says now what AWS would say minutes later, or never: that a role which a service must assume is missing or does not
 * trust it. Before a replacement that closes the gate, since the old resource would be lost for nothing.
 */
export async function reviewAssumedRole(
  review: Review<unknown>,
  nameOrArn: string | undefined,
  assumer: Assumer,
): Promise<void> {
  const { account, action, target } = review;
  if (!nameOrArn || !target || holdsUnknown(nameOrArn)) return;
  if ((parseArn(nameOrArn) ?? account.aws).accountId !== account.aws.accountId) return;
  const name = nameIn(nameOrArn);
  // An unchanged state costs no extra read: it is judged only by a role that the run declares.
  if (action === "none" && !account.declares(role, { name })) return;
  const outcome = await unlessDenied(account.find(role, { name }));
  if (!outcome) return;

  const object = action === "replace" ? review.refuse : review.warn;
  if (!outcome.target) {
    // The gate itself refuses the use of a role that the files remove.
    if (!outcome.desired)
      object(`There is no role '${name}'. Declare it with aws.iam.role.present, or correct the name.`);
    return;
  }
  const path = outcome.target.Path ?? "/";
  if (parseArn(nameOrArn) && !holdsUnknown(path) && !nameOrArn.endsWith(`:role${path}${name}`)) {
    object(`The role '${name}' has the path ${path}, so ${nameOrArn} is not its ARN. Correct the ARN.`);
  }
  const trust = outcome.target.AssumeRolePolicyDocument;
  const needed = ["sts:AssumeRole", assumer.alsoNeeds ?? []].flat();
  if (trust && !holdsUnknown(trust) && !needed.every((needs) => admits(trust, assumer.service, needs))) {
    object(
      `The role '${name}' does not trust ${assumer.service}. Allow it ${needed.join(" and ")} in the role's trust policy.`,
    );
  }
}

/** Conditions are not judged, so this errs towards silence. */
function admits(trust: Doc, service: string, action: string): boolean {
  return oneOrMany(trust.Statement).some((statement) => {
    const { Effect, Principal, Action, NotAction } = asDoc(statement);
    const { Service, AWS } = asDoc(Principal);
    // China's principals end in .cn.
    const named = oneOrMany(Service).some((principal) => String(principal).replace(/\.cn$/, "") === service);
    const allows = oneOrMany(Action).some((glob) => globMatcher(String(glob).toLowerCase())(action.toLowerCase()));
    return Effect === "Allow" && (named || Principal === "*" || AWS === "*") && (allows || NotAction !== undefined);
  });
}
