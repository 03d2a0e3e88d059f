// Starts the real binary and a headless Chromium, and notes all that goes wrong in a page.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

export const repository = fileURLToPath(new URL("../../../..", import.meta.url));
const binary = process.env.IDLEWELL_BIN ?? join(repository, "bin/idlewell");

/** @param {string} name */
export const example = (name) => join(repository, "examples", `${name}.yaml`);

/** @import {Locator, Page} from "playwright-core" */

/** @param {Page | Locator} within @param {string | RegExp} name */
export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
/** @param {Page} page @param {string} name */
export const region = (page, name) => page.getByRole("region", { name, exact: true });
/** @param {Page} page @param {string} name */
export const item = (page, name) => page.getByRole("group", { name, exact: true });
/** @param {Page} page @param {string} name */
export const visit = (page, name) => page.getByRole("navigation").getByRole("link", { name, exact: true }).click();

export function launch() {
  const executablePath = process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Serves a game on free ports and opens a page, both until the test ends.
 * @param {import("node:test").TestContext} t @param {import("playwright-core").Browser} browser @param {string} game @param {string[]} flags
 */
export async function open(t, browser, game, ...flags) {
  const folder = mkdtempSync(join(tmpdir(), "idlewell-console-"));
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
  const server = spawn(binary, ["serve", example(game), "--data", join(folder, "data"), "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0",
    "--sync", "lazy", "--rate-limit", "0", "--log-format", "json", ...flags], { stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(server, "close");
  t.after(async () => {
    await context.close();
    server.kill();
    await closed;
    rmSync(folder, { recursive: true });
  });

  /** @type {{nats: string, http: string}} */
  const { nats, http } = await new Promise((resolve, reject) => {
    let log = "";
    createInterface(server.stderr).on("line", (line) => {
      log += `${line}\n`;
      if (line.includes('"msg":"serving"')) resolve(JSON.parse(line));
    });
    closed.then(() => reject(new Error(`the server stopped:\n${log}`)), reject);
  });

  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(`${message.text()} at ${message.location().url}`));
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  context.on("request", (request) => new URL(request.url()).origin !== http && faults.push(`outside request: ${request.url()}`));
  await page.goto(http);

  /** Runs a command against this server. @param {string[]} args */
  const cli = async (...args) => (await promisify(execFile)(binary, [...args, "--nats", nats])).stdout;
  /** @param {string[]} args */
  const json = async (...args) => JSON.parse(await cli(...args, "--json"));
  return { page, faults, cli, json, folder, nats };
}
