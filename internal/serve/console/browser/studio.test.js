// Balance, System with several workers, and the console behind a password and TLS.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { browse, example, fits, item, launch, onFreePorts, open, press, region, scratch, serve, visit } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const options = { timeout: 240_000 };

test("Balance puts a changed file beside the rules in force", options, async (t) => {
  const { page, faults, cli, folder } = await open(t, browser, "mine");
  await page.setViewportSize({ width: 375, height: 800 });
  await visit(page, "Balance");
  await region(page, "Income").locator("canvas").waitFor();
  await region(page, "Time to the next purchase").locator("canvas").waitFor();
  await region(page, "Walls").getByRole("row", { name: /Railway \(upgrade\)/ }).waitFor();

  const source = readFileSync(example("mine"), "utf8");
  await page.getByLabel("Days").fill("3");
  await page.getByLabel("Compare with").selectOption("changed");
  await page.getByLabel("Changed file", { exact: true }).fill(source.replace("cycle: 5s", "cycle: 5"));
  await press(page, "Let the bot play");
  await page.getByText(/^Changed:\d+:\d+: cycle: "5" needs a unit/).waitFor();
  const changed = source.replace("cost: {ore: 500}, duration: 2m", "cost: {ore: 5000}, duration: 2m").replace("pays: {ore: 30}", "pays: {ore: 0.0001}");
  await page.getByLabel("Open a game file").setInputFiles({ name: "mine.yaml", mimeType: "text/yaml", buffer: Buffer.from(changed) });
  await page.waitForFunction(() => document.querySelector("textarea")?.value.includes("0.0001"));
  await press(page, "Let the bot play");
  await region(page, "What is reached, and when").getByRole("row", { name: /^Build shed \(timer\) \d.* never$/ }).waitFor();
  await region(page, "Never worth buying").getByRole("row", { name: /^Cart \(generator\)/ }).waitFor();
  await fits(page);

  writeFileSync(join(folder, "changed.yaml"), changed);
  await cli("publish", join(folder, "changed.yaml"), "--yes");
  await page.getByLabel("Compare with").selectOption("1");
  await press(page, "Let the bot play");
  await region(page, "What is reached, and when").getByRole("row", { name: /^Build shed \(timer\) never \d/ }).waitFor();
  assert.deepEqual(faults.filter((fault) => !fault.includes("400")), []);
});

test("System shows each worker, and marks its figures once they are stale", options, async (t) => {
  const { page, folder, nats, server } = await open(t, browser, "lemonade");
  const others = await Promise.all([1, 2].map(() => serve(t, folder, example("lemonade"), "--nats", nats, "--roles", "worker")));
  await visit(page, "System");
  const serving = region(page, "Processes").getByText("serving", { exact: true });
  await serving.nth(2).waitFor();
  others[0].server.kill();
  await serving.nth(2).waitFor({ state: "detached" });
  await page.getByText("Fully served").waitFor();

  for (const signal of /** @type {const} */ (["SIGSTOP", "SIGKILL"])) {
    server.kill(signal);
    await page.getByText("The figures below are from").waitFor();
    await page.getByText("Not known", { exact: true }).waitFor();
    assert.equal(await serving.count() + await page.getByText("Fully served").count(), 0);
    if (signal === "SIGKILL") break;
    server.kill("SIGCONT");
    await page.getByText("Fully served").waitFor();
  }
});

test("under --auth and TLS, the password opens the console and a game can be played", options, async (t) => {
  const folder = scratch(t);
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", "-keyout", "key.pem", "-out", "cert.pem"], { cwd: folder, stdio: "ignore" });
  const { http } = await serve(t, folder, example("lemonade"), ...onFreePorts, "--allow-skip", "--auth", "--http-cert", "cert.pem", "--http-key", "key.pem");
  assert.match(http, /^https:/);
  /** @param {string} password */
  const signIn = (password) => browse(t, browser, http, { ignoreHTTPSErrors: true, httpCredentials: { username: "any", password } });
  await (await signIn("wrong")).page.getByText("Sign in with any name").waitFor();

  const { page, faults } = await signIn(readFileSync(join(folder, "idlewell-data/keys/console.password"), "utf8").trim());
  await press(item(page, "Lemonade"), /^Buy/);
  await item(page, "Lemonade").getByText("×2", { exact: true }).waitFor();
  await press(page, "Go away for 1 hour");
  await page.getByRole("link", { name: "See it step by step" }).click();
  await region(page, "An absence, step by step").locator("tbody").waitFor();
  await visit(page, "System");
  await page.getByText("Fully served").waitFor();
  assert.deepEqual(faults, []);
});
