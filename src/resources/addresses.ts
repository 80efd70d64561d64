import { nameIn } from "../aws/arn.ts";
import type { Address } from "./contract.ts";

// The addresses that more than one type speaks of. Each takes a name or an ARN, and gives undefined for neither.

function addressOf(type: string): {
  (nameOrArn: string): Address;
  (nameOrArn: string | undefined): Address | undefined;
} {
  // IAM is global, and its names are unique whatever their case.
  const global = type.startsWith("aws.iam.");
  function address(nameOrArn: string): Address;
  function address(nameOrArn: string | undefined): Address | undefined;
  function address(nameOrArn: string | undefined): Address | undefined {
    if (nameOrArn === undefined) return undefined;
    return { type, global, key: global ? nameIn(nameOrArn).toLowerCase() : nameIn(nameOrArn) };
  }
  return address;
}

export const roleAddress = addressOf("aws.iam.role");
export const policyAddress = addressOf("aws.iam.policy");
export const instanceProfileAddress = addressOf("aws.iam.instance_profile");
export const clusterAddress = addressOf("aws.eks.cluster");
export const environmentAddress = addressOf("aws.batch.compute_environment");
export const queueAddress = addressOf("aws.batch.job_queue");
export const schedulingPolicyAddress = addressOf("aws.batch.scheduling_policy");
export const consumableAddress = addressOf("aws.batch.consumable_resource");

/** Somewhere for a cluster's pods to run, by cluster. */
export const podCapacityAddress = addressOf("pod capacity");
/** The access entry that Batch manages on a cluster, by cluster. */
export const batchEntryAddress = addressOf("Batch's access entry");
