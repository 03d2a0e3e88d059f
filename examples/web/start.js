// Builds and runs the game server with guest sign-in, and serves the page. It takes four ports, from PORT up.
import { execFileSync, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { servePage } from "./serve.js";

const cwd = fileURLToPath(new URL("../..", import.meta.url));
const port = Number(process.env.PORT ?? 8000);
const data = process.env.DATA ?? "idlewell-data/web";
const [ws, http, nats] = [1, 2, 3].map((offset) => `127.0.0.1:${port + offset}`);

execFileSync("go", ["build", "-o", "bin/idlewell", "./cmd/idlewell"], { cwd, stdio: "inherit" });
const page = await servePage(port, () => ({ url: `ws://${ws}`, guest: `http://${http}/guest` }));
const game = spawn("bin/idlewell", [
  "serve", "examples/lemonade.yaml", "--data", data, "--auth", "--guests", "--allow-skip",
  "--ws", ws, "--http", http, "--listen", nats, "--origins", `${page.origin},http://localhost:${port}`,
], { cwd, stdio: "inherit" });

console.log(`Play at ${page.origin}
To be away for a night, hide the page and run, with the player's id from its footer:
  bin/idlewell admin PLAYER skip 8h --game lemonade --nkey ${data}/keys/backend.nk --nats ${nats}
`);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => game.kill(signal));
game.on("exit", (code) => process.exit(code ?? 1));
