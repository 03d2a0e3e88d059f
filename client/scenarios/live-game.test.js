// Each client reads boards, keeps data and sends a custom action, which examples/arena decides.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { root, run, serve, until } from "../ts/test/server.js";
import { buildDrivers, clients, newPhone } from "./apps.js";

await buildDrivers();
const arena = join(root, "bin/test/arena");
await run("go", ["build", "-o", arena, "./examples/arena"], { cwd: root });

// The arena, with a board whose rounds are short enough to wait for.
const folder = await mkdtemp(join(tmpdir(), "idlewell-"));
const file = join(folder, "arena.yaml");
const sprint = "sprint: {has: sword, schedule: {start: 2020-01-01, duration: 3s, every: 3s}, prizes: [{ranks: 1-9, reward: {gems: 7}}]}";
await writeFile(file, (await readFile(join(root, "examples/arena/arena.yaml"), "utf8")).replace("boards:\n", `boards:\n      ${sprint}\n`));
const server = await serve(file, "arena");
const worker = spawn(arena, [`nats://${server.nats}`, file, server.operatorKey]);
const workerEnded = once(worker, "close");
after(async () => {
  worker.kill("SIGKILL");
  await Promise.all([workerEnded, server.close(), rm(folder, { recursive: true })]);
});
await until(() => server.act("rival", "call", "fight", '{"enemy": "rat"}').catch(() => false));
await server.act("rival", "set", "name=<b>Rival</b>");
await server.admin("rival", "grant", "trophies=1e40");
await server.cli("gift", "welcome", "gems=3", "--yes");

const fight = (app, enemy) => app.send("call", undefined, { name: "fight", args: { enemy } });
const set = (app, data) => app.send("set", undefined, { data });
const read = (app, name, fields) => app.ask("board", { action: { name, top: 1, around: 0, ...fields } });

const scenarios = {
  async "a custom action gives its result or its own code, once"({ app, network }) {
    let replies = 0;
    network.rule = (kind) => kind === "reply" && replies++ === 0 && "drop";
    assert.equal((await fight(app, "rat")).result.won, true);
    assert.equal((await fight(app, "windmill")).error, "no_such_enemy");
    const { state, data } = await app.ask("view");
    assert.deepEqual([state.energy, state.trophies, data], ["9", "1", { last_fight: "rat" }]);
  },

  async "data is written, changed and removed, and outlasts the app"({ app, network, launch }) {
    await set(app, { name: "Åda", tutorial: { a: 1 } });
    await set(app, { name: null, tutorial: { b: [2] } });
    assert.deepEqual((await app.ask("view")).data, { tutorial: { b: [2] } });
    assert.equal((await set(app, { last_fight: "dragon" })).error, "forbidden");

    network.rule = (kind) => kind === "request" && "drop";
    await set(app, { tutorial: null, name: "2027-01-01T00:00:00.0Z" }).taken;
    await fight(app, "rat").taken;
    await app.kill();
    network.rule = () => undefined;
    const again = await launch();
    await until(async () => (await again.ask("view")).pending === 0);
    assert.deepEqual((await again.ask("view")).data, { name: "2027-01-01T00:00:00.0Z", last_fight: "rat" });
  },

  async "a board has the top and the player's own row, to the last digit"({ app }) {
    await set(app, { name: "Bo" });
    await app.send("resume");
    const trophies = `${9 - clients.indexOf(app.client)}`.padEnd(30, "1");
    await server.admin(app.player, "grant", `trophies=${trophies}`);
    const own = `${2 + clients.indexOf(app.client)} Bo ${trophies}`;
    assert.deepEqual((await read(app, "legends")).board, { final: false, top: [`1 <b>Rival</b> ${10n ** 40n + 1n}`], own, around: [own] });
    assert.equal((await read(app, "legend")).error, "unknown_name");
  },

  async "a pin changes the variant"({ app }) {
    await app.send("resume");
    for (const variant of ["half_price", "control"]) {
      await server.admin(app.player, "pin", variant);
      await until(async () => (await app.ask("view")).variant === variant);
    }
  },

  async "the report has a gift and a prize, and the past round can be read"({ app }) {
    await server.admin(app.player, "grant", "sword=1");
    assert.ok((await app.send("resume")).grants.includes("welcome 3"));
    await until(async () => JSON.parse(await server.admin(app.player, "state", "--json")).state.balances.gems === "10");
    const { grants } = await app.send("resume");
    assert.deepEqual(grants.map((grant) => grant.replace(/ \d /, " N ")), ["sprint N 7"]);
    const rounds = await Promise.all([1, 2, 3, 4, 5, 6, 7, 8].map((back) => read(app, "sprint", { back })));
    assert.ok(rounds.some(({ board }) => board?.final && board.own?.endsWith("  1")));
  },
};

// The last scenario waits for a round to close, so the clients go through it together.
for (const [name, play] of Object.entries(scenarios)) {
  describe(name, { concurrency: name.includes("prize") }, () => {
    for (const client of clients) {
      test(client, { timeout: 120_000 }, async (t) => {
        const phone = await newPhone(client, server, (end) => t.after(end));
        await play({ ...phone, app: Object.assign(await phone.launch(), { client }) });
      });
    }
  });
}
