import assert from "node:assert/strict";
import { test } from "node:test";
import { formatShort, ONE } from "@idlewell/client";
import { record, until } from "../../../client/ts/test/server.js";
import { launch, newProfile, openTab, serveExample } from "./browser.js";

test("a guest plays through a crash of the server and a night away", async (t) => {
  const server = await serveExample("lemonade", (end) => t.after(end));
  const browser = await launch();
  const page = await openTab(await newProfile(browser, t), server);
  t.after(() => browser.close());
  const { id, shows } = page;
  const buy = (item) => page.button("buy", item).click();

  await shows("[data-currency=cash]", "5");
  const watcher = await server.connect(id);
  const events = record(watcher, "event");
  const eventOf = (type, item) => until(() => events.find((event) => event.type === type && event.item === item));

  await buy("lemonade");
  await eventOf("bought", "lemonade");
  await server.admin(id, "grant", "cash=1010");
  await shows("[data-currency=cash]", "1,011");

  // A purchase made while the server is down is carried out once it is back.
  await server.kill();
  await shows("#status", "reconnecting");
  await buy("lemonade");
  await shows("[data-item=lemonade]", "×3");
  await server.start();
  await until(async () => (await watcher.readState()).instances.main.generators.lemonade.count === 3n * ONE);

  await buy("lemonade_manager");
  const managed = (await eventOf("bought", "lemonade_manager")).at;
  await buy("rush");
  const rushed = (await eventOf("bought", "rush")).at;
  await shows("[data-currency=gems]", "19");
  await page.save("shop.png");

  await page.become("hidden");
  const left = (await eventOf("paused")).at;
  await server.admin(id, "skip", "8h");
  await page.become("visible");
  const back = await until(() => events.find((event) => event.report?.away_since === left));

  // Three stands pay 1 each for 600 ms of work, and the rush adds half as much work again for 30 minutes.
  const work = (at) => at - managed + Math.min(at - rushed, 30 * 60_000) / 2;
  const earnedBy = (at) => BigInt(Math.floor(work(at) / 600)) * 3n * ONE;
  const earned = earnedBy(back.at) - earnedBy(left);
  assert.ok(earned >= 148_000n * ONE);
  assert.equal(back.report.earned.cash, earned);
  await shows("#earned", `${formatShort(earned)} cash`);
  assert.match(await page.textContent("#away"), /^8h \dm$/);
  assert.match(await page.textContent("#news"), /Rush/);
  await page.save("welcome.png");
  await page.getByRole("button", { name: "Back to work" }).click();

  // Nothing was lost or doubled. The two stands cost 3.738 × (1.07 + 1.07²), and the manager 1,000.
  const state = await watcher.readState();
  assert.equal(state.instances.main.balances.cash, (5n + 1010n - 1000n) * ONE - 8_279_296n + earnedBy(state.at));
  assert.equal(state.instances.main.generators.lemonade.count, 3n * ONE);
  assert.equal(state.balances.gems, 19n * ONE);

  await page.reload();
  await shows("[data-item=lemonade]", "×3");
  assert.equal(await page.textContent("#player"), id);
});
