// What the C# client has besides the scenarios. Where it can be, it is held against the TypeScript client.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { formatAmount, formatShort, parseAmount, project } from "../ts/dist/index.js";
import { decodeState } from "../ts/dist/state.js";
import { root, serve, until } from "../ts/test/server.js";
import { buildDrivers, newPhone } from "./apps.js";

await buildDrivers();
const server = await serve(join(root, "client/ts/test/game.yaml"), "test");
after(() => server.close());

async function launch(t, options, on = server) {
  return (await newPhone("csharp", on, (end) => t.after(end), options)).launch();
}

const hears = (app, pattern) => until(async () => (await app.ask("view")).heard.find((what) => pattern.test(what)));

test("amounts are read and shown as in TypeScript", async (t) => {
  const app = await launch(t);
  const amounts = ["0", "0.000001", "0.004", "999.9999", "1250.5", "999999.999", ...Array.from({ length: 45 }, (_, i) => `1259${"9".repeat(i)}`)];
  const { formatted } = await app.ask("format", { amounts: [...amounts, "-1250.5"] });
  const wanted = [...amounts.map(parseAmount), -1_250_500_000n].map((amount) => [formatAmount(amount), formatShort(amount)]);
  assert.deepEqual(formatted, wanted);
});

test("a frame is that of TypeScript, for every mode of generator", async (t) => {
  const app = await launch(t);
  const actions = [["buy", "rush"], ["start", "press"], ["start", "spell"], ["start", "burn", "farm"], ["redeem", "dip", "luck"], ["collect", "well"]];
  for (const [action, item, instance] of actions) assert.equal((await app.send(action, item, { instance })).error, undefined);
  const elapsed = [0, 15, 1_234, 60_000, 290_000, 4_000_000];
  const { whole, frames } = await app.ask("project", { elapsed });
  const { rules } = await server.connect(app.player);
  const plain = (frame) => JSON.parse(JSON.stringify(frame, (_, value) => {
    if (typeof value === "bigint") return formatAmount(value);
    return typeof value === "number" ? Math.floor(value * 1e4 + 1e-6) : value;
  }));
  elapsed.forEach((time, i) => {
    const { balances, instances } = project(decodeState(whole), rules, time);
    assert.deepEqual(plain(frames[i]), plain({ balances, instances }), `after ${time} ms`);
  });
});

test("a guest is present while the app is in front, and is welcomed back once", async (t) => {
  const app = await launch(t, { guest: server.guest });
  await app.ask("show", { visible: true });
  await app.send("start", "spell");
  await hears(app, /^tick$/);
  await app.ask("show", { visible: false });
  await hears(app, /^paused$/);
  await server.admin(app.player, "skip", "8h");
  await app.ask("show", { visible: true });
  assert.match(await hears(app, /^welcome/), /12,34\d[.\d]* ore/);
  assert.equal((await app.ask("forecast", { item: "oil" })).when, "full");
  assert.equal((await app.ask("view")).heard.filter((what) => what.startsWith("welcome")).length, 1);
});

test("a reply in parts is joined", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "idlewell-"));
  t.after(() => rm(folder, { recursive: true }));
  const generators = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`g${i}`, { cost: { cash: "1e2999" }, cycle: "1s", pays: { cash: 1 } }]));
  await writeFile(join(folder, "game.json"), JSON.stringify({ game: "large", contents: { main: { currencies: { cash: {} }, generators } } }));
  const large = await serve(join(folder, "game.json"), "large");
  t.after(() => large.close());
  for (let i = 0; i < 10; i++) await large.admin("p1", "open", "main", `copy${i}`);
  const app = await launch(t, { secret: "p1" }, large);
  const { whole } = await app.ask("project", { elapsed: [] });
  assert.equal(whole.instances.copy9.generators.g39.price.cash, `1${"0".repeat(2999)}`);
});

// Unity passes over an asset without one in a package that it did not make itself.
test("every asset of the Unity package has a meta file, and every meta file an asset", () => {
  const folder = join(root, "client/csharp");
  const paths = readdirSync(folder, { recursive: true }).filter((path) => !path.includes("~"));
  assert.ok(paths.includes("package.json"));
  for (const path of paths) {
    const partner = path.endsWith(".meta") ? path.slice(0, -".meta".length) : `${path}.meta`;
    assert.ok(existsSync(join(folder, partner)), `${partner} is missing`);
  }
});
