// Builds and runs the real idlewell binary for a test. IDLEWELL_BIN names one that is already built.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as rest } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import WebSocket from "ws";
import { Player } from "../dist/index.js";

export const run = promisify(execFile);
export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const PATIENCE = 60_000;

const binary = process.env.IDLEWELL_BIN ?? join(root, "bin/test/idlewell");
if (!process.env.IDLEWELL_BIN) await run("go", ["build", "-o", binary, "./cmd/idlewell"], { cwd: root });

/** Polls until `check` gives something true, and returns that. */
export async function until(check) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await rest(20)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`timed out waiting for ${check}`);
}

/** Collects what a player emits under one name. */
export function record(player, name) {
  const values = [];
  player.on(name, (value) => values.push(value));
  return values;
}

/** The ports are below those that the system hands out, so no outgoing connection takes one during a restart. */
async function freeAddresses(count) {
  const held = [];
  while (held.length < count) {
    const listener = createServer().listen(20_000 + Math.floor(Math.random() * 10_000), "127.0.0.1");
    await once(listener, "listening").then(() => held.push(listener), (error) => {
      if (error.code !== "EADDRINUSE") throw error;
    });
  }
  const addresses = held.map((listener) => `127.0.0.1:${listener.address().port}`);
  await Promise.all(held.map((listener) => once(listener.close(), "close")));
  return addresses;
}

export async function serve(file, game, { auth = true, flags = [] } = {}) {
  const data = await mkdtemp(join(tmpdir(), "idlewell-"));
  const [ws, http, nats] = await freeAddresses(3);
  const cli = async (...args) => (await run(binary, args)).stdout.trim();
  const backend = ["--game", game, "--nats", nats, "--timeout", "60s", ...(auth ? ["--nkey", join(data, "keys/backend.nk")] : [])];
  const players = [];
  let child, exited;

  const server = {
    url: `ws://${ws}`,
    http: `http://${http}`,
    guest: `http://${http}/guest`,
    token: (player, ttl = "15m") => cli("token", player, "--keys", join(data, "keys"), "--game", game, "--ttl", ttl),
    admin: (...args) => cli("admin", ...args, ...backend),
    act: async (player, ...args) => cli("act", player, ...args, "--game", game, "--nats", nats, "--token", await server.token(player)),
    cli: (...args) => cli(...args, ...backend),
    nats,
    operatorKey: join(data, "keys/operator.nk"),
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),

    async connect(id, options = {}) {
      const who = auth ? { token: () => server.token(id) } : { game, player: id };
      const player = await Player.connect({ url: server.url, webSocket: (url) => new WebSocket(url), patience: PATIENCE, ...who, ...options });
      players.push(player);
      return player;
    },

    async start() {
      const args = ["serve", file, "--data", data, "--ws", ws, "--http", http, "--listen", nats, "--allow-skip", ...flags];
      child = spawn(binary, auth ? [...args, "--auth", "--guests"] : args, { stdio: ["ignore", "ignore", "pipe"] });
      exited = once(child, "close");
      let log = "";
      child.stderr.on("data", (text) => (log += text));
      await until(() => {
        if (child.exitCode !== null) throw new Error(`the server ended:\n${log}`);
        return fetch(`http://${http}/readyz`).then((response) => response.ok, () => false);
      });
    },

    async kill() {
      child.kill("SIGKILL");
      await exited;
    },

    async close() {
      await Promise.all(players.map((player) => player.close()));
      await server.kill();
      await rm(data, { recursive: true });
    },
  };
  await server.start().catch(async (error) => {
    await server.close();
    throw error;
  });
  return server;
}
