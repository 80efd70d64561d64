import type * as sdk from "@aws-sdk/client-iam";
import type { StaticOperationSchema } from "@smithy/types";
import type { Cloud } from "../core/cloud.ts";
import { type Operation, operation, type Resource, type Wire } from "../core/kind.ts";
import { removeTags } from "../core/tags.ts";
import { invalidInput, tagList, withTagList } from "./common.ts";

/** The three tag calls that each kind has, alike but for how a request names the resource. */
export function tagOperations<Named>(
  schemas: Record<"tag" | "untag" | "list", StaticOperationSchema>,
  existing: (cloud: Cloud, input: Named) => Resource,
): Operation[] {
  function tag(cloud: Cloud, input: Named & { Tags: Wire<sdk.Tag>[] }): undefined {
    const resource = existing(cloud, input);
    if (input.Tags.length === 0) throw invalidInput("At least one tag must be specified.");
    resource.tags = withTagList(input.Tags, resource.tags);
  }

  function untag(cloud: Cloud, input: Named & { TagKeys: string[] }): undefined {
    const resource = existing(cloud, input);
    if (input.TagKeys.length === 0) throw invalidInput("At least one tag key must be specified.");
    const named = new Set(input.TagKeys.map((key) => key.toLowerCase()));
    const matching = Object.keys(resource.tags).filter((key) => named.has(key.toLowerCase()));
    removeTags(invalidInput, resource, matching);
  }

  function list(cloud: Cloud, input: Named): Wire<sdk.ListRoleTagsResponse> {
    return { Tags: tagList(existing(cloud, input).tags) ?? [], IsTruncated: false };
  }

  return [operation(schemas.tag, tag), operation(schemas.untag, untag), operation(schemas.list, list)];
}
