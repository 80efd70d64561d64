import { Failure } from "../failure.ts";
import { partitionOf } from "./arn.ts";
import { type Aws, awsOver, type Send, type Service } from "./aws.ts";
import { type ClientSettings, createClient, type ServiceClient } from "./client.ts";
import { type CallRecord, Lane } from "./lane.ts";

/** Where a state asks to run. What it leaves out comes from the command line, then from the SDK's standard chain. */
export interface Target {
  region?: string;
  profile?: string;
  /** The account that the state is pinned to. Only a sandbox takes this as an order. */
  accountId?: string;
}

export interface CloudOptions {
  region?: string;
  profile?: string;
  endpointUrl?: string;
  /** `endpointUrl` is a sandbox: use none of the user's credentials or AWS configuration. */
  sandbox?: boolean;
  /** Keeps the SDK's own warnings off the console. */
  quiet?: boolean;
  /** Calls in flight, for each service and region. */
  concurrency?: number;
  signal?: AbortSignal;
  onCall?: (record: CallRecord) => void;
}

export interface Connection {
  aws: Aws;
  callerArn: string;
}

export const DEFAULT_CONCURRENCY = 32;
const SANDBOX_ACCOUNT = "123456789012";
const SANDBOX_REGION = "us-east-1";

/** The accounts and regions of one run, each connected to once. */
export class Cloud {
  private readonly connections = new Map<string, Promise<Connection>>();
  private readonly clients: ServiceClient[] = [];

  constructor(
    private readonly options: CloudOptions,
    private readonly onConnect: (connection: Connection) => void = () => {},
  ) {}

  async connect(target: Target = {}): Promise<Aws> {
    const settings = this.settingsFor(target);
    const key = JSON.stringify(settings);
    const connection = this.connections.get(key) ?? this.open(settings);
    this.connections.set(key, connection);
    return (await connection).aws;
  }

  close(): void {
    for (const client of this.clients) client.destroy();
  }

  private settingsFor(target: Target): ClientSettings {
    const { endpointUrl: endpoint, sandbox, quiet } = this.options;
    const region = target.region ?? this.options.region;
    if (!sandbox) return { endpoint, region, profile: target.profile ?? this.options.profile, quiet };
    return { endpoint, region: region ?? SANDBOX_REGION, sandboxAccount: target.accountId ?? SANDBOX_ACCOUNT };
  }

  private async open(settings: ClientSettings): Promise<Connection> {
    const sts = await this.newClient("sts", settings);
    const region = await sts.region();
    const laneOf = (client: ServiceClient): Lane =>
      new Lane(client, { ...this.options, region, concurrency: this.options.concurrency ?? DEFAULT_CONCURRENCY });
    const lanes = new Map<Service, Promise<Lane>>([["sts", Promise.resolve(laneOf(sts))]]);
    const send: Send = async (call) => {
      const lane =
        lanes.get(call.service) ??
        // Sharing the provider means one SSO or AssumeRole exchange for all services.
        this.newClient(call.service, { ...settings, region, credentials: sts.credentials }).then(laneOf);
      lanes.set(call.service, lane);
      return (await lane).send(call);
    };

    const access = { credentials: sts.credentials, endpoint: settings.endpoint, signal: this.options.signal };
    const unidentified = awsOver({ accountId: "", region, partition: "", access }, send);
    const { Account, Arn } = await unidentified.sts("GetCallerIdentity", {});
    if (!Account || !Arn) throw new Failure("The endpoint does not answer as AWS does. Check --endpoint-url.");
    const aws = awsOver({ accountId: Account, region, partition: partitionOf(Arn), access }, send);
    const connection = { aws, callerArn: Arn };
    this.onConnect(connection);
    return connection;
  }

  private async newClient(service: Service, settings: ClientSettings): Promise<ServiceClient> {
    const client = await createClient(service, settings);
    this.clients.push(client);
    return client;
  }
}
