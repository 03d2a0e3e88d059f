/* global document, window */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { record, root, until } from "../../../client/ts/test/server.js";
import { launch, newProfile, openTab, serveExample } from "./browser.js";

const browser = await launch();
after(() => browser.close());

const games = readdirSync(join(root, "examples")).filter((name) => name.endsWith(".yaml")).map((name) => name.replace(".yaml", ""));

for (const game of games) {
  test(`${game} is played on a phone`, async (t) => {
    const server = await serveExample(game, (end) => t.after(end));
    const page = await openTab(await newProfile(browser, t, { width: 320, height: 640 }), server);
    const watcher = await server.connect(page.id);
    const content = watcher.rules.contents[watcher.rules.firstContent];
    const { generators, upgrades, boosts, timers, goals, offers } = content;
    const shown = [generators, upgrades, boosts, timers, goals, offers].flatMap(Object.entries).filter(([, item]) => !item.backend);
    const cards = await page.locator("article:not([data-item=start_over])").evaluateAll((all) => all.map((card) => card.dataset.item));
    assert.deepEqual(cards.sort(), shown.map(([id]) => id).sort());

    // Whatever the page offers, the server accepts.
    await server.admin(page.id, "grant", ...Object.keys({ ...content.currencies, ...watcher.rules.currencies }).map((id) => `${id}=1e6`));
    const events = record(watcher, "event");
    page.on("dialog", (dialog) => dialog.accept());
    const pressed = [];
    for (const action of ["buy", "start", "stop", "redeem", "sell"]) {
      const enabled = page.locator(`button[data-key^="${action} "][aria-disabled=false]:visible`).first();
      if (action === "buy") await enabled.waitFor();
      if (await enabled.count() === 0) continue;
      const item = (await enabled.getAttribute("data-key")).split(" ")[1];
      const from = events.length;
      await page.button(action, item).click();
      await until(() => events.slice(from).some((event) => event.item === item && event.device));
      await page.locator("article.pending").waitFor({ state: "detached" });
      pressed.push(action);
    }
    assert.ok(pressed.includes("buy"));
    assert.doesNotMatch(await page.innerText("body"), /undefined|NaN|\[object/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
    await page.save(`${game}.png`);
  });
}

test("another content is entered by its button, or says why not", async (t) => {
  const server = await serveExample("ranks", (end) => t.after(end));
  const page = await openTab(await newProfile(browser, t), server);
  await page.button("go", "regatta").click();
  await page.locator("#toast").getByText(/^That is (still locked|not open now)\.$/).waitFor();
  await server.admin(page.id, "open", "main", "second");
  await page.button("go", "second").click();
  await page.locator('[data-key="go second"][aria-current=true]:focus').waitFor();
});
