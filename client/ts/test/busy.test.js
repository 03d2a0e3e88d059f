import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { AuthorizationError } from "@nats-io/nats-core";
import { lossyNetwork } from "./network.js";
import { serve, until } from "./server.js";

test("a token is kept when a busy server refuses it late, and replaced when it is refused at once", async (t) => {
  const server = await serve(fileURLToPath(new URL("game.yaml", import.meta.url)), "test");
  t.after(() => server.close());
  const network = lossyNetwork();
  let now = Date.now();
  t.mock.method(performance, "now", () => now);
  const connections = [];
  const refusalsAfter = [];
  let tokens = 0;
  const player = await server.connect("p1", {
    token() {
      tokens++;
      return server.token("p1");
    },
    async connect(options) {
      if (refusalsAfter.length > 0) {
        now += refusalsAfter.pop();
        throw new AuthorizationError("Authorization Violation");
      }
      connections.push(await network.connect(options));
      return connections.at(-1);
    },
  });
  async function reconnect(refusalAfter) {
    const before = connections.length;
    refusalsAfter.push(refusalAfter);
    await connections.at(-1).close();
    await until(() => connections.length > before && player.status === "online");
  }

  await reconnect(5_000);
  assert.equal(tokens, 1);
  await reconnect(0);
  assert.equal(tokens, 2);
});
