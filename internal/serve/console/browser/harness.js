// Starts the real binary and a headless browser, and notes all that goes wrong in a page.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium, firefox } from "playwright-core";

export const repository = fileURLToPath(new URL("../../../..", import.meta.url));
export const binary = process.env.IDLEWELL_BIN ?? join(repository, "bin/idlewell");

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

/** The amounts in an element, with every digit. @param {Locator} within @returns {Promise<Amounts>} */
export const figures = (within) => within.locator("data[data-id]").evaluateAll((all) => Object.fromEntries(all.map((e) => [e.dataset.id, e.getAttribute("value")])));

/** @param {Page} page */
export const fits = (page) => page.waitForFunction(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth);

/** Who the Play page plays as, once it has been drawn. @param {Page} page */
export const playerOf = async (page) => (await page.locator(".steps").getByRole("link", { name: /^Open / }).innerText()).slice("Open ".length);

/** @param {string} name */
const installed = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

/** Starts Chromium or, if BROWSER says so, Firefox. A newer Playwright than the locked one may need a newer Firefox than ESR. */
export function launch() {
  if (process.env.BROWSER === "firefox") {
    return firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX || installed("firefox-esr") });
  }
  return chromium.launch({ executablePath: process.env.CHROMIUM || installed("chromium"), args: ["--disable-gpu", "--disable-quic"] });
}

/** @typedef {import("node:test").TestContext} Test */

/** A folder that is removed once all else of the test has ended. @param {Test} t */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "idlewell-console-"));
  t.signal.addEventListener("abort", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs `idlewell serve` until the test ends. @param {Test} t @param {string} cwd @param {string[]} args */
export async function serve(t, cwd, ...args) {
  const server = spawn(binary, ["serve", ...args, "--log-format", "json"], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(server, "close");
  t.after(async () => {
    server.kill("SIGKILL");
    await closed;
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
  return { server, nats, http };
}

/**
 * Opens a page until the test ends.
 * @param {Test} t @param {import("playwright-core").Browser} browser @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function browse(t, browser, address, options) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  t.after(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(`${message.text()} at ${message.location().url}`));
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  context.on("request", (request) => new URL(request.url()).origin !== address && faults.push(`outside request: ${request.url()}`));
  await page.goto(address);
  return { page, faults };
}

export const onFreePorts = ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--sync", "lazy", "--rate-limit", "0"];

/**
 * Serves an example game, and opens its console.
 * @param {Test} t @param {import("playwright-core").Browser} browser @param {string} game @param {string[]} flags
 */
export async function open(t, browser, game, ...flags) {
  const folder = scratch(t);
  const { server, nats, http } = await serve(t, folder, example(game), ...onFreePorts, ...flags);
  /** Runs a command against this server. @param {string[]} args */
  const cli = async (...args) => (await promisify(execFile)(binary, [...args, "--nats", nats])).stdout;
  /** @param {string[]} args */
  const json = async (...args) => JSON.parse(await cli(...args, "--json"));
  return { ...await browse(t, browser, http), cli, json, folder, nats, server };
}
