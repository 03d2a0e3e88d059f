import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { ONE } from "../dist/index.js";
import { lossyNetwork } from "./network.js";
import { serve } from "./server.js";

test("a reply in parts is joined, even after one is lost", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "idlewell-"));
  t.after(() => rm(folder, { recursive: true }));
  // Each instance's state has 40 prices of 3,000 digits.
  const generators = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`g${i}`, { cost: { cash: "1e2999" }, cycle: "1s", pays: { cash: 1 } }]));
  const file = join(folder, "game.json");
  await writeFile(file, JSON.stringify({ game: "large", contents: { main: { currencies: { cash: {} }, generators } } }));
  const server = await serve(file, "large", { auth: false });
  t.after(() => server.close());
  for (let i = 0; i < 10; i++) await server.admin("p1", "open", "main", `copy${i}`);

  const network = lossyNetwork();
  const player = await server.connect("p1", { connect: network.connect });
  let lost = 0;
  network.lose = (kind, text) => kind === "reply" && text.length > 500_000 && lost++ === 0;
  const { state } = await player.resume();
  assert.ok(lost > 1);
  assert.equal(Object.keys(state.instances).length, 11);
  assert.equal(state.instances.copy9.generators.g39.price.cash, 10n ** 2999n * ONE);
});

test("a rate-limited action is retried", async (t) => {
  const server = await serve(fileURLToPath(new URL("game.yaml", import.meta.url)), "test", { auth: false, flags: ["--rate-limit", "2"] });
  t.after(() => server.close());
  const network = lossyNetwork();
  const player = await server.connect("p1", { connect: network.connect });
  let limited = false;
  network.lose = (_, text) => void (limited ||= text.includes('"rate_limited"'));
  let bought = 0n;
  for (; !limited; bought++) await player.buy("stand");
  assert.equal(player.state.instances.main.generators.stand.count, bought * ONE);
});
