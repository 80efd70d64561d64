import type { AwsCredentialIdentityProvider } from "@smithy/types";
import type { Loose } from "../schema/value.ts";

export const SDKS = {
  batch: () => import("@aws-sdk/client-batch"),
  eks: () => import("@aws-sdk/client-eks"),
  iam: () => import("@aws-sdk/client-iam"),
  sts: () => import("@aws-sdk/client-sts"),
};

export type Service = keyof typeof SDKS;

type Sdk<S extends Service> = Awaited<ReturnType<(typeof SDKS)[S]>>;
type OperationOf<Export> = Export extends `${infer Name}Command` ? Name : never;
type Exchange<S extends Service, Name extends string> = Sdk<S>[`${Name}Command` & keyof Sdk<S>] extends {
  prototype: {
    input: infer Input;
    resolveMiddleware(...args: never[]): (args: never) => Promise<{ output: infer Output }>;
  };
}
  ? { input: Loose<Input>; output: Omit<Output, "$metadata"> }
  : never;

/** `aws.eks("DescribeCluster", { name })`. The SDK drops members that the request does not have. */
type Caller<S extends Service> = <Name extends OperationOf<keyof Sdk<S>>>(
  operation: Name,
  input: Exchange<S, Name>["input"],
) => Promise<Exchange<S, Name>["output"]>;

export interface Scope {
  accountId: string;
  region: string;
  partition: string;
}

export interface Call {
  service: Service;
  operation: string;
  input: object;
}

export type Send = (call: Call) => Promise<unknown>;

/** What it takes to build a client for a service that is none of ours. */
export interface Access {
  credentials: AwsCredentialIdentityProvider;
  endpoint: string | undefined;
  signal: AbortSignal | undefined;
}

/** One account and region. */
export type Aws = Scope & { [S in Service]: Caller<S> } & { send: Send; access: Access };

export function awsOver({ accountId, region, partition, access }: Scope & { access: Access }, send: Send): Aws {
  const caller = <S extends Service>(service: S): Caller<S> =>
    ((operation: string, input: object) => send({ service, operation, input })) as Caller<S>;
  return {
    accountId,
    region,
    partition,
    access,
    send,
    batch: caller("batch"),
    eks: caller("eks"),
    iam: caller("iam"),
    sts: caller("sts"),
  };
}

export function isRead({ operation }: Call): boolean {
  return isReadOperation(operation);
}

export function isReadOperation(operation: string): boolean {
  return /^(Describe|Get|List)/.test(operation);
}

/** The view that planning gets: it cannot write, and asks each question once. */
export function snapshotOf(aws: Aws): Aws {
  const replies = new Map<string, Promise<unknown>>();
  return awsOver(aws, (call) => {
    if (!isRead(call)) return Promise.reject(new Error(`${call.operation} was called while only reading`));
    const key = JSON.stringify(call);
    const reply = replies.get(key) ?? aws.send(call);
    replies.set(key, reply);
    return reply;
  });
}
