import type { JobDefinition, RegisterJobDefinitionRequest } from "@aws-sdk/client-batch";
import type { Loose } from "../../../schema/value.ts";
import type { ShortContainer } from "./shorthand/fields.ts";

/** One revision: the one that a state declares, or the highest ACTIVE one. */
export type JobDefinitionSpec = Loose<RegisterJobDefinitionRequest & Pick<JobDefinition, "revision" | "status">> & {
  name: string;
  arn?: string;
  container?: ShortContainer;
  keepRevisions?: number;
  /** Oldest first. */
  activeRevisions?: number[];
};
