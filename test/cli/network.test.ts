import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { generate } from "selfsigned";
import { expect } from "vitest";
import { reconcile } from "../support/binary.ts";
import { inject, job, role } from "../support/samples.ts";
import { test } from "../support/world.ts";

const identity = await generate([{ name: "commonName", value: "localhost" }], {
  keyType: "ec",
  algorithm: "sha256",
  extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }],
});

function splice(socket, port) {
  const onward = connect(port, "127.0.0.1");
  for (const end of [socket, onward]) end.on("error", () => end.destroy());
  socket.pipe(onward).pipe(socket);
}

/** The sandbox behind TLS with a private certificate, and a proxy that counts its tunnels there. */
async function applyBehindFirewall(world, envFor) {
  const tls = createTlsServer({ key: identity.private, cert: identity.cert }, (socket) =>
    splice(socket, new URL(world.sandbox.url).port),
  );
  let tunnels = 0;
  const proxy = createServer().on("connect", (_, socket) => {
    tunnels++;
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, tls.address().port);
  });
  await Promise.all([tls, proxy].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  const env = envFor(
    join(world.folder, await world.write(identity.cert, "ca.pem")),
    `http://127.0.0.1:${proxy.address().port}`,
  );
  const args = ["apply", await world.write(role("r")), "--endpoint-url", `https://127.0.0.1:${tls.address().port}`];
  const run = await reconcile(args, { cwd: world.folder, env });
  for (const server of [tls, proxy]) server.close();
  return { ...run, proxied: tunnels > 0 };
}

test.for([
  ["AWS_CA_BUNDLE is trusted", (ca) => ({ AWS_CA_BUNDLE: ca }), false],
  ["HTTPS_PROXY carries the calls", (ca, proxy) => ({ AWS_CA_BUNDLE: ca, HTTPS_PROXY: proxy }), true],
  [
    "NO_PROXY goes round it",
    (ca, proxy) => ({ AWS_CA_BUNDLE: ca, https_proxy: proxy, NO_PROXY: "example.com,127.0.0.1" }),
    false,
  ],
])("%s", async ([, envFor, proxied], { world }) => {
  const run = await applyBehindFirewall(world, envFor);
  expect(run, run.stderr).toMatchObject({ code: 0, proxied });
});

test("a certificate that nobody vouches for stops the run", async ({ world }) => {
  const run = await applyBehindFirewall(world, () => ({}));
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/Cannot reach AWS.*self-signed certificate/) });
  expect(world.sandbox.calls).toEqual([]);
});

test("a run names its account, region and caller, and --verbose logs each call", async ({ world }) => {
  inject(world, "CreateRole", { status: 400, code: "Throttling", message: "Rate exceeded" }, 2);
  const { stderr } = await world.given(role("r"), "--verbose");
  expect(stderr).toContain("Account 123456789012, region us-east-1, as arn:aws:iam::123456789012:user/sandbox");
  expect(stderr).toMatch(/iam:GetRole us-east-1 NoSuchEntityException \d+ ms, retries 0, request id [\w-]{36}/);
  expect(stderr).toMatch(/iam:CreateRole us-east-1 ok \d+ ms, retries 2, request id [\w-]{36}/);
});

test("an error page in place of AWS's reply is named by its status, and never means absent", async ({ world }) => {
  const server = createServer((_, response) => response.writeHead(404).end("<html><p>Blocked</html>"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = {
    AWS_ENDPOINT_URL: world.sandbox.url,
    AWS_ENDPOINT_URL_BATCH: `http://127.0.0.1:${server.address().port}`,
  };
  const run = await reconcile(["apply", await world.write(job("a"))], { cwd: world.folder, env });
  server.close();
  expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining("(HTTP 404): the reply is not AWS's") });
});
