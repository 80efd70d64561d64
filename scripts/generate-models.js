// Writes src/aws/models/*.json: the members, types and enumerations of the AWS structures that state files describe.
// Run `npm run generate` after upgrading the SDK; the diff shows which new members need field rules.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { NormalizedSchema } from "@smithy/core/schema";

const ROOTS = {
  batch: [
    ["CreateComputeEnvironmentRequest", "ComputeEnvironmentDetail"],
    ["RegisterJobDefinitionRequest", "JobDefinition"],
    ["CreateJobQueueRequest", "JobQueueDetail"],
    ["CreateSchedulingPolicyRequest", "SchedulingPolicyDetail"],
    ["CreateConsumableResourceRequest", "DescribeConsumableResourceResponse"],
  ],
  eks: [
    ["CreateClusterRequest", "Cluster"],
    ["CreateFargateProfileRequest", "FargateProfile"],
    ["CreateNodegroupRequest", "Nodegroup"],
    ["CreateAddonRequest", "Addon"],
    ["CreateAccessEntryRequest", "AccessEntry"],
    ["AssociateAccessPolicyRequest", "AssociatedAccessPolicy"],
    ["CreatePodIdentityAssociationRequest", "PodIdentityAssociation"],
  ],
  iam: [
    ["CreateRoleRequest", "Role"],
    ["PutRolePolicyRequest", "GetRolePolicyResponse"],
    ["AttachRolePolicyRequest", "AttachedPolicy"],
    ["CreatePolicyRequest", "Policy"],
    ["CreateInstanceProfileRequest", "InstanceProfile"],
    ["CreateOpenIDConnectProviderRequest", "GetOpenIDConnectProviderResponse"],
  ],
};

// The run-time schemas do not tell integers from floats.
const FRACTIONAL = new Set(["weightFactor"]);
// A structure's schema lists its required members first, and counts them here.
const REQUIRED_COUNT = 6;

/** Only the typings say which enumeration a member takes. */
function declaredTypes(service) {
  const folder = new URL(`../node_modules/@aws-sdk/client-${service}/dist-types/models/`, import.meta.url);
  const source = readdirSync(folder)
    .map((file) => readFileSync(new URL(file, folder), "utf8"))
    .join("\n")
    .replace(/\/\*\*.*?\*\//gs, "");
  const types = new Map();
  for (const [, structure, body] of source.matchAll(/^export interface (\w+) \{(.*?)^\}/gms)) {
    for (const [, member, type] of body.matchAll(/^\s*(\w+)\??: (\w+)/gm)) types.set(`${structure}.${member}`, type);
  }
  return types;
}

async function modelOf(service) {
  const sdk = await import(`@aws-sdk/client-${service}`);
  const types = declaredTypes(service);
  const model = new Map();

  function typeOf(schema, member) {
    if (schema.isStructSchema()) return addStructure(schema);
    if (schema.isNumericSchema()) return FRACTIONAL.has(member) ? "number" : "integer";
    if (schema.isBooleanSchema()) return "boolean";
    if (schema.isStringSchema() || schema.isTimestampSchema()) return "string";
    throw new Error(`${service}: no rule for the type of ${member}`);
  }

  function addStructure(schema) {
    const name = schema.getName();
    if (model.has(name)) return name;
    const members = [...schema.structIterator()].map(([member, inner], index) => {
      const list = inner.isListSchema();
      const map = inner.isMapSchema();
      const type = typeOf(list || map ? inner.getValueSchema() : inner, member);
      const enumeration = type === "string" && sdk[types.get(`${name}.${member}`)];
      const required = index < (schema.getSchema()[REQUIRED_COUNT] ?? 0);
      const traits = Object.entries({ list, map, required, values: enumeration && Object.values(enumeration) });
      return [member, { type, ...Object.fromEntries(traits.filter(([, value]) => value)) }];
    });
    model.set(name, members);
    return name;
  }

  for (const root of ROOTS[service].flat()) addStructure(NormalizedSchema.of(sdk[`${root}$`]));
  return model;
}

for (const service of Object.keys(ROOTS)) {
  const model = await modelOf(service);
  const structures = [...model.keys()].sort().map((name) => {
    const members = model.get(name).map(([member, traits]) => `    "${member}": ${JSON.stringify(traits)}`);
    return `  "${name}": {\n${members.join(",\n")}\n  }`;
  });
  writeFileSync(new URL(`../src/aws/models/${service}.json`, import.meta.url), `{\n${structures.join(",\n")}\n}\n`);
}
