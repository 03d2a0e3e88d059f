// The Play page says what is so, and no slip of the hand costs anything.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { figures, item, launch, open, playerOf, press, visit } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const options = { timeout: 240_000 };

test("a prestige says what it gives, what goes and what stays, and cards have true figures", options, async (t) => {
  const { page, faults, cli } = await open(t, browser, "lemonade", "--allow-skip");
  const player = await playerOf(page);
  await cli("admin", player, "grant", "oil=100", "oil_manager", "angels=15");
  await item(page, "Car wash").getByText("one would pay 702 cash every 6s").waitFor();
  await item(page, "Rush").getByRole("button", { name: "Buy · 1 gem", exact: true }).waitFor();
  await press(page, "Go away for 8 hours");
  await press(page, "Keep playing");

  await press(page, "Prestige…");
  const question = page.getByRole("dialog", { name: "Start over?" });
  const gain = await question.getByText(/^You gain: \d+ angels\.$/).locator("..").locator("data").first().innerText();
  await question.getByText("Angels: each gives +2% payout.").waitFor();
  assert.match(await question.innerText(), /What goes: .* cash, oil ×100, oil manager\.\s+What stays: .*15 angels.*20 gems/s);
  await press(question, "Prestige");
  await page.getByRole("dialog", { name: "A new beginning" }).getByText(`You gained: ${gain} angels.`).waitFor();
  assert.equal((await figures(page.locator(".wallet"))).angels, String(15 + Number(gain)));
  assert.deepEqual(faults, []);
});

test("a double-click acts once, no control moves, and a loss is asked about", options, async (t) => {
  const { page, faults, cli, json } = await open(t, browser, "mine", "--allow-skip");
  const player = await playerOf(page);
  const state = async () => /** @type {State} */ (await json("state", player));
  await cli("admin", player, "grant", "shed");
  await cli("admin", player, "grant", "ore=20000");
  const build = item(page, "Build shaft");
  await build.getByText("locked").waitFor({ state: "detached" });
  const start = build.getByRole("button").first();
  await start.hover();
  const places = () => build.getByRole("button").evaluateAll((all) => all.map((e) => e.getBoundingClientRect()).map(({ x, y }) => [Math.round(x), Math.round(y)]));
  const before = await places();
  await start.dblclick({ delay: 100 });
  await build.getByText("left").waitFor();
  // This grows a row above the pointer.
  await cli("admin", player, "grant", "cart=1");
  await item(page, "Cart").getByText("×1").waitFor();
  for (const [i, [x, y]] of (await places()).entries()) assert.ok(x === before[i][0] && Math.abs(y - before[i][1]) <= 1, `button ${i} moved`);

  for (const [verb, warning] of [[/^Finish/, "This costs 4 gems."], [/^Stop/, "get back nothing"]]) {
    await build.getByRole("button", { name: verb }).dblclick();
    await page.getByRole("dialog").getByText(warning).waitFor();
    await press(page, "Cancel");
    await build.getByRole("button", { name: verb }).press("Enter");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }
  const started = await state();
  assert.ok(started.balances.gems === "15" && started.instances.main.timers?.build_shaft);

  await page.getByRole("button", { name: "Go away for 8 hours" }).dblclick();
  await press(page, "Keep playing");
  assert.equal(Math.floor(((await state()).at - started.at) / 3_600_000), 8);

  await cli("admin", player, "grant", "ore=20000");
  await page.locator(".wallet data[data-id=ore]").getByText(/^[2-9]\d,\d{3}/).waitFor();
  await press(item(page, "Cart"), "Collect");
  await page.getByRole("dialog").getByText(/^There is no room for [\d,.]+ ore, which would be lost/).waitFor();
  await press(page, "Cancel");
  assert.ok((await state()).instances.main.generators?.cart.held);
  assert.deepEqual(faults, []);
});

test("a return tells all, and a refusal or a closed event gives its reason in plain words", options, async (t) => {
  const { page, faults, cli, json } = await open(t, browser, "mine", "--allow-skip");
  const player = await playerOf(page);
  const rush = page.getByRole("button", { name: /^Gold rush/ });
  await rush.getByText("needs prospector").waitFor();
  await press(item(page, "Chest"), "Redeem");
  await item(page, "Chest").getByText("ready in").waitFor();
  await item(page, "Chest").getByRole("button").click({ force: true });
  await page.getByText(/^chest is ready again in (20h|19h 59m)$/).waitFor();

  await cli("admin", player, "grant", "silo", "miner=9");
  await press(page, "Go away for 30 days");
  const welcome = page.getByRole("dialog", { name: "Welcome back" });
  await welcome.getByText("While you are away, generators pay 50% of their usual rate, and stop after 6h.").waitFor();
  await welcome.getByText("Goals reached: prospector.").waitFor();
  await welcome.getByText(/^The offline cap stopped the generators 29d 18h ago/).waitFor();
  await press(page, "Keep playing");

  // Whatever today is, this goes on to a Wednesday, and then to a Saturday.
  /** @param {number} weekday */
  async function skipTo(weekday) {
    const now = new Date((await json("state", player)).at);
    await cli("admin", player, "skip", `${((weekday - now.getUTCDay() + 6) % 7 + 1) * 24 + 12 - now.getUTCHours()}h`);
    await press(page, "Keep playing");
  }
  await skipTo(3);
  await rush.getByText(/^Gold rush · opens in 2d \d+h$/).waitFor();
  await skipTo(6);
  await rush.getByText("open now").click();
  await item(page, "Pan").waitFor();
  await press(page, "Go away for 30 days");
  await welcome.getByText(/^Ended meanwhile: .*gold rush/).waitFor();
  assert.deepEqual(faults, []);
});

test("a silent server is announced in view, and actions wait where they can be called off", options, async (t) => {
  const { page, cli, json, server } = await open(t, browser, "lemonade", "--allow-skip");
  const player = await playerOf(page);
  await cli("admin", player, "grant", "cash=1e12");
  await page.locator(".wallet").getByText("1 trillion").waitFor();
  server.kill("SIGSTOP");
  for (let i = 0; i < 4; i++) await press(item(page, "Oil"), /^Buy/);
  const notice = page.locator("#notice");
  await notice.getByText(/Not sent yet: Buy oil, Buy oil, Buy oil/).waitFor();
  await notice.getByText("The server does not answer").waitFor();
  const box = await notice.boundingBox();
  assert.ok(box && box.y > 0 && box.y + box.height < 900 && await page.evaluate(() => document.documentElement.scrollTop) > 0);
  const sent = await notice.getByText("Sent, with no answer yet").count();
  await press(notice, "Do not send them");
  server.kill("SIGCONT");
  await notice.locator("div").first().waitFor({ state: "detached" });
  await press(item(page, "Bank"), /^Buy/);
  await item(page, "Bank").getByText("×1").waitFor();
  assert.equal((await json("state", player)).instances.main.generators.oil.count, String(sent));
});

test("any player can be played, and the last one come back to", options, async (t) => {
  const { page, faults, cli } = await open(t, browser, "lemonade", "--allow-skip");
  const first = await playerOf(page);
  await cli("admin", "ada", "grant", "pizza=7");
  await press(page, "Switch player…");
  await page.getByLabel("Player id").fill("ada");
  await press(page, "Play");
  await item(page, "Pizza").getByText("×7").waitFor();
  await visit(page, "Rules");
  await visit(page, "Play");
  assert.equal(await playerOf(page), "ada");
  await cli("erase", "ada", "--yes");
  await page.getByText("The player ada has been erased").waitFor();
  await press(page, "Switch player…");
  await page.getByRole("link", { name: first }).click();
  assert.equal(await playerOf(page), first);
  assert.deepEqual(faults.filter((fault) => !fault.includes("404")), []);
});
