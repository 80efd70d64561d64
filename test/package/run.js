import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { tryLibrary } from "./consumer.js";

const sandbox = spawn("node_modules/.bin/reconcile", ["sandbox", "--port", "0"]);
try {
  const [url] = await once(createInterface(sandbox.stdout), "line");
  const text = "arn:aws:iam::123456789012:role/test-writer";
  assert.deepEqual(await tryLibrary(url), {
    applied: ["create", "create", "create"],
    finished: 3,
    planned: ["none", "none", "none"],
    described: { owner: { "aws.acme.note.present": { name: "owner", text } } },
    refused: true,
  });
} finally {
  sandbox.kill();
}
