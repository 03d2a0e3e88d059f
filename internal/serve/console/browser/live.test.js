// Boards, gifts, experiments, data, custom actions and import, in a headless browser.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { example, fits, launch, open, playerOf, press, region, repository, visit } from "./harness.js";

/** @import {Page} from "playwright-core" */

const browser = await launch();
after(() => browser.close());
const options = { timeout: 240_000 };
const markup = "<img src=x>";
const arena = join(repository, "bin/test/arena");
await promisify(execFile)("go", ["build", "-o", arena, "./examples/arena"], { cwd: repository });

/** Fills in the open dialog by its labels, and confirms. @param {Page} page @param {Record<string, string>} fields @param {string} verb */
async function submit(page, fields, verb) {
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) {
    const field = dialog.getByLabel(new RegExp(`^${label}`));
    await (await field.evaluate((element) => element.tagName) === "SELECT" ? field.selectOption(value) : field.fill(value));
  }
  await press(dialog, verb);
}

/** @param {Page} page @param {string} text */
async function checkFile(page, text) {
  await page.getByLabel("File").setInputFiles({ name: "old.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await press(page, "Check");
}

test("a player gets a gift, takes a name, fights and finds their rank", options, async (t) => {
  const { page, faults, cli, nats } = await open(t, browser, "arena/arena", "--allow-skip");
  const worker = spawn(arena, [nats, example("arena/arena")]);
  t.after(() => worker.kill("SIGKILL"));
  await new Promise((resolve) => worker.stderr.on("data", (text) => String(text).includes("serving arena") && resolve(text)));
  const player = await playerOf(page);

  await visit(page, "Live");
  await press(page, "Send a gift…");
  await submit(page, { "A name": "sorry", Item: "/gems", Amount: "50", Reason: markup }, "Send to everyone");
  await region(page, "Gifts").getByRole("row", { name: /sorry.*50 gems/ }).waitFor();
  await cli("act", player, "pause");
  await cli("admin", player, "skip", "1h");
  await visit(page, "Play");
  await page.getByRole("dialog", { name: "Welcome back" }).getByText(`From the backend: ${markup}.`).waitFor();
  await press(page, "Keep playing");

  await press(page, "Set data…");
  await submit(page, { Key: "name", Value: markup }, "Write");
  await press(page, "Custom action…");
  await submit(page, { Name: "fight", Arguments: '{"enemy": "windmill"}' }, "Send");
  await page.getByText('there is no "windmill" to fight').waitFor();
  await submit(page, { Arguments: '{"enemy": "rat"}' }, "Send");
  await page.getByText(/^Result: .*"won":true/).waitFor();

  await page.getByRole("link", { name: "Leaderboards" }).click();
  await region(page, "Legends").getByRole("row", { name: `1 ${player} asked for ${markup} 1` }).waitFor();
  await region(page, "Today's league").getByText("group 1 of 1").waitFor();
  await press(page, "Withdraw…");
  await submit(page, {}, "Withdraw");
  await page.getByText("No gift can be had now").waitFor();

  await region(page, "Legends").getByRole("link", { name: player }).click();
  await region(page, "Event log").getByRole("row", { name: /Called fight.*"won":true/ }).waitFor();
  await region(page, "Data").getByRole("row", { name: 'last_fight backend "rat"' }).waitFor();
  await press(page, "Pin…");
  await submit(page, { Variant: "half_price" }, "Pin");
  await page.getByText("They have the variant half_price of cheap_swords.").waitFor();
  await press(page, "Grant…");
  await submit(page, { Item: "main/sword", "What the player pays": "gems=51" }, "Grant");
  await page.getByText("this costs 51 gems; the player has 50").waitFor();
  await submit(page, { "What the player pays": "gems=50" }, "Grant");
  await region(page, "Event log").getByRole("row", { name: /Granted.*spent 50 gems/ }).waitFor();
  assert.deepEqual(faults, []);
});

test("players move in, and the variants are compared, on a phone", options, async (t) => {
  const { page, faults, cli, json } = await open(t, browser, "arena/arena", "--allow-skip");
  await page.setViewportSize({ width: 375, height: 800 });
  await visit(page, "Live");
  await checkFile(page, "player,trophies,data.name\nada,lots,Ada\n");
  await page.getByText("old.csv:2:5: trophies:").waitFor();
  await checkFile(page, "player,trophies,data.name\nada,1e40,Ada\nbo,1e40,\n");
  await press(page, "Import…");
  await submit(page, {}, "Import");
  await page.getByText("Imported: 2. Left as they were: 0.").waitFor();
  assert.equal((await json("board", "legends", "--player", "ada")).own.rank, 1);
  await press(region(page, "Legends"), "Show");
  await region(page, "Legends").getByRole("row", { name: "1 ada Ada 1e40" }).waitFor();
  await fits(page);

  await cli("bots", "--players", "6", "--days", "2");
  await visit(page, "Economy");
  const [{ variants }] = (await json("report")).experiments;
  const sizes = variants.map((/** @type {{players: number}} */ variant) => variant.players).join(" ");
  await region(page, "Experiment: cheap_swords").getByRole("row", { name: `Players ${sizes}` }).waitFor();
  await region(page, "Experiment: cheap_swords").getByRole("row", { name: /^Payers 0% \[0%, / }).waitFor();
  await fits(page);
  assert.deepEqual(faults, []);
});
