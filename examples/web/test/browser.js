/* global document */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { PATIENCE, root, serve } from "../../../client/ts/test/server.js";
import { servePage } from "../serve.js";

export function launch() {
  const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  assert.ok(executablePath, "put chromium on PATH, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] });
}

/** Serves the page and an example game. `after` takes what must be done at the end. */
export async function serveExample(game, after) {
  const site = await servePage(0, () => ({ url: server.url, guest: server.guest }));
  after(() => site.close());
  const server = await serve(join(root, `examples/${game}.yaml`), game, { flags: ["--origins", "http://127.0.0.1:*"] });
  after(() => server.close());
  return Object.assign(server, { origin: site.origin });
}

/** Gives a browser profile, in which no page may throw. */
export async function newProfile(browser, t, viewport = { width: 1200, height: 900 }) {
  const profile = await browser.newContext({ viewport });
  const errors = [];
  profile.setDefaultTimeout(PATIENCE);
  profile.on("weberror", (error) => errors.push(error.error()));
  t.after(async () => {
    await profile.close();
    assert.deepEqual(errors, []);
  });
  return profile;
}

/** Opens a tab, and waits until the game shows. */
export async function openTab(profile, server) {
  const page = await profile.newPage();
  await page.goto(server.origin);
  await page.locator("article").first().waitFor();
  return Object.assign(page, {
    id: await page.textContent("#player"),
    shows: (selector, text) => page.locator(selector).getByText(text, { exact: true }).waitFor(),
    button: (action, item) => page.locator(`[data-key="${action} ${item}"]`),
    /** A headless page is always visible, so this says otherwise in the way that a browser does. */
    become: (visibility) => page.evaluate((value) => {
      Object.defineProperty(document, "visibilityState", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, visibility),
    save: (name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, name) }),
  });
}
