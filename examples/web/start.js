// Builds and runs the game server with guest sign-in, and serves the page. It takes four ports, from PORT up.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { setTimeout as rest } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { servePage } from "./serve.js";

const HIGHEST_PORT = 65_532;

const cwd = fileURLToPath(new URL("../..", import.meta.url));
const port = Number(process.env.PORT ?? 8000);
const data = process.env.DATA ?? "idlewell-data/web";
const file = resolve(process.env.GAME ?? resolve(cwd, "examples/lemonade.yaml"));
const program = process.env.IDLEWELL_BIN ?? "bin/idlewell";
const [ws, http, nats] = [1, 2, 3].map((offset) => `127.0.0.1:${port + offset}`);

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Gives a command's output. If it fails, it has said why. */
function outputOf(command, ...args) {
  const { error, status, stdout } = spawnSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
  if (error) fail(`${command} cannot be run: ${error.message}`);
  if (status !== 0) process.exit(1);
  return stdout;
}

if (!Number.isInteger(port) || port < 1 || port > HIGHEST_PORT) fail(`PORT must be a number from 1 to ${HIGHEST_PORT}.`);
for (let needed = port; needed < port + 4; needed++) {
  const listener = createServer().listen(needed, "127.0.0.1");
  await once(listener, "listening").catch((error) => {
    const why = error.code === "EADDRINUSE" ? "is in use" : `cannot be used (${error.code})`;
    fail(`Port ${needed} ${why}. Set PORT to the first of four that are free, as in: PORT=${port === 9000 ? 8000 : 9000} npm start`);
  });
  await once(listener.close(), "close");
}

if (!process.env.IDLEWELL_BIN) outputOf("go", "build", "-o", program, "./cmd/idlewell");
const [, game] = /game ([\w-]+)/.exec(outputOf(program, "check", file));
const page = await servePage(port, () => ({ url: `ws://${ws}`, guest: `http://${http}/guest` }));
const server = spawn(program, [
  "serve", file, "--data", data, "--auth", "--guests", "--allow-skip",
  "--ws", ws, "--http", http, "--listen", nats, "--origins", `${page.origin},http://localhost:${port}`,
], { cwd, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.kill(signal));
server.on("exit", (code) => process.exit(code ?? 1));

while (!await fetch(`http://${http}/readyz`).then((response) => response.ok, () => false)) await rest(100);
console.log(`Play at ${page.origin}
To be away for a night, hide the page and run, with the player's id from its footer:
  bin/idlewell admin PLAYER skip 8h --game ${game} --nkey ${data}/keys/backend.nk --nats ${nats}
`);
