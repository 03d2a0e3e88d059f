/* global document */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { formatShort, ONE } from "@idlewell/client";
import { chromium } from "playwright-core";
import { PATIENCE, record, root, serve, until } from "../../../client/ts/test/server.js";
import { servePage } from "../serve.js";

function launch() {
  const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  assert.ok(executablePath, "put chromium on PATH, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] });
}

// A headless page is always visible, so the test says otherwise in the way that a browser does.
function setVisibility(page, state) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "visibilityState", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, state);
}

test("a guest plays through a crash of the server and a night away", async (t) => {
  const site = await servePage(0, () => ({ url: server.url, guest: server.guest }));
  t.after(() => site.close());
  const server = await serve(join(root, "examples/lemonade.yaml"), "lemonade", { flags: ["--origins", site.origin] });
  t.after(() => server.close());
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  page.setDefaultTimeout(PATIENCE);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));

  const shows = (selector, text) => page.locator(selector).getByText(text, { exact: true }).waitFor();
  const buy = (item) => page.locator(`[data-item=${item}]`).getByRole("button", { name: "Buy" }).click();
  const screenshot = (name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, name) });

  await page.goto(site.origin);
  await shows("[data-currency=cash]", "5");
  const id = await page.textContent("#player");
  const watcher = await server.connect(id);
  const events = record(watcher, "event");
  const eventOf = (type, item) => until(() => events.find((event) => event.type === type && event.item === item));

  await buy("lemonade");
  await shows("[data-item=lemonade]", "×2");
  await server.admin(id, "grant", "cash=1010");
  await shows("[data-currency=cash]", "1,011");

  // A purchase made while the server is down is carried out once it is back.
  await server.kill();
  await shows("#status", "reconnecting");
  await buy("lemonade");
  await server.start();
  await shows("[data-item=lemonade]", "×3");
  await watcher.readState();

  await buy("lemonade_manager");
  const managed = (await eventOf("bought", "lemonade_manager")).at;
  await buy("rush");
  const rushed = (await eventOf("bought", "rush")).at;
  await shows("[data-currency=gems]", "19");
  await screenshot("shop.png");

  await setVisibility(page, "hidden");
  const left = (await eventOf("paused")).at;
  await server.admin(id, "skip", "8h");
  await setVisibility(page, "visible");
  const back = await until(() => events.find((event) => event.report?.away_since === left));

  // Three stands pay 1 each for 600 ms of work, and the rush adds half as much work again for 30 minutes.
  const work = (at) => at - managed + Math.min(at - rushed, 30 * 60_000) / 2;
  const earnedBy = (at) => BigInt(Math.floor(work(at) / 600)) * 3n * ONE;
  const earned = earnedBy(back.at) - earnedBy(left);
  assert.ok(earned >= 148_000n * ONE);
  assert.equal(back.report.earned.cash, earned);
  await shows("#earned", `${formatShort(earned)} cash`);
  assert.match(await page.textContent("#away"), /^8h \dm$/);
  assert.match(await page.textContent("#expired"), /Rush/);
  await screenshot("welcome.png");
  await page.getByRole("button", { name: "Back to work" }).click();

  // Nothing was lost or doubled. The two stands cost 3.738 × (1.07 + 1.07²), and the manager 1,000.
  const state = await watcher.readState();
  assert.equal(state.instances.main.balances.cash, (5n + 1010n - 1000n) * ONE - 8_279_296n + earnedBy(state.at));
  assert.equal(state.instances.main.generators.lemonade.count, 3n * ONE);
  assert.equal(state.balances.gems, 19n * ONE);

  await page.reload();
  await shows("[data-item=lemonade]", "×3");
  assert.equal(await page.textContent("#player"), id);
  assert.deepEqual(errors, []);
});
