// Taps through a slow link with each client, and prints how far it falls behind and what it moves.
import { join } from "node:path";
import { setTimeout as rest } from "node:timers/promises";
import { root, serve, until } from "../ts/test/server.js";
import { buildDrivers, clients, newPhone } from "./apps.js";

const ROUND_TRIP = 150;
const TAPS_A_SECOND = 12;
const SECONDS = 30;
const MOST_BEHIND = 500;
const MOST_BYTES = 300_000;
// Twelve buildings that run make for the largest replies.
const BUILDINGS = ["bee", "hive", "meadow", "orchard", "glasshouse", "press", "guild", "airship", "island", "moon", "sundial", "swarm"];

await buildDrivers();
const server = await serve(join(root, "examples/clicker.yaml"), "clicker");
const endings = [];

async function measure(client, stage) {
  const { network, launch } = await newPhone(client, server, (end) => endings.push(end));
  network.delay = ROUND_TRIP / 2;
  const app = await launch();
  if (stage === "late") await server.admin(app.player, "grant", ...BUILDINGS.map((id) => `${id}=30`));
  await app.send("resume");
  const atStart = network.bytes();
  const began = performance.now();
  const delays = [];
  for (let tap = 0; tap < TAPS_A_SECOND * SECONDS; tap++) {
    await rest(began + (tap * 1000) / TAPS_A_SECOND - performance.now());
    const tapped = performance.now();
    delays.push(app.send("redeem", "tap").then(() => performance.now() - tapped));
  }
  const behind = Math.max(...await Promise.all(delays));
  const bytes = network.bytes();
  const { state } = JSON.parse(await server.admin(app.player, "state", "--json"));
  const paid = Number(state.instances.main.offers.tap.redeemed);

  const dials = network.dials.length;
  const silenced = performance.now();
  network.silence();
  app.send("resume");
  await until(() => network.dials.length > dials);
  const noticed = performance.now() - silenced;
  await app.kill();

  const isMet = behind <= MOST_BEHIND && bytes < MOST_BYTES && paid === delays.length;
  const cells = [
    client, stage, `${Math.round(behind)} ms`, `${Math.round(bytes / 1000)} KB`, `${Math.round(atStart / 1000)} KB`,
    `${paid} of ${delays.length}`, isMet ? "met" : "**missed**", `${(noticed / 1000).toFixed(1)} s`,
  ];
  console.log(`| ${cells.join(" | ")} |`);
}

console.log("| client | player | most behind | moved | of that, to start | taps paid | targets | dials again after silence |\n|---|---|---|---|---|---|---|---|");
try {
  for (const client of clients) for (const stage of ["new", "late"]) await measure(client, stage);
} finally {
  await Promise.all(endings.map((end) => end()));
  await server.close();
}
