// The console in a headless browser, against the real binary.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { example, figures, fits, item, launch, open, playerOf, press, region, visit } from "./harness.js";

/** @import {Page} from "playwright-core" */

const browser = await launch();
after(() => browser.close());
const options = { timeout: 240_000 };
const markup = "<img src=x>";

/** Fills in the open grant dialog, and confirms. @param {Page} page @param {{what?: string, amount?: string, reason?: string}} [fields] */
async function grant(page, { what, amount = "1", reason = "" } = {}) {
  const dialog = page.getByRole("dialog");
  if (what) await dialog.getByRole("combobox").selectOption(what);
  await dialog.getByLabel("Amount").fill(amount);
  await dialog.getByLabel("Reason").fill(reason);
  await press(dialog, "Grant");
  await dialog.waitFor({ state: "detached" });
}

test("a player plays, goes away and returns, and the figures are the command line's", options, async (t) => {
  const { page, faults, cli, json } = await open(t, browser, "lemonade", "--allow-skip");
  await press(item(page, "Lemonade"), "Run");
  await press(item(page, "Lemonade"), /^Buy/);
  await item(page, "Lemonade").getByText("×2", { exact: true }).waitFor();
  await press(page, "Grant lemonade manager…");
  await grant(page, { reason: markup });
  await press(item(page, "Rush"), /^Buy/);
  await press(page, "Go away for 8 hours");
  const welcome = page.getByRole("dialog", { name: "Welcome back" });
  await welcome.waitFor();
  const reported = await figures(welcome);
  await welcome.getByRole("link", { name: "See it step by step" }).click();

  const absence = region(page, "An absence, step by step");
  await absence.locator("tbody").waitFor();
  const player = await page.getByRole("heading", { level: 1 }).innerText();
  const event = new URLSearchParams(page.url().split("?")[1]).get("event") ?? "";
  /** @type {Absence} */
  const explained = await json("explain", player, "--event", event);
  assert.ok(Number(explained.earned.cash) > 90_000 && explained.steps.length > 1);
  assert.deepEqual(reported, explained.earned);
  assert.deepEqual(await figures(absence.locator("dl")), explained.earned);
  assert.deepEqual(await Promise.all((await absence.locator("tbody td[data-label=Earned]").all()).map(figures)), explained.steps.map((step) => step.earned ?? {}));
  assert.ok((await cli("explain", player, "--event", event)).includes(`${await absence.locator("dl data[data-id=cash]").innerText()} cash`));

  const state = region(page, "State at any time");
  const shown = Date.parse(await state.locator("time").getAttribute("datetime") ?? "");
  for (const at of [shown, explained.away_since + 3_600_000]) {
    if (at !== shown) {
      await state.getByRole("textbox").fill(String(at));
      await page.keyboard.press("Enter");
      await state.locator(`time[datetime="${new Date(at).toISOString()}"]`).waitFor();
    }
    /** @type {State} */
    const { balances, instances: { main } } = await json("state", player, "--at", String(at));
    assert.deepEqual(await figures(state.locator("dl")),
      { ...balances, ...Object.fromEntries(Object.entries(main.balances).map(([id, value]) => [`main/${id}`, value])) });
    const counts = await figures(state.locator("table"));
    for (const [id, { count }] of Object.entries(main.generators ?? {})) assert.equal(counts[`main/${id}`], count);
  }

  const log = region(page, "Event log");
  await log.getByRole("combobox").selectOption("granted");
  await log.getByRole("cell", { name: "Installed" }).waitFor({ state: "detached" });
  await log.getByText(markup).waitFor();
  assert.equal(await log.locator("tbody tr").count(), 1);
  assert.equal(await page.locator("main img").count(), 0);

  await press(page, "Grant…");
  await grant(page, { what: "main/cash", amount: "2.5e400" });
  await page.getByText("2.5e400", { exact: true }).first().waitFor();
  await region(page, "Balances over time").locator("canvas").waitFor();

  await press(page, "Export…");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  assert.ok(readFileSync(await download.path(), "utf8").includes("img src=x"));

  await press(page, "Erase…");
  await page.getByLabel("Type the player's id").fill("another");
  await press(page, "Erase for good");
  await page.getByText("That is not this player's id.").waitFor();
  await page.getByLabel("Type the player's id").fill(player);
  await press(page, "Erase for good");
  await page.getByText(`player "${player}" has been erased`).waitFor();
  await visit(page, "Play");
  await page.getByText(`The player ${player} has been erased`).waitFor();
  await page.getByRole("link", { name: "Start again" }).click();
  await item(page, "Lemonade").getByText("×1", { exact: true }).waitFor();
  assert.deepEqual(faults, []);
});

test("offers, locks, goals and finishing can be played", options, async (t) => {
  const { page, faults } = await open(t, browser, "mine", "--allow-skip");
  await item(page, "Build shaft").getByText("still needs shed").waitFor();
  await page.getByRole("button", { name: /^Gold rush/ }).waitFor();
  await press(item(page, "Chest"), "Redeem");
  await item(page, "Chest").getByText("ready in").waitFor();
  await press(item(page, "Ad dynamite"), "Award as backend");
  await item(page, "Dynamite").getByText("left").waitFor();
  await press(page.locator(".steps"), "Grant…");
  await grant(page, { what: "main/ore", amount: "1000" });
  await press(item(page, "Build shed"), /^Start/);
  await press(item(page, "Build shed"), /^Finish/);
  await press(page, "Finish it");
  await item(page, "Shed").getByText("owned").waitFor();
  await item(page, "Build shaft").getByText("locked").waitFor({ state: "detached" });
  for (const [what, amount] of [["main/miner", "30"], ["main/cart", "15"]]) {
    await press(page.locator(".steps"), "Grant…");
    await grant(page, { what, amount });
  }
  await item(page, "Full crew").getByText("reached").waitFor();
  assert.deepEqual(faults, []);
});

test("every page shows a game of bots, and fits a phone", options, async (t) => {
  const { page, faults, cli, json, folder } = await open(t, browser, "factory", "--allow-skip");
  await page.setViewportSize({ width: 375, height: 800 });
  await item(page, "Worker").waitFor();
  await fits(page);
  await visit(page, "Rules");
  await page.getByText("The rules have not changed yet").waitFor();

  await cli("bots", "--players", "6", "--days", "4");
  const changed = join(folder, "changed.yaml");
  writeFileSync(changed, `# ${markup}\n${readFileSync(example("factory"), "utf8").replace("cash: 400", "cash: 350")}`);
  await cli("publish", changed, "--yes", "--at", "+900h");
  await region(page, "Revision 2").getByRole("row", { name: /foreman.*400.*350/ }).waitFor();
  assert.ok((await region(page, "Revision 2").locator("pre").textContent())?.includes(markup));
  const lines = await region(page, "Revision 2").locator("del, ins").evaluateAll((all) => all.map((value) => value.getClientRects().length));
  assert.deepEqual(lines, [1, 1]);
  await fits(page);

  await visit(page, "Economy");
  await region(page, "Players each day").locator("canvas").waitFor();
  assert.equal(await page.locator("dd").first().innerText(), String((await json("report")).players));
  await region(page, "Cash").getByText("Produced by worker").waitFor();
  await region(page, "What players reach").getByRole("listitem").filter({ hasText: /^Metropolisnobody$/ }).waitFor();
  await fits(page);
  const hidden = await page.locator(".scroll").evaluateAll((all) => all.filter((e) => e.scrollHeight > e.clientHeight || e.scrollWidth > e.clientWidth).length);
  assert.equal(hidden, 0);
  await region(page, "Leaders in cash").getByRole("link").first().click();
  const log = region(page, "Event log");
  await log.locator("tbody").waitFor();
  await fits(page);

  // Fifty more events make sure of a second page.
  const player = await page.getByRole("heading", { level: 1 }).innerText();
  await page.evaluate(async (path) => {
    for (let i = 0; i < 50; i++) await fetch(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: '{"action": "resume"}' });
  }, `api/players/${player}/act`);
  await page.reload();
  const firstCell = log.getByRole("cell").first();
  const newest = Number(await firstCell.innerText());
  await press(log, "Older");
  await firstCell.getByText(String(newest - 50), { exact: true }).waitFor();
  await press(log, "Newer");
  await firstCell.getByText(String(newest), { exact: true }).waitFor();

  await visit(page, "System");
  await region(page, "Request rate").getByText(/Latest: \d/).waitFor();
  await region(page, "Processes").getByText("serving", { exact: true }).waitFor();
  await fits(page);
  assert.deepEqual(faults, []);
});

test("without --allow-skip it opens on the search, and Play says how to turn it on", options, async (t) => {
  const { page, faults } = await open(t, browser, "lemonade");
  await page.getByText("Nobody has played yet").waitFor();
  await page.getByLabel("Player id").fill("nobody");
  await page.keyboard.press("Enter");
  await page.getByText("There is no player “nobody”").waitFor();
  await visit(page, "Play");
  await page.getByText("--allow-skip").waitFor();
  await visit(page, "Economy");
  await page.getByText("idlewell bots").waitFor();
  assert.deepEqual(faults, []);
});

test("a clicker is played by its names: taps, a draw, a sale, a goal and a reset", options, async (t) => {
  const { page, faults, cli } = await open(t, browser, "clicker", "--allow-skip");
  await press(item(page, "Dip the spoon"), "Max");
  await press(item(page, "Worker bee"), /^Buy/);
  await press(item(page, "Worker bee"), "Sell");
  await press(page, "Sell one");
  await item(page, "Worker bee").getByText("one would pay").waitFor();
  assert.equal(await item(page, "A busy day").locator("progress").evaluate((bar) => /** @type {HTMLProgressElement} */ (bar).value), 0.6);
  await item(page, "Luck").getByText("sure within 15").waitFor();
  await item(page, "Luck").getByText("35%", { exact: true }).waitFor();
  await press(item(page, "Golden bloom"), "Redeem");
  await item(page, "Golden bloom").getByText(/^ready in/).waitFor();
  await item(page, "Crown a new queen").getByText("unlocks when (earned(honey)").waitFor();

  const player = await playerOf(page);
  await cli("admin", player, "grant", "swarm=100");
  await cli("admin", player, "skip", "1h");
  await page.getByRole("dialog", { name: "Welcome back" }).getByRole("button", { name: "Keep playing" }).click();
  await press(item(page, "Crown a new queen"), "Redeem…");
  await press(page.getByRole("dialog"), "Redeem");
  await page.getByRole("dialog", { name: "A new beginning" }).getByText(/^You gained: [\d,]+ Crowns, [\d,]+ Royal wax\.$/).waitFor();
  await press(page, "Keep playing");
  await item(page, "Succession").getByText("reached").waitFor();
  await item(page, "Star swarm").getByText("one would pay").waitFor();

  await page.getByRole("link", { name: /^Open guest/ }).click();
  await region(page, "Event log").getByText("Crown a new queen").waitFor();
  assert.deepEqual(faults, []);
});

test("a village runs short, and says so on the return", options, async (t) => {
  const { page, faults, cli } = await open(t, browser, "village", "--allow-skip");
  await page.getByText("+0.6 a second").waitFor();
  const player = await playerOf(page);
  await cli("admin", player, "grant", "villager=4", "kiln=1");
  await page.getByText("−1.4 a second").waitFor();
  await press(item(page, "Kiln"), "Stop");
  await item(page, "Kiln").getByText("stopped").waitFor();
  await cli("admin", player, "skip", "1h");
  const welcome = page.getByRole("dialog", { name: "Welcome back" });
  await welcome.getByText(/^Ran out: Grain/).waitFor();
  await welcome.getByText(/^Used up: Grain/).waitFor();
  await welcome.getByRole("button", { name: "Keep playing" }).click();
  await item(page, "Idle villager").getByText("short: at 30%").waitFor();
  assert.deepEqual(faults, []);
});

test("one skill works at a time", options, async (t) => {
  const { page, faults } = await open(t, browser, "skills", "--allow-skip");
  await press(item(page, "Fell pine"), "Start");
  await item(page, "Fell pine").getByText("working").waitFor();
  await press(item(page, "Net trout"), "Start");
  await item(page, "Fell pine").getByText("working").waitFor({ state: "detached" });
  assert.deepEqual(faults, []);
});
