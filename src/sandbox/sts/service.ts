import * as sdk from "@aws-sdk/client-sts";
import type { Cloud } from "../core/cloud.ts";
import { Refusal } from "../core/errors.ts";
import { operation, type Service } from "../core/kind.ts";

function getCallerIdentity(cloud: Cloud): sdk.GetCallerIdentityResponse {
  return { Account: cloud.accountId, Arn: cloud.callerArn, UserId: `AIDASANDB${cloud.accountId}` };
}

export const sts: Service = {
  name: "sts",
  xmlNamespace: "https://sts.amazonaws.com/doc/2011-06-15/",
  invalid: (message) => new Refusal(400, "ValidationError", message),
  kinds: [{ operations: [operation(sdk.GetCallerIdentity$, getCallerIdentity)] }],
};
