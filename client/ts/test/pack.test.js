import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { root, run, serve } from "./server.js";

const program = `
import { formatShort, guestToken, Player } from "@idlewell/client";
// @ts-expect-error The types of ws are not installed.
import WebSocket from "ws";

export async function play(url: string, guest: string): Promise<string> {
  const token = guestToken(guest, "a".repeat(32));
  const player = await Player.connect({ url, token, webSocket: (to) => new WebSocket(to) });
  const { state } = await player.buy("lemonade");
  await player.close();
  return formatShort(state.instances.main.generators.lemonade.count);
}
`;

test("the tarball installs, type-checks and plays outside the checkout", async (t) => {
  const cwd = await mkdtemp(join(tmpdir(), "idlewell-pack-"));
  t.after(() => rm(cwd, { recursive: true }));
  const source = join(root, "client/ts");
  // dist is built already, and other tests are reading it.
  const packed = await run("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", cwd], { cwd: source });
  await writeFile(join(cwd, "package.json"), '{"type": "module"}');
  await writeFile(join(cwd, "play.ts"), program);
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", `./${packed.stdout.trim()}`, "ws@8"], { cwd });
  const tsc = join(source, "node_modules/typescript/bin/tsc");
  await run(process.execPath, [tsc, "--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext", "play.ts"], { cwd });

  const server = await serve(join(root, "examples/lemonade.yaml"), "lemonade");
  t.after(() => server.close());
  const main = `import { play } from "./play.js"; console.log(await play("${server.url}", "${server.guest}"));`;
  assert.equal((await run(process.execPath, ["--input-type=module", "--eval", main], { cwd })).stdout, "2\n");
});
