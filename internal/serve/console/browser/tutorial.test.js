// Follows docs/learn/tutorial.md: its files and commands as they are written, and each button that it has in bold.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, browse, figures, item, launch, press, region, repository, scratch, serve, visit } from "./harness.js";

/** @import {Page} from "playwright-core" */

const browser = await launch();
after(() => browser.close());
const tutorial = readFileSync(join(repository, "docs/learn/tutorial.md"), "utf8");

/** What pressing each does, and what the text says comes of it. @type {Record<string, (page: Page) => Promise<unknown>>} */
const buttons = {
  Run: (page) => press(item(page, "Oven"), "Run"),
  async Buy(page) {
    await press(item(page, "Oven"), /^Buy/);
    await item(page, "Oven").getByText("10 coins every 2s").waitFor();
  },
  async "Grant baker…"(page) {
    await item(page, "Café").waitFor();
    await press(page, "Grant baker…");
  },
  async Grant(page) {
    await press(page.getByRole("dialog"), "Grant");
    await item(page, "Oven").getByText("automatic").waitFor();
  },
  async "8 hours"(page) {
    await press(page, "Go away for 8 hours");
    await page.getByRole("dialog").waitFor();
    assert.deepEqual(await figures(page.getByRole("dialog")), { coins: "36000" });
  },
  async "See it step by step"(page) {
    await page.getByRole("link", { name: "See it step by step" }).click();
    await page.getByText("at the offline cap").first().waitFor();
  },
  Play: (page) => visit(page, "Play"),
  async "Prestige…"(page) {
    await press(page, "Prestige…");
    await page.getByText("You gain: 6 stars.").waitFor();
  },
  async Prestige(page) {
    await press(page.getByRole("dialog"), "Prestige");
    await press(page, "Keep playing");
    await item(page, "Oven").getByText("8 coins every 2s").waitFor();
  },
  async Balance(page) {
    await visit(page, "Balance");
    await region(page, "What is reached, and when").getByRole("row", { name: /^Café \(generator\) \d/ }).waitFor();
  },
};

test("the tutorial works as it is written", { timeout: 240_000 }, async (t) => {
  const cwd = scratch(t);
  /** @param {string[]} args */
  const run = (...args) => execFileSync(binary, args, { cwd, encoding: "utf8", stdio: "pipe" });
  /** @type {Awaited<ReturnType<typeof browse>> | undefined} */
  let opened;
  let address = "";
  const pressed = [];

  /** @param {string} line */
  async function command(line) {
    const [, name, ...args] = line.replace(":8080", ":0").split(" ");
    if (name !== "serve") return assert.match(run(name, ...args), /^ok: /);
    ({ http: address } = await serve(t, cwd, ...args, "--listen", "127.0.0.1:0"));
    opened = await browse(t, browser, address);
  }

  async function published() {
    const { rules } = JSON.parse(run("check", "--strict", "--json"));
    const inForce = async () => (await (await fetch(`${address}/v1/act/anyone`, { method: "POST", body: '{"action": "rules"}' })).json()).rules;
    while (address && await inForce() !== rules) await new Promise((resolve) => setTimeout(resolve, 50));
  }

  const steps = /\*\*(?<button>.+?)\*\*|(?<verb>[Ss]ave|Add) this [^`]*`(?<file>[\w.]+)`[^\n]*\n\n```\w+\n(?<text>[^]*?)```|```sh\n(?<commands>[^]*?)```/g;
  let blocks = 0;
  for (const { groups: { button, verb, file, text, commands } = {} } of tutorial.matchAll(steps)) {
    if (button && opened) {
      pressed.push(button);
      await buttons[button](opened.page);
      continue;
    }
    blocks++;
    if (file) (verb === "Add" ? appendFileSync : writeFileSync)(join(cwd, file), text);
    if (file === "game.yaml") await published();
    for (const line of commands?.trim().split("\n") ?? []) await command(line);
  }
  assert.deepEqual(pressed, Object.keys(buttons));
  assert.equal(2 * blocks, tutorial.match(/^```/gm)?.length);
  assert.deepEqual(opened?.faults, []);

  const game = join(cwd, "game.yaml");
  writeFileSync(game, readFileSync(game, "utf8").replace("coins: 100}", "coins: 1e6}"));
  assert.throws(() => run("test", "game.yaml", "pace.jsonl"), { stdout: /reached\.baker: expected at most 5m/ });
  assert.match(run("init", "--from", "clicker", "other.yaml"), /^Wrote other\.yaml/);
});
