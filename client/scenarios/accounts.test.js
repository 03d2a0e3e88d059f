// Each client signs in, links and buys, against a real server whose provider and stores are on this machine.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { root, run, serve, until } from "../ts/test/server.js";
import { buildDrivers, clients, newPhone } from "./apps.js";

const program = join(root, "bin/test/outside");
await run("go", ["build", "-o", program, "./internal/testkit/outside/serve"], { cwd: root });
await buildDrivers();

const folder = await mkdtemp(join(tmpdir(), "idlewell-"));
const outside = spawn(program, [folder], { stdio: ["pipe", "pipe", "inherit"] });
const lines = createInterface(outside.stdout)[Symbol.asyncIterator]();
const services = (await lines.next()).value;
after(async () => {
  outside.stdin.end();
  await rm(folder, { recursive: true });
});

async function mint(what) {
  outside.stdin.write(`${what}\n`);
  return (await lines.next()).value;
}

const cashComes = (app, cash) => until(async () => (await app.ask("view")).state?.cash === cash);

for (const client of clients) {
  test(`${client} signs in, links and buys`, async (t) => {
    // One server each, as all phones here share an address, whose sign-ins are limited.
    const server = await serve(fileURLToPath(new URL("game.yaml", import.meta.url)), "test", { flags: ["--services", services] });
    t.after(() => server.close());
    const phone = () => newPhone(client, server, (end) => t.after(end), { secret: "account", guest: server.http });
    const call = (app, name, fields) => app.ask("account", { call: name, ...fields });
    const id_token = await mint("id auth0|5f7c");

    const first = await (await phone()).launch();
    await first.send("resume");
    const apple = { store: "apple", product: "chest", token: await mint("apple 1 chest") };
    const google = { store: "google", product: "chest", token: await mint("google chest") };
    assert.equal((await call(first, "purchase", { purchase: apple })).paid, "500");
    assert.equal((await call(first, "purchase", { purchase: apple })).paid, "500 before");
    assert.equal((await call(first, "link", { id_token })).player, first.player);
    assert.equal((await call(first, "purchase", { purchase: google })).paid, "500");
    await cashComes(first, "2000");

    const tablet = await phone();
    const guest = await tablet.launch();
    await guest.send("resume");
    assert.equal((await call(guest, "purchase", { purchase: apple })).error, "already_claimed");
    const conflict = await call(guest, "link", { id_token });
    assert.equal(conflict.error, "already_linked");
    assert.deepEqual(conflict.both, [`${guest.player} 1000`, `${first.player} 2000`]);
    assert.equal((await call(guest, "signIn", { id_token: "forged" })).error, "unauthorized");
    assert.equal((await call(guest, "signIn", { id_token })).player, first.player);
    await guest.kill();

    const again = await tablet.launch();
    assert.equal(again.player, first.player);
    await cashComes(again, "2000");
    assert.equal((await call(again, "signOut")).player, guest.player);
    assert.equal((await call(again, "link", { id_token, replace: first.player })).player, guest.player);
    const { player } = await call(again, "startOver");
    assert.match(player, /^guest-/);
    assert.notEqual(player, guest.player);
  });
}
