import type { ComputeEnvironmentDetail } from "@aws-sdk/client-batch";
import type { Aws } from "../../../aws/aws.ts";
import { bulkReader } from "../../../aws/bulk.ts";
import { allPages } from "../../../aws/pages.ts";
import { applicable, type Environment } from "./environment.ts";

export const readEnvironment = bulkReader<Environment>(100, async (aws, names) => {
  const environments = await listEnvironments(aws, names);
  return new Map(environments.map((environment) => [environment.name, environment]));
});

/** Those with the given names, or else all. */
export async function listEnvironments(aws: Aws, names?: string[]): Promise<Environment[]> {
  const details = await allPages(
    (nextToken) => aws.batch("DescribeComputeEnvironments", { computeEnvironments: names, nextToken }),
    (reply) => reply.computeEnvironments,
  );
  return details.filter(({ status }) => status !== "DELETED").map(toEnvironment);
}

function toEnvironment(detail: ComputeEnvironmentDetail): Environment {
  const { computeEnvironmentName: name = "", computeEnvironmentArn: arn, tags = {} } = detail;
  return applicable({ ...detail, name, arn, tags });
}
