import { expect } from "vitest";
import { type Aws, createCluster, FOREVER, refusal, test } from "./clients.ts";

const name = "main";
const read = async ({ eks }: Aws) => (await eks.describeCluster({ name })).cluster;
const on = { enabled: true };

const CHANGES = {
  LoggingUpdate: { logging: { clusterLogging: [{ enabled: true, types: ["api"] }] } },
  EndpointAccessUpdate: { resourcesVpcConfig: { endpointPrivateAccess: true, publicAccessCidrs: ["192.0.2.0/24"] } },
  VpcConfigUpdate: { resourcesVpcConfig: { subnetIds: ["subnet-0c", "subnet-0a"], securityGroupIds: ["sg-01"] } },
  ControlPlaneEgressUpdate: { resourcesVpcConfig: { controlPlaneEgressMode: "CUSTOMER_ROUTED" } },
  AutoModeUpdate: {
    computeConfig: on,
    storageConfig: { blockStorage: on },
    kubernetesNetworkConfig: { elasticLoadBalancing: on },
  },
  UpgradePolicyUpdate: { upgradePolicy: { supportType: "STANDARD" } },
  ZonalShiftConfigUpdate: { zonalShiftConfig: on },
  RemoteNetworkConfigUpdate: { remoteNetworkConfig: { remoteNodeNetworks: [{ cidrs: ["10.2.0.0/16"] }] } },
  DeletionProtectionUpdate: { deletionProtection: true },
  ControlPlaneScalingConfigUpdate: { controlPlaneScalingConfig: { tier: "tier-xl" } },
  ControlPlaneComponentConfigUpdate: { kubeApiServerConfig: { eventTtl: "30m" } },
};

test.for(Object.entries(CHANGES))("%s applies alone, and only once", async ([type, change], { aws }) => {
  await createCluster(aws, "API");
  const update = (more = {}) => aws.eks.updateClusterConfig({ name, ...change, ...more });
  expect(await refusal(update({ accessConfig: { authenticationMode: "API" } }))).toMatch(/Only one type/);
  expect((await update()).update).toMatchObject({ type, status: "InProgress" });
  const cluster = await read(aws);
  cluster.logging.clusterLogging.pop();
  expect(cluster).toMatchObject(change);
  expect(await refusal(update())).toMatch(/^InvalidParameterException: (No changes needed|.*already at the desired)/);
});

test("a log type stays on until it is turned off", async ({ aws }) => {
  await createCluster(aws);
  const set = (enabled: boolean, ...types: string[]) =>
    aws.eks.updateClusterConfig({ name, logging: { clusterLogging: [{ enabled, types }] } });
  await set(true, "api", "audit");
  await set(true, "scheduler");
  await set(false, "api");
  expect((await read(aws)).logging.clusterLogging[0]).toEqual({ enabled: true, types: ["audit", "scheduler"] });
});

test("endpoint access and subnets are two kinds, and Auto Mode moves whole", async ({ aws }) => {
  await createCluster(aws, "API");
  const update = (change: object) => refusal(aws.eks.updateClusterConfig({ name, ...change }));
  const resourcesVpcConfig = { endpointPrivateAccess: true, securityGroupIds: ["sg-01"] };
  expect(await update({ resourcesVpcConfig })).toMatch(/Only one type/);
  expect(await update({ resourcesVpcConfig: { endpointPublicAccess: false } })).toMatch(/cannot be false/);
  expect(await update({ computeConfig: on })).toMatch(/all three/);
});

test("the version moves one known minor at a time, and back only after an upgrade", async ({ aws }) => {
  await createCluster(aws, "API", "1.33");
  const moveTo = (version: string) => refusal(aws.eks.updateClusterVersion({ name, version }));
  expect(await moveTo("1.35")).toMatch(/Unsupported Kubernetes minor version update/);
  expect(await moveTo("1.32")).toMatch(/Unsupported Kubernetes minor version update/);
  expect([await moveTo("1.34"), await moveTo("1.35")]).toEqual(["accepted", "accepted"]);
  expect(await moveTo("1.36")).toMatch(/unsupported Kubernetes version/);
  expect(await moveTo("1.34")).toBe("accepted");
  expect(await moveTo("1.33")).toMatch(/Unsupported/);

  aws.sandbox.settings.transitionMs = FOREVER;
  await moveTo("1.35");
  expect(await read(aws)).toMatchObject({ status: "ACTIVE", version: "1.34" });
  expect(await moveTo("1.35")).toMatch(/^ResourceInUseException.*in progress/);
});

test("a key can be added once", async ({ aws }) => {
  await createCluster(aws);
  const provider = { keyArn: "arn:aws:kms:us-east-1:123456789012:key/1" };
  const encryptionConfig = [{ resources: ["secrets"], provider }];
  const associate = () => aws.eks.associateEncryptionConfig({ clusterName: name, encryptionConfig });
  await associate();
  expect(await read(aws)).toMatchObject({ encryptionConfig });
  expect(await refusal(associate())).toMatch(/already enabled/);
});
