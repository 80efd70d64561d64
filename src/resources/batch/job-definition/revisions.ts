import type { JobDefinition } from "@aws-sdk/client-batch";
import type { Aws } from "../../../aws/aws.ts";
import { bulkReader } from "../../../aws/bulk.ts";
import { allPages } from "../../../aws/pages.ts";
import type { JobDefinitionSpec } from "./spec.ts";

/** The highest ACTIVE revision of every job definition, or of the one with this name. */
export async function latestRevisions(aws: Aws, name?: string): Promise<JobDefinitionSpec[]> {
  const revisions = await allPages(
    (nextToken) => aws.batch("DescribeJobDefinitions", { jobDefinitionName: name, status: "ACTIVE", nextToken }),
    (reply) => reply.jobDefinitions,
  );
  // Batch promises no order, within a page or across pages.
  const oldestFirst = revisions.map(toSpec).sort((left, right) => left.revision - right.revision);
  const latest = new Map<string, JobDefinitionSpec>();
  for (const spec of oldestFirst) {
    const earlier = latest.get(spec.name)?.activeRevisions ?? [];
    latest.set(spec.name, { ...spec, activeRevisions: [...earlier, spec.revision] });
  }
  return [...latest.values()];
}

/** Every revision of one name, the deregistered ones that Batch still shows included. */
export async function allRevisions(aws: Aws, name: string): Promise<JobDefinitionSpec[]> {
  const revisions = await allPages(
    (nextToken) => aws.batch("DescribeJobDefinitions", { jobDefinitionName: name, nextToken }),
    (reply) => reply.jobDefinitions,
  );
  return revisions.map(toSpec).sort((left, right) => left.revision - right.revision);
}

/** Exactly one revision, unless it has been deregistered. */
export const activeRevision = bulkReader<JobDefinitionSpec>(100, async (aws, arns) => {
  const revisions = await allPages(
    (nextToken) => aws.batch("DescribeJobDefinitions", { jobDefinitions: arns, nextToken }),
    (reply) => reply.jobDefinitions,
  );
  const active = revisions.filter(({ status }) => status === "ACTIVE").map(toSpec);
  return new Map(active.map((spec) => [spec.arn, spec]));
});

function toSpec(reported: JobDefinition): JobDefinitionSpec & { arn: string; revision: number } {
  const { jobDefinitionName: name = "", jobDefinitionArn: arn = "", revision = 0, tags = {}, type, ...rest } = reported;
  return { ...rest, name, arn, revision, tags, type: type as JobDefinitionSpec["type"] };
}

/** Adds a revision. Tags belong to one revision, so each gets all of them. */
export async function register(aws: Aws, spec: JobDefinitionSpec): Promise<{ arn?: string; revision: number }> {
  const { jobDefinitionArn: arn, revision = 0 } = await aws.batch("RegisterJobDefinition", {
    ...spec,
    jobDefinitionName: spec.name,
    type: spec.type ?? "container",
    tags: Object.keys(spec.tags ?? {}).length > 0 ? spec.tags : undefined,
  });
  return { arn, revision };
}

/** One by one and oldest first, so that a run cut short never leaves an older revision as the current one. */
export async function deregister(aws: Aws, name: string, revisions: readonly number[]): Promise<void> {
  for (const revision of revisions) {
    await aws.batch("DeregisterJobDefinition", { jobDefinition: `${name}:${revision}` });
  }
}
