import type { Tagging } from "../contract.ts";

export const batchTagging: Tagging<{ arn?: string }> = {
  add: (aws, { arn }, tags) => aws.batch("TagResource", { resourceArn: arn, tags }),
  remove: (aws, { arn }, tagKeys) => aws.batch("UntagResource", { resourceArn: arn, tagKeys }),
};
