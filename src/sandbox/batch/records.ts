import type * as sdk from "@aws-sdk/client-batch";
import { collection } from "../core/cloud.ts";
import type { Living, Wire } from "../core/kind.ts";
import type { ServiceLinkedRole } from "../iam/records.ts";

export interface Environment extends Living<sdk.CEStatus> {
  uuid: string;
  type: sdk.CEType;
  state: sdk.CEState;
  serviceRole: string;
  /** Absent until the environment has first come up. */
  ecsClusterArn?: string;
  unmanagedvCpus?: number;
  computeResources?: Wire<sdk.ComputeResource>;
  updatePolicy?: Wire<sdk.UpdatePolicy>;
  ecsSettings?: Wire<sdk.EcsSettings>;
  context?: string;
  eks?: { clusterArn: string; namespace: string; desiredAccessEntry?: sdk.EksAccessEntryDesiredState };
}

export const environments = collection<Environment>("batch_compute_environments");

export const BATCH_ROLE: ServiceLinkedRole = {
  service: "batch.amazonaws.com",
  name: "AWSServiceRoleForBatch",
  policy: "BatchServiceRolePolicy",
};
