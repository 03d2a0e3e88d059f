import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { animate, deviceSecret, guestToken, keepPresent, ONE, project, Unsettled } from "../dist/index.js";
import { lossyNetwork } from "./network.js";
import { record, serve, until } from "./server.js";

let server;
before(async () => (server = await serve(fileURLToPath(new URL("game.yaml", import.meta.url)), "test")));
after(() => server.close());

const stands = (player) => player.state.instances.main.generators.stand.count / ONE;
const sentIds = (network, action) => network.sent.filter((request) => request.action === action).map((request) => request.id);

function fakePage() {
  const page = Object.assign(new EventTarget(), { visibilityState: "visible" });
  page.become = (visibilityState) => Object.assign(page, { visibilityState }).dispatchEvent(new Event("visibilitychange"));
  return page;
}

test("every action and read", async () => {
  const player = await server.connect("all");
  assert.equal(player.state, undefined);
  assert.equal(player.rules.firstContent, "main");
  assert.equal(player.rules.contents.main.generators.drill.pays.ore, 300_000n);
  const events = record(player, "event");
  const ticks = record(player, "tick");

  await player.resume();
  assert.equal((await player.buy("stand", 3)).events.at(-1).spent.cash, 3n * ONE);
  await assert.rejects(player.buy("vault"), (error) => error.code === "locked" && error.missing.stand === 47n * ONE);
  await assert.rejects(player.buy("stand", 1, { rules: "0".repeat(16) }), { code: "stale_rules" });
  await assert.rejects(player.buy("stand", 1.5), { code: "bad_request" });
  await assert.rejects(player.buy("stand", 1, { id: "" }), { code: "bad_request" });
  await player.buy("stand", "max");
  assert.equal(stands(player), 100n);
  await player.start("spell");
  await until(() => ticks.length > 0);
  await player.stop("spell");
  await player.start("build");
  await player.finish("build");
  await player.redeem("trade");
  await player.collect("well");
  assert.equal((await player.forecast("oil")).when, "full");
  assert.deepEqual(await player.forecast("stand", { count: 10n ** 9n }), { when: "affordable", at: null });
  await player.prestige();
  await player.pause();
  assert.equal((await player.resume({ instance: "2" })).state.instances[2].balances.constructor, ONE);

  assert.deepEqual(events.map((event) => event.version), Array.from({ length: player.state.version }, (_, i) => i + 1));
});

test("formulas, counts, sales, goals and draws", async () => {
  const player = await server.connect("luck");
  const within = { instance: "luck" };
  const { name, tables, generators } = player.rules.contents.luck;
  assert.deepEqual([name, tables.box.entries[0].odds, generators.slot.cost_formulas.coins], ["Lucky dip", "0.75", "=10 * (n + 1)"]);
  assert.deepEqual(player.rules.currencies.gems.meta, { contents: { decoy: {} } });

  assert.equal((await player.buy("slot", 3, within)).state.instances.luck.generators.slot.refund.coins, 15n * ONE);
  assert.equal((await player.sell("slot", "max", within)).events.at(-1).gained.coins, 30n * ONE);
  await player.redeem("dip", within);
  const { events, state } = await player.redeem("dip", 3, within);
  assert.deepEqual([events.at(-1).earned.coins, events.at(-1).drawn.box.length], [6n * ONE, 3]);
  const { active_goals: goals, offers, rewards, tables: drawn } = state.instances.luck;
  assert.deepEqual([goals.dips.progress, offers.dip.redeemed, rewards.dip.box, drawn.box.draws], [ONE / 4n, 4n * ONE, ONE, 4]);

  const held = (elapsed) => project(state, player.rules, offers.dip.recharges - state.at + elapsed).instances.luck.charges.dip;
  assert.deepEqual([held(-1_800_000), held(0), held(36_000_000)], [6.5, 7, 10]);
});

test("flows and repeated work are animated until they run short", async () => {
  const player = await server.connect("farm");
  const within = { instance: "farm" };
  assert.deepEqual(player.rules.contents.farm.timers.buyer.do, { action: "buy", item: "sign" });
  assert.equal(player.rules.contents.farm.generators.oven.uses.grain, 36n * ONE);
  const { state } = await player.start("burn", within);
  const { net, generators, balances } = state.instances.farm;
  assert.deepEqual([net.grain, net.bread, generators.oven.share], [-ONE / 2n, ONE / 5n, ONE]);

  const after = (elapsed) => project(state, player.rules, elapsed).instances.farm;
  assert.deepEqual({ ...after(60_000).balances }, { ...balances, grain: 70n * ONE, bread: 12n * ONE, logs: ONE, ash: 3n * ONE });
  assert.deepEqual({ ...after(290_000).balances }, { ...balances, grain: 0n, bread: 40n * ONE, logs: 0n, ash: 6n * ONE });
  assert.equal(after(290_000).generators.burn.running, false);
  assert.equal((await player.stop("oven", within)).state.instances.farm.net.grain, ONE / 10n);
});

test("a lost reply is retried with the same id, before the next action is sent", async () => {
  const network = lossyNetwork();
  const player = await server.connect("retry", { connect: network.connect });
  let lost = 0;
  network.lose = (kind, text) => kind === "reply" && text.includes('"bought"') && lost++ === 0;
  const [first] = await Promise.all([player.buy("stand"), player.buy("stand")]);

  const ids = sentIds(network, "buy");
  assert.equal(ids[0], ids[1]);
  assert.equal(new Set(ids).size, 2);
  assert.equal(ids.lastIndexOf(ids[0]) + 1, ids.indexOf(ids.at(-1)));
  assert.equal(first.duplicate, false);
  assert.equal(stands(player), 2n);
});

test("an unsettled action is settled by its id", async () => {
  const network = lossyNetwork();
  const player = await server.connect("unsettled", { connect: network.connect });
  const events = record(player, "event");
  network.lose = (kind) => kind === "reply";
  const failure = player.buy("stand").catch((error) => error);
  await until(() => events.some((event) => event.type === "bought"));
  await player.close();
  const error = await failure;
  assert.ok(error instanceof Unsettled);

  const again = await server.connect("unsettled");
  assert.equal((await again.buy("stand", 1, { id: error.id })).duplicate, true);
  assert.equal(stands(again), 1n);
});

test("a gap in version is reported, and the state is read again", async () => {
  const network = lossyNetwork();
  const player = await server.connect("gap", { connect: network.connect });
  const missed = (await player.resume()).state.version + 1;
  const gaps = record(player, "gap");
  network.lose = (kind, text) => kind === "live" && JSON.parse(text).version === missed;
  await server.admin("gap", "grant", "stand=1");
  await server.admin("gap", "grant", "stand=2");
  await until(() => stands(player) === 3n);
  assert.deepEqual(gaps, [{ from: missed, to: missed }]);
});

test("when the token expires, the player gets another and plays on", async () => {
  let tokens = 0;
  let ttl = "6s";
  const player = await server.connect("expiry", { token: () => (tokens++, server.token("expiry", ttl)) });
  const statuses = record(player, "status");
  ttl = "15m";
  await player.buy("stand");
  await until(() => statuses.includes("reconnecting"));
  await player.buy("stand");
  assert.ok(tokens >= 2);
  await server.admin("expiry", "grant", "stand=1");
  await until(() => stands(player) === 3n);
});

test("a bad token or secret fails the first connection", async () => {
  await assert.rejects(server.connect("bad", { token: () => "nonsense" }), /not a JWT/);
  const [header, claims] = (await server.token("bad")).split(".");
  const signature = (await server.token("other")).split(".")[2];
  await assert.rejects(server.connect("bad", { token: () => `${header}.${claims}.${signature}` }), { name: "AuthorizationError" });
  await assert.rejects(server.connect("bad", { token: guestToken(server.guest, "short") }), { name: "SignInError", status: 400 });
});

test("a device's secret always gives the same guest", async () => {
  const stored = new Map();
  const storage = { getItem: (key) => stored.get(key) ?? null, setItem: (key, value) => stored.set(key, value) };
  const signIn = () => server.connect("", { token: guestToken(server.guest, deviceSecret(storage)) });
  await (await signIn()).buy("stand");
  assert.equal(stands(await signIn()), 1n);
});

test("hiding the page pauses, and showing it brings one report", async () => {
  const network = lossyNetwork();
  const player = await server.connect("page", { connect: network.connect });
  const welcomes = record(player, "welcome");
  const page = fakePage();
  const stop = keepPresent(player, { page, interval: 30 });
  await until(() => new Set(sentIds(network, "resume")).size >= 3);
  page.become("hidden");
  await until(() => player.state.instances.main.away);
  await server.admin("page", "skip", "8h");
  page.become("visible");
  await until(() => welcomes.length > 0);
  await player.beat();
  stop();
  assert.equal(welcomes.length, 1);
  assert.ok(welcomes[0].to - welcomes[0].away_since >= 8 * 3_600_000);
});

test("a heartbeat never undoes a pause", async () => {
  const player = await server.connect("beat");
  const [, , beat] = await Promise.all([player.buy("stand"), player.pause(), player.beat("main")]);
  assert.equal(beat, undefined);
  await assert.rejects(player.buy("vault"));
  await player.resume({ instance: "2" });
  assert.equal(await player.beat(), undefined);
  assert.equal((await player.readState()).instances.main.away, true);
  await player.buy("stand", 1, { instance: "main" });
  assert.notEqual(await player.beat(), undefined);
});

test("a projection is what the server then says", async () => {
  const player = await server.connect("frames");
  await player.buy("rush");
  await player.start("press");
  await player.start("spell");
  await until(async () => (await player.readState()).instances.main.generators.well.held.gas);
  const { state } = await player.collect("well");
  await server.admin("frames", "skip", "1m");
  const later = await player.readState();
  const frame = project(state, player.rules, later.at - state.at);
  assert.deepEqual(frame.balances, later.balances);
  assert.deepEqual(frame.instances.main.balances, later.instances.main.balances);
  for (const [id, { progress, cycle, running, held }] of Object.entries(later.instances.main.generators)) {
    const shown = frame.instances.main.generators[id];
    assert.deepEqual([id, shown.running, shown.held], [id, running, held]);
    assert.ok(Math.abs(shown.progress - Number(progress) / 1e6 / cycle) < 1e-5, id);
  }

  let ore = 0n;
  const stop = animate(player, ({ instances }) => (ore = instances.main.balances.ore));
  await until(() => ore > player.state.instances.main.balances.ore);
  stop();
});

test("an estimate is what the server then says", async () => {
  const player = await server.connect("estimate");
  await player.batch([{ action: "start", item: "build" }, { action: "buy", item: "slot", count: 1n, instance: "luck" }]);
  const shown = ({ state, frame }) => {
    const { main, luck } = state.instances;
    return {
      gems: frame.balances.gems, cash: frame.instances.main.balances.cash, coins: frame.instances.luck.balances.coins,
      counts: [main.generators.stand.count, main.generators.vault.count, luck.generators.slot.count],
      running: [Object.keys(main.boosts), Object.keys(main.timers).sort(), frame.instances.main.generators.press.running],
    };
  };
  const before = shown(player.estimate());
  const outcomes = Promise.allSettled([
    player.buy("stand", 30), player.buy("stand", 71), player.buy("vault"), player.redeem("trade", 2), player.buy("stand", "max"),
    player.buy("rush"), player.finish("build"), player.start("spell"), player.start("press"), player.sell("slot", 1, { instance: "luck" }),
  ]);
  const estimated = shown(player.estimate());
  assert.equal(player.pending.length, 10);
  await outcomes;
  assert.notDeepEqual(estimated, before);
  assert.deepEqual(estimated, shown(player.estimate()));
  assert.deepEqual(player.pending, []);
});

test("an action that ended unsettled in a batch is settled alone by its id", async () => {
  const network = lossyNetwork();
  const player = await server.connect("batched", { connect: network.connect });
  const events = record(player, "event");
  network.lose = (kind, text) => kind === "reply" && text.includes('"results"');
  const failures = [player.resume(), player.buy("stand", 2), player.buy("stand", 3)].map((outcome) => outcome.catch((error) => error));
  await until(() => events.filter((event) => event.type === "bought").length === 2);
  await player.close();

  const again = await server.connect("batched");
  const outcome = await again.buy("stand", 3, { id: (await failures[2]).id });
  assert.deepEqual([outcome.duplicate, outcome.events.at(-1).count, stands(again)], [true, 3n * ONE, 5n]);
});

test("actions sent while the server is down happen once", async () => {
  const player = await server.connect("restart");
  await player.buy("stand");
  await server.kill();
  const purchases = Promise.all([player.buy("stand"), player.buy("stand")]);
  await server.start();
  await purchases;
  assert.equal(stands(player), 3n);
});
