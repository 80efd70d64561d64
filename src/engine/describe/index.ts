import { snapshotOf } from "../../aws/aws.ts";
import type { Cloud } from "../../aws/cloud.ts";
import { escapeReferences } from "../../language/references.ts";
import type { ResourceType } from "../../resources/define.ts";
import { type Doc, mapText } from "../../schema/value.ts";
import { isStandIn } from "../plan/stand-in.ts";
import { addressKey, type State } from "../state.ts";
import { declaredBy } from "./except.ts";
import { compileFilter } from "./filter.ts";
import { link } from "./link.ts";
import { argumentsOf, claimedKeys, type Exported, type Found, withIds } from "./states.ts";
import { type Gap, survey } from "./survey.ts";
import { type ExportWarning, unfinishedBridge, warningsAbout } from "./warnings.ts";

export interface DescribeOptions {
  /** Begin with `DEFAULTS` that tie the file to this account and region. */
  pin?: boolean;
  /** Write references in place of the ARNs of exported resources. */
  link?: boolean;
  /** JMESPath that picks from `[{name, ref, resource}]`. */
  filter?: string;
  /** Leave out what these states declare. */
  except?: readonly State[];
}

/** A state file's data, in order: `DEFAULTS` if pinned, then ids that each hold one `TYPE.present`. */
export type Export = Map<string, Doc>;

/** Resources of one kind that AWS owns, and that no file can declare. */
export interface Omission {
  type: string;
  /** In the plural. */
  noun: string;
  count: number;
}

export interface Description {
  states: Export;
  omissions: Omission[];
  warnings: ExportWarning[];
  /** With any of these, `states` is not the whole answer. */
  gaps: Gap[];
}

/** What exists in one account and region, as a state file. It only reads. */
export async function describeAccount(
  cloud: Cloud,
  types: readonly ResourceType[],
  options: DescribeOptions = {},
): Promise<Description> {
  const pick = options.filter === undefined ? undefined : await compileFilter(options.filter);
  const aws = snapshotOf(await cloud.connect());
  const [{ found, owned, gaps }, elsewhere] = await Promise.all([
    survey(aws, types),
    declaredBy(options.except ?? [], cloud),
  ]);

  const keyOf = ({ type, live }: Found): string => addressKey(aws, type.address(live));
  const undeclared = found.filter((resource) => !elsewhere.keys.has(keyOf(resource)) && !isStandIn(resource.live));
  const claimed = new Set(undeclared.flatMap(({ type, declared }) => claimedKeys(aws, type, declared)));
  const candidates = withIds(
    undeclared.filter((resource) => !claimed.has(keyOf(resource))),
    elsewhere.ids,
  );
  const exported = pick?.(candidates) ?? candidates;

  const ownedArns = owned.flatMap(({ arns }) => arns);
  const write = options.link ? link(exported, ownedArns, aws) : literally;
  const states: Export = new Map(options.pin ? [["DEFAULTS", { account_id: aws.accountId, region: aws.region }]] : []);
  const warnings = found.filter(({ live }) => isStandIn(live)).map(unfinishedBridge);
  for (const resource of exported) {
    const args = write(resource);
    states.set(resource.id, { [`${resource.type.type}.present`]: args });
    warnings.push(...warningsAbout(resource, { scope: aws, taken: elsewhere.keys, linked: options.link && args }));
  }
  const omissions = owned.map(({ type, noun, arns }) => ({ type, noun, count: arns.length }));
  return { states, omissions, warnings, gaps: [...gaps, ...elsewhere.gaps] };
}

function literally(resource: Exported): unknown {
  return mapText(argumentsOf(resource), escapeReferences);
}
