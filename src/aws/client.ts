import type { STSClient, STSClientConfig } from "@aws-sdk/client-sts";
import type { AwsCredentialIdentityProvider } from "@smithy/types";
import { Failure, messageOf } from "../failure.ts";
import { SDKS, type Send, type Service } from "./aws.ts";
import { toAwsError } from "./errors.ts";

export interface ClientSettings {
  endpoint?: string;
  region?: string;
  profile?: string;
  credentials?: AwsCredentialIdentityProvider;
  sandboxAccount?: string;
}

/** One service's SDK client, making single attempts. */
export interface ServiceClient {
  send: Send;
  region(): Promise<string>;
  credentials: AwsCredentialIdentityProvider;
  destroy(): void;
}

const CLIENT_CLASSES: Record<Service, string> = {
  batch: "BatchClient",
  eks: "EKSClient",
  iam: "IAMClient",
  sts: "STSClient",
};

// All clients are built and used alike, so STS's types stand for each.
type ClientClass = new (config: STSClientConfig) => STSClient;
type CommandClass = new (input: object) => Parameters<STSClient["send"]>[0];

export async function createClient(service: Service, settings: ClientSettings): Promise<ServiceClient> {
  const sdk: Record<string, unknown> = await SDKS[service]();
  const client = new (sdk[CLIENT_CLASSES[service]] as ClientClass)(configFor(settings));
  return {
    send: async (call) => {
      const command = new (sdk[`${call.operation}Command`] as CommandClass)(call.input);
      try {
        return await client.send(command);
      } catch (thrown) {
        throw toAwsError(call, thrown, settings.profile ?? process.env.AWS_PROFILE);
      }
    },
    region: () =>
      client.config.region().catch((thrown: unknown) => {
        const cause = /is missing/.test(messageOf(thrown))
          ? "No AWS region is set"
          : messageOf(thrown).replace(/\.$/, "");
        throw new Failure(`${cause}. Pass --region, set AWS_REGION, or give DEFAULTS a region in the state file.`);
      }),
    credentials: client.config.credentials,
    destroy: () => client.destroy(),
  };
}

function configFor({ sandboxAccount, ...settings }: ClientSettings): STSClientConfig {
  const config: STSClientConfig = {
    ...settings,
    maxAttempts: 1,
    retryMode: "standard",
    cacheMiddleware: true,
    requestHandler: { connectionTimeout: 10_000, requestTimeout: 60_000, throwOnRequestTimeout: true },
  };
  // With a profile asked for by name, the SDK's warning that keys are set too is only noise.
  if (settings.profile) return { ...config, logger: { debug() {}, info() {}, warn() {}, error() {} } };
  if (!sandboxAccount) return config;
  // The sandbox reads the account from the key. The rest keeps the SDK from consulting the user's AWS configuration.
  return {
    ...config,
    credentials: { accessKeyId: sandboxAccount, secretAccessKey: "sandbox" },
    defaultsMode: "legacy",
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    authSchemePreference: [],
    userAgentAppId: "reconcile",
  };
}
