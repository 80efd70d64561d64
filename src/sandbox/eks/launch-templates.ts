import { createHash } from "node:crypto";
import type * as sdk from "@aws-sdk/client-eks";
import { type Cloud, collection } from "../core/cloud.ts";
import type { Wire } from "../core/kind.ts";
import { invalid } from "./common.ts";

export type LaunchTemplate = Required<Wire<sdk.LaunchTemplateSpecification>>;

/** The sandbox has no EC2, so it knows a template from its uses: by id, with the highest version yet asked for. */
const templates = collection<LaunchTemplate>("eks_launch_templates");

function idFor(name: string): string {
  return `lt-${createHash("sha256").update(name).digest("hex").slice(0, 17)}`;
}

/** A template as EKS shows it: with both identifiers, and a number for its version. */
export function resolveTemplate(cloud: Cloud, request: Wire<sdk.LaunchTemplateSpecification>): LaunchTemplate {
  const { id, name, version = "$Default" } = request;
  if (Boolean(id) === Boolean(name)) {
    throw invalid("Either provide launch template ID or launch template name in the request, but not both.");
  }
  if (id ? !/^lt-[0-9a-z]+$/.test(id) : !/^[\w()./-]{3,128}$/.test(name ?? "")) {
    throw invalid(`Launch template could not be found : ${id || name}`);
  }
  if (!/^([1-9]\d*|\$Latest|\$Default)$/.test(version)) throw invalid(`Invalid launch template version: ${version}`);

  const [known] = templates(cloud).all({ where: (template) => template.id === id || template.name === name });
  const latest = known ?? { id: id || idFor(name ?? ""), name: name || `template-${id}`, version: "1" };
  if (version === "$Latest") return latest;
  return { ...latest, version: version === "$Default" ? "1" : version };
}

export function recordUse(cloud: Cloud, template: LaunchTemplate): void {
  const latest = Number(templates(cloud).get(template.id)?.version ?? 0);
  if (Number(template.version) > latest) templates(cloud).set(template.id, { ...template });
}

/** With no EC2 to hold a template's contents, its name says whether it sets an image. */
export function hasCustomImage(template?: LaunchTemplate): boolean {
  return template?.name.includes("custom-ami") ?? false;
}
