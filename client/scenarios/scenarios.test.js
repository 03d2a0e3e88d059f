// Each scenario runs for each client, against a real server, through a network that the scenario spoils.
import assert from "node:assert/strict";
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { serve, until } from "../ts/test/server.js";
import { buildDrivers, clients, newPhone } from "./apps.js";

await buildDrivers();
const server = await serve(fileURLToPath(new URL("game.yaml", import.meta.url)), "test");
after(() => server.close());

const repeat = (count, work) => Array.from({ length: count }, (_, i) => work(i));
const errorsOf = async (outcomes) => (await Promise.all(outcomes)).map((outcome) => outcome.error ?? "ok");
const purchases = (network) => network.seen.request.filter((request) => request.action === "buy");
const viewWhen = (app, check) => until(async () => {
  const view = await app.ask("view");
  return check(view) && view;
});

async function stored(app) {
  return JSON.parse(await server.admin(app.player, "state", "--json")).state.instances.main;
}

/** Checks that the server has these numbers, and that the client comes to show all that the server has. */
async function assertEndsWith(app, wanted) {
  await viewWhen(app, (view) => view.pending === 0);
  const { balances, generators, upgrades, locked = {} } = await stored(app);
  const truth = {
    ...balances, stand: generators.stand.count, well: generators.well.count,
    sign: String(upgrades.sign.level), neon: String(upgrades.neon.level), locked: Object.keys(locked).join(),
  };
  assert.deepEqual(truth, { ...truth, ...wanted });
  const { state, estimate } = await viewWhen(app, (view) => view.state.cash === truth.cash && view.state.honey === truth.honey);
  assert.deepEqual(state, truth);
  assert.deepEqual(estimate, truth);
}

/** Sends actions while the first is held up, so that the others wait together. */
async function sendWhileHeld(network, send) {
  network.rule = (kind) => kind === "request" && "hold";
  const outcomes = send();
  await outcomes.at(-1).taken;
  network.rule = () => undefined;
  network.release();
  return errorsOf(outcomes);
}

const scenarios = {
  async "actions that wait go together, taps as a count, and replies are short"({ app, network }) {
    const tap = () => app.send("redeem", "tap");
    const errors = await sendWhileHeld(network, () => [app.send("resume"), tap(), app.send("buy", "sign"), ...repeat(60, tap)]);
    assert.deepEqual(errors, repeat(63, () => "ok"));
    const batch = network.seen.request.find((request) => request.action === "batch");
    assert.deepEqual(batch.actions.map(({ item, count = "1" }) => `${count} ${item}`), ["1 tap", "1 sign", "60 tap"]);
    const { state } = network.seen.reply.find((reply) => reply.results);
    assert.equal(state.since, batch.since);
    assert.equal(state.instances.main.upgrades.neon, undefined);
    await assertEndsWith(app, { honey: "122", cash: "900", sign: "1", locked: "" });
  },

  async "an action shows at once, and a refusal takes it back"({ app, network }) {
    network.rule = (kind) => kind === "request" && "hold";
    const outcomes = [app.send("buy", "stand", { count: "3" }), app.send("redeem", "tap")];
    const { state, estimate, pending } = await outcomes[1].taken;
    assert.deepEqual([state.stand, state.cash, state.honey], ["0", "1000", "0"]);
    assert.deepEqual([estimate.stand, estimate.cash, estimate.honey, pending], ["3", "970", "2", 2]);
    await server.admin(app.player, "revoke", "cash=995");
    network.rule = () => undefined;
    network.release();
    assert.deepEqual(await errorsOf(outcomes), ["cannot_afford", "ok"]);
    await assertEndsWith(app, { stand: "0", cash: "5", honey: "2" });
  },

  async "of more taps than there are charges, each that can be is paid"({ app, network }) {
    await app.send("redeem", "tap", { count: "140" });
    const errors = await sendWhileHeld(network, () => [app.send("resume"), ...repeat(15, () => app.send("redeem", "tap"))]);
    assert.deepEqual(errors, [...repeat(11, () => "ok"), ...repeat(5, () => "cooling_down")]);
    await assertEndsWith(app, { honey: "300" });
  },

  async "a malformed action takes no other down with it"({ app, network }) {
    const buy = (item) => app.send("buy", item);
    const errors = await sendWhileHeld(network, () => [app.send("resume"), buy("sign"), buy("not an id"), buy("nothing"), buy("neon")]);
    assert.deepEqual(errors, ["ok", "ok", "bad_request", "unknown_item", "ok"]);
    await assertEndsWith(app, { sign: "1", neon: "1" });
  },

  async "a batch of the caller's has a result for each action, or is refused whole"({ app }) {
    const actions = ["stand", "neon", "sign"].map((item) => ({ action: "buy", item }));
    assert.equal((await app.send("batch", undefined, { actions, atomic: true })).error, "locked");
    assert.deepEqual((await app.send("batch", undefined, { actions })).results, ["ok", "locked", "ok"]);
    await assertEndsWith(app, { stand: "1", sign: "1", neon: "0" });
  },

  async "a lost request, a lost reply and a cut each cost one purchase"({ app, network }) {
    const faults = [["request", "drop"], ["reply", "drop"], ["reply", "cut"]];
    for (const [faulty, fate] of faults) {
      network.rule = (kind) => {
        if (kind === faulty) network.rule = () => undefined;
        return kind === faulty && fate;
      };
      assert.equal((await app.send("buy", "stand")).error, undefined);
    }
    assert.ok(purchases(network).length >= 6);
    await assertEndsWith(app, { stand: "3", cash: "970" });
  },

  async "a late reply to the first sending settles a request"({ app, network }) {
    network.rule = (kind, message) => kind === "reply" && (message.duplicate ? "drop" : "hold");
    const outcome = app.send("buy", "stand");
    await until(() => network.seen.reply.some((reply) => reply.duplicate));
    network.rule = (kind, message) => kind === "reply" && message.duplicate && "drop";
    network.release();
    assert.equal((await outcome).error, undefined);
    await assertEndsWith(app, { stand: "1" });
  },

  async "a late refusal of the first sending does not hide that the second was accepted"({ app, network }) {
    let isGranted = false;
    network.rule = (kind) => (kind === "reply" ? "hold" : purchases(network).length > 1 && !isGranted && "drop");
    const outcome = app.send("buy", "stand", { count: "200" });
    await until(() => network.seen.reply.some((reply) => reply.error?.code === "cannot_afford"));
    await server.admin(app.player, "grant", "cash=1000");
    isGranted = true;
    await until(() => network.seen.reply.some((reply) => reply.events?.at(-1).type === "bought"));
    network.rule = () => undefined;
    network.release();
    assert.equal((await outcome).error, undefined);
    await assertEndsWith(app, { stand: "200", cash: "0" });
  },

  async "a socket that dies in silence is replaced, be the player busy or idle"({ app, network }) {
    network.silence();
    assert.equal((await app.send("buy", "stand")).error, undefined);
    await assertEndsWith(app, { stand: "1" });
    network.silence();
    await server.admin(app.player, "grant", "stand=1");
    await viewWhen(app, (view) => view.state.stand === "2");
  },

  async "reconnects back off"({ app, network }) {
    const before = network.dials.length;
    network.isRefusing = true;
    network.cut();
    const outcome = app.send("buy", "stand");
    await until(() => network.dials.length >= before + 5);
    network.isRefusing = false;
    assert.ok(network.dials[before + 4] - network.dials[before] > 700);
    assert.equal((await outcome).error, undefined);
  },

  async "a killed app neither loses nor doubles a purchase, whatever is played elsewhere meanwhile"({ app, network, launch, anotherPhone }) {
    network.rule = (kind) => kind === "reply" && "drop";
    app.send("buy", "stand");
    await until(() => network.seen.reply.some((reply) => reply.events?.at(-1).type === "bought"));
    await [app.send("buy", "sign"), ...repeat(5, () => app.send("redeem", "tap"))].at(-1).taken;
    await app.kill();

    const other = await (await anotherPhone()).launch();
    await Promise.all(repeat(70, () => other.send("buy", "stand")));
    network.rule = () => undefined;
    await assertEndsWith(await launch(), { stand: "71", sign: "1", honey: "10", cash: "190" });
  },

  async "a damaged storage keeps nobody from playing"({ app, folder, launch }) {
    await app.kill();
    for (const name of await readdir(folder)) await writeFile(join(folder, name), '{"form');
    assert.equal((await (await launch()).send("buy", "stand")).error, undefined);
    assert.equal((await readdir(folder)).filter((name) => name.endsWith(".damaged")).length, 1);
  },

  async "the rules are read once"({ app, network, launch }) {
    await app.kill();
    network.seen.request = [];
    const again = await launch();
    assert.equal((await again.send("redeem", "tap").taken).estimate.honey, "2");
    assert.deepEqual(network.seen.request.filter((request) => request.action === "rules"), []);
  },

  async "a pause leaves a player present who is playing on another phone"({ app, anotherPhone }) {
    const other = await (await anotherPhone()).launch();
    await other.send("resume");
    await app.send("buy", "stand");
    await app.send("pause");
    assert.equal((await stored(app)).away, false);
    await other.send("pause");
    assert.equal((await stored(app)).away, true);
    await server.admin(app.player, "skip", "8h");
    assert.equal((await app.send("resume")).earned, "8000");
  },

  async "a token that expires is replaced"({ anotherPhone }) {
    const { network, launch } = await anotherPhone({ lifetimes: ["8s"] });
    const other = await launch();
    await until(() => network.dials.length > 1);
    assert.equal((await other.send("buy", "stand")).error, undefined);
  },

  async "every action happens once on a network that delays, drops and cuts at random"({ app, network }) {
    let seed = 1;
    const roll = (sides) => (seed = (seed * 48_271) % 2_147_483_647) % sides;
    network.rule = () => {
      network.delay = roll(40);
      return ["cut", "drop"][roll(12)];
    };
    const outcomes = [];
    for (let round = 0; round < 10; round++) {
      outcomes.push(app.send("buy", "stand"), ...repeat(4, () => app.send("redeem", "tap")), app.send("buy", "stand"));
      await outcomes.at(-1 - roll(6));
    }
    assert.deepEqual(await errorsOf(outcomes), repeat(60, () => "ok"));
    network.rule = () => undefined;
    assert.ok(network.dials.length > 1);
    await assertEndsWith(app, { stand: "20", cash: "800", honey: "80" });
  },
};

describe("scenarios", { concurrency: 6 }, () => {
  for (const [name, scenario] of Object.entries(scenarios)) {
    for (const client of clients) {
      test(`${client}: ${name}`, { timeout: 180_000 }, async (t) => {
        const phone = await newPhone(client, server, (end) => t.after(end));
        const anotherPhone = (options) => newPhone(client, server, (end) => t.after(end), { secret: phone.secret, ...options });
        const app = await phone.launch();
        await app.send("resume");
        await scenario({ ...phone, app, anotherPhone });
      });
    }
  }
});
