import { notSimulated } from "../core/errors.ts";
import type { Service } from "../core/kind.ts";
import { isRecord } from "../core/values.ts";
import { type HttpReply, type Protocol, routesOf } from "./protocol.ts";
import { fromText, type Shape, type Structure } from "./shape.ts";

/** The protocol of IAM and STS: a form in, XML out. */
export function awsQuery(service: Service): Protocol {
  const routes = new Map(routesOf(service).map((route) => [route.name, route]));

  function reply(status: number, root: string, content: string): HttpReply {
    const body = `<${root} xmlns="${service.xmlNamespace}">${content}</${root}>`;
    return { status, headers: { "content-type": "text/xml" }, body };
  }

  return {
    decode({ body }) {
      const form = new URLSearchParams(body);
      const route = routes.get(form.get("Action") ?? "");
      if (!route) throw notSimulated(`${service.name} ${form.get("Action")}`);
      return { route, input: readStructure(route.input, form, "") };
    },
    encode(route, output, requestId) {
      const result = element(`${route.name}Result`, toXml(route.output, output));
      return reply(200, `${route.name}Response`, result + element("ResponseMetadata", element("RequestId", requestId)));
    },
    encodeRefusal({ status, code, message }, requestId) {
      const error =
        element("Type", status < 500 ? "Sender" : "Receiver") +
        element("Code", escaped(code)) +
        element("Message", escaped(message));
      return reply(status, "ErrorResponse", element("Error", error) + element("RequestId", requestId));
    },
  };
}

function readStructure(shape: Structure, form: URLSearchParams, prefix: string): Record<string, unknown> {
  const members = [...shape.members].map(([name, member]) => [name, read(member.shape, form, prefix + name)]);
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

function read(shape: Shape, form: URLSearchParams, key: string): unknown {
  if (shape.type === "structure") {
    const members = readStructure(shape, form, `${key}.`);
    return Object.keys(members).length > 0 ? members : undefined;
  }
  if (shape.type === "list") {
    const items: unknown[] = [];
    const next = (): unknown => read(shape.item, form, `${key}.member.${items.length + 1}`);
    for (let item = next(); item !== undefined; item = next()) items.push(item);
    // An empty list is sent as its bare key.
    return items.length > 0 || form.has(key) ? items : undefined;
  }
  const text = form.get(key);
  return text === null ? undefined : fromText(shape, text);
}

function toXml(shape: Shape, value: unknown): string {
  if (shape.type === "list" && Array.isArray(value)) {
    return value.map((item) => element("member", toXml(shape.item, item))).join("");
  }
  if (shape.type !== "structure" || !isRecord(value)) return escaped(String(value));
  return [...shape.members]
    .filter(([name]) => value[name] !== undefined)
    .map(([name, member]) => element(name, toXml(member.shape, value[name])))
    .join("");
}

function element(name: string, content: string): string {
  return `<${name}>${content}</${name}>`;
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\r", "&#xD;");
}
