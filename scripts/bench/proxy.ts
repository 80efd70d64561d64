import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const LATENCY_MS = 50;

/** Stands before a loopback server, adds a network's delay to each call, and counts the calls. */
export async function startProxy(upstream: string) {
  const server = createServer(async (incoming, outgoing) => {
    proxy.calls++;
    const [body] = await Promise.all([buffer(incoming), sleep(LATENCY_MS)]);
    const onward = request(new URL(incoming.url ?? "/", upstream), {
      method: incoming.method,
      headers: incoming.headers,
    });
    onward.on("error", () => outgoing.destroy());
    onward.on("response", (reply) => {
      // AWS keeps connections open, which moto's development server does not.
      const { connection, ...headers } = reply.headers;
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, headers));
    });
    onward.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = {
    url: `http://127.0.0.1:${server.address().port}`,
    calls: 0,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return proxy;
}
