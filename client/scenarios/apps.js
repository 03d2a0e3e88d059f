// Runs each client as an app in a process of its own, which the README describes.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { root, run } from "../ts/test/server.js";
import { startProxy } from "./proxy.js";

const goDriver = join(root, "bin/test/driver");
const csharpDriver = join(root, "bin/test/csharp");

const commands = {
  go: [goDriver],
  typescript: [process.execPath, join(root, "client/scenarios/driver.js")],
  csharp: ["dotnet", join(csharpDriver, "Driver.dll")],
};

/** CLIENTS may name some of them, with commas between. */
export const clients = process.env.CLIENTS?.split(",") ?? Object.keys(commands);

export async function buildDrivers() {
  if (clients.includes("go")) await run("go", ["build", "-o", goDriver, "./internal/testkit/driver"], { cwd: root });
  if (clients.includes("csharp")) {
    const project = join(root, "client/csharp/Dotnet~/Driver");
    await run("dotnet", ["build", project, "--disable-build-servers", "-o", csharpDriver]).catch((error) => {
      throw new Error(error.stdout || error.message);
    });
  }
}

/** Signs anyone in as the player that their secret names. The server's own sign-in would limit so many as a flood. */
async function startSignIn(server, lifetimes) {
  const http = createServer(async (request, response) => {
    const { secret } = await json(request);
    response.end(JSON.stringify({ token: await server.token(secret, lifetimes.shift()) }));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${http.address().port}`, close: () => http.close() };
}

/**
 * Gives a phone with its own storage and network. `after` takes what must be done at the end.
 * `lifetimes` has those of its first tokens, and `guest` is another URL to sign in at.
 */
export async function newPhone(client, server, after, { secret = randomUUID(), lifetimes = [], guest } = {}) {
  const folder = await mkdtemp(join(tmpdir(), "idlewell-"));
  const network = await startProxy(server.url);
  const signIn = await startSignIn(server, lifetimes);
  const apps = [];
  after(async () => {
    await Promise.all(apps.map((app) => app.kill()));
    network.close();
    signIn.close();
    await rm(folder, { recursive: true });
  });
  async function launch() {
    const app = startApp([...commands[client], network.url, guest ?? signIn.url, secret, folder]);
    apps.push(app);
    return Object.assign(app, { player: (await app.ask("view")).player });
  }
  return { network, secret, folder, launch };
}

function startApp([program, ...args]) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const waiting = new Map();
  let isKilled = false;
  let count = 0;
  const answerTo = (key) => new Promise((resolve, reject) => waiting.set(key, { resolve, reject }));
  createInterface(child.stdout).on("line", (line) => {
    const answer = JSON.parse(line);
    waiting.get(answer.to).resolve(answer);
  });
  child.on("exit", (code) => isKilled || waiting.forEach(({ reject }) => reject(new Error(`${program} ended with ${code}`))));

  function ask(command, fields = {}) {
    const key = String(++count);
    child.stdin.write(JSON.stringify({ key, command, ...fields }) + "\n");
    return Object.assign(answerTo(key), { key });
  }

  return {
    ask,
    /** Gives what came of an action. Its `taken` is the view as the client took the action on. */
    send(action, item, fields = {}) {
      const taken = ask("send", { action: { action, item, ...fields } });
      return Object.assign(answerTo(`${taken.key} settled`), { taken });
    },
    async kill() {
      isKilled = true;
      child.kill("SIGKILL");
      await exited;
    },
  };
}
