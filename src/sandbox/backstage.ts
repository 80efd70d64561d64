import { endJob, findJob } from "./batch/records.ts";
import { Cloud, type World } from "./core/cloud.ts";
import type { Resource, Tags } from "./core/kind.ts";
import { isRecord } from "./core/values.ts";
import { services } from "./services.ts";

/** What only AWS itself can do to a resource. */
export interface Backstage {
  /** Ends any transition. An INVALID set this way lasts through updates, until the status is set again. */
  setStatus(arn: string, status: string, reason?: string): void;
  /** The next transition of the resource with this name, which need not exist yet, ends in this status. */
  failNext(
    kind: "compute-environment" | "job-queue" | "cluster" | "fargateprofile",
    name: string,
    status: string,
    reason: string,
  ): void;
  /** Adds `aws:*` tags. */
  addReservedTags(arn: string, tags: Tags): void;
  /** Moves a compute environment's `desiredvCpus`. */
  scale(arn: string, desired: number): void;
  /** Ends a job, by its id. Nothing else does, but for termination and the deletion of its queue. */
  finishJob(id: string, status?: "SUCCEEDED" | "FAILED"): void;
}

export function backstageOf(world: World, onWrite: () => void): Backstage {
  function change(arn: string, edit: (resource: Resource) => void): void {
    const [, , name, region = "", accountId = ""] = arn.split(":");
    const service = services.find((candidate) => candidate.name === name);
    const resource = service && new Cloud(world, service, accountId, region).find(arn);
    if (!resource) throw new Error(`The sandbox holds no ${arn}`);
    edit(resource);
    onWrite();
  }

  return {
    setStatus: (arn, status, reason) =>
      change(arn, (resource) => {
        Object.assign(resource, { status, reason, upcoming: undefined, broken: status === "INVALID" || undefined });
      }),
    failNext: (kind, name, status, reason) => {
      world.plannedFailures.set(`${kind}/${name}`, { status, reason });
    },
    addReservedTags: (arn, tags) =>
      change(arn, (resource) => {
        resource.tags = { ...resource.tags, ...tags };
      }),
    finishJob: (id, status = "SUCCEEDED") => {
      const job = findJob(world, id);
      if (!job) throw new Error(`The sandbox holds no job ${id}`);
      endJob(job, status, "Essential container in task exited");
      onWrite();
    },
    scale: (arn, desired) =>
      change(arn, (resource) => {
        if (!("computeResources" in resource && isRecord(resource.computeResources))) {
          throw new Error(`${arn} is not a managed compute environment`);
        }
        resource.computeResources.desiredvCpus = desired;
      }),
  };
}
