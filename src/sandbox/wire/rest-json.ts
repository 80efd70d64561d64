import { translateTraits } from "@smithy/core/schema";
import { notSimulated, Refusal } from "../core/errors.ts";
import type { Service } from "../core/kind.ts";
import { isRecord } from "../core/values.ts";
import { type HttpReply, type Protocol, type Route, routesOf } from "./protocol.ts";
import { fromText, type Shape, type Structure } from "./shape.ts";

/** The protocol of Batch and EKS. */
export function restJson(service: Service): Protocol {
  const routes = routesOf(service).map((route) => ({ route, pattern: patternOf(route) }));
  return {
    decode({ method, url, body }) {
      const line = `${method} ${url.pathname}`;
      for (const { route, pattern } of routes) {
        const match = pattern.exec(line);
        if (!match) continue;
        const labels = Object.entries(match.groups ?? {}).map(([name, text]) => [name, decodeURIComponent(text)]);
        const query = queryMembers(route.input, url.searchParams);
        return { route, input: { ...parseBody(body), ...query, ...Object.fromEntries(labels) } };
      }
      throw notSimulated(`${service.name} ${line}`);
    },
    encode: (route, output) => reply(200, toJson(route.output, output)),
    encodeRefusal: ({ status, code, message }) => reply(status, { message }, { "x-amzn-errortype": code }),
  };
}

function patternOf(route: Route): RegExp {
  const [method, path = ""] = translateTraits(route.schema[3]).http ?? [];
  return new RegExp(`^${method} ${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
}

function parseBody(body: string): object {
  try {
    return JSON.parse(body || "{}");
  } catch {
    throw new Refusal(400, "SerializationException", "The request body is not valid JSON.");
  }
}

function queryMembers(input: Structure, parameters: URLSearchParams): Record<string, unknown> {
  const members: Record<string, unknown> = {};
  for (const [name, { shape, query }] of input.members) {
    if (!query || !parameters.has(query)) continue;
    members[name] = shape.type === "list" ? parameters.getAll(query) : fromText(shape, parameters.get(query) ?? "");
  }
  return members;
}

/** Keeps only what the shape declares, so that a record's private members never reach a client. */
function toJson(shape: Shape, value: unknown): unknown {
  if (shape.type === "timestamp" && typeof value === "string") return Date.parse(value) / 1000;
  if (shape.type === "list" && Array.isArray(value)) return value.map((item) => toJson(shape.item, item));
  if (shape.type !== "structure" || !isRecord(value)) return value;
  const json: Record<string, unknown> = {};
  for (const [name, part] of Object.entries(value)) {
    const member = shape.members.get(name);
    if (member) json[name] = toJson(member.shape, part);
  }
  return json;
}

function reply(status: number, body: unknown, headers: Record<string, string> = {}): HttpReply {
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(body) };
}
