import type { StaticOperationSchema } from "@smithy/types";
import type { Cloud } from "./cloud.ts";
import type { Refuse } from "./errors.ts";
import { type Kind, operation, type Resource, type Tags } from "./kind.ts";
import { mergedTags, removeTags } from "./tags.ts";

interface TagApi {
  tag: StaticOperationSchema;
  untag: StaticOperationSchema;
  list: StaticOperationSchema;
  invalid: Refuse;
  notFound: Refuse;
}

/** The three calls that Batch and EKS both have for tagging anything by its ARN. */
export function tagCalls({ tag, untag, list, invalid, notFound }: TagApi): Kind {
  function target(cloud: Cloud, arn: string): Resource {
    const resource = cloud.find(arn);
    if (!resource) throw notFound(`${arn} does not exist`);
    return resource;
  }

  function tagResource(cloud: Cloud, input: { resourceArn: string; tags: Tags }): undefined {
    if (Object.keys(input.tags).length === 0) throw invalid("At least one tag must be specified.");
    const resource = target(cloud, input.resourceArn);
    resource.tags = mergedTags(invalid, input.tags, resource.tags);
  }

  function untagResource(cloud: Cloud, input: { resourceArn: string; tagKeys: string[] }): undefined {
    removeTags(invalid, target(cloud, input.resourceArn), input.tagKeys);
  }

  function listTags(cloud: Cloud, input: { resourceArn: string }): { tags: Tags } {
    return { tags: target(cloud, input.resourceArn).tags };
  }

  return { operations: [operation(tag, tagResource), operation(untag, untagResource), operation(list, listTags)] };
}
