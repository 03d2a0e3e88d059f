/* global document, window */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { ONE } from "@idlewell/client";
import { record, root, until } from "../../../client/ts/test/server.js";
import { launch, newProfile, openTab, serveExample } from "./browser.js";

const server = await serveExample("lemonade", after);
const browser = await launch();
after(() => browser.close());

async function play(t, viewport) {
  const profile = await newProfile(browser, t, viewport);
  const page = await openTab(profile, server);
  const watcher = await server.connect(page.id);
  t.after(() => watcher.close());
  const events = record(watcher, "event");
  /** Does something, and gives the first event of a type after that. */
  async function causes(type, work) {
    const from = events.length;
    await work();
    return until(() => events.slice(from).find((event) => event.type === type));
  }
  async function beAway(time) {
    await causes("paused", () => page.become("hidden"));
    await server.admin(page.id, "skip", time);
    await causes("resumed", () => page.become("visible"));
  }
  const stored = async () => (await watcher.readState()).instances.main;
  return { profile, page, watcher, events, causes, beAway, stored };
}

test("the tab in front keeps counting when the old tab's pause lands last", async (t) => {
  const { profile, page, causes, stored } = await play(t);
  await server.admin(page.id, "grant", "lemonade_manager");
  let [front, back] = [page, await openTab(profile, server)];
  for (let i = 0; i < 4; i++) {
    [front, back] = [back, front];
    await causes("resumed", () => front.become("visible"));
    assert.equal((await causes("paused", () => back.become("hidden"))).elsewhere, true);
    assert.equal((await stored()).away, false);
  }
  const cash = await front.textContent("[data-currency=cash]");
  await until(async () => await front.textContent("[data-currency=cash]") !== cash);
  assert.equal(await front.isVisible("#welcome"), false);
});

test("the tab in front comes back at once from a pause that names no device", async (t) => {
  const { page, causes } = await play(t);
  await page.button("start", "lemonade").click();
  assert.ok(await causes("resumed", () => server.act(page.id, "pause")));
});

for (const width of [320, 390]) {
  test(`the page fits ${width} px with any amount, and a thumb fits each button`, async (t) => {
    const { page, beAway } = await play(t, { width, height: 640 });
    const assertFits = async () => assert.deepEqual(await page.evaluate(() => {
      const misfits = [...document.querySelectorAll("body *")].filter((element) => {
        const { left, right, width, height } = element.getBoundingClientRect();
        const isSmall = element.tagName === "BUTTON" && (width < 44 || height < 44);
        const isCut = element.scrollWidth > element.clientWidth + 1 && element.clientWidth > 0;
        return width > 0 && (left < 0 || right > window.innerWidth || isSmall || isCut);
      });
      return misfits.map((element) => element.outerHTML.slice(0, 100));
    }), []);
    await page.shows("[data-currency=gems]", "20");
    await assertFits();
    await server.admin(page.id, "grant", "cash=999.99e21", "gems=999.99e24", "oil=9000", "oil_manager");
    await page.shows("[data-item=oil]", "×9,000");
    await assertFits();
    await beAway("8h");
    await page.locator("#welcome").waitFor();
    await assertFits();
    await page.save(`phone-${width}.png`);
  });
}

test("the focus stays on a button, is never behind the header, and buttons name their item", async (t) => {
  const { page, causes, stored } = await play(t, { width: 390, height: 640 });
  const focused = () => page.evaluate(() => {
    const { activeElement } = document;
    const { left, top, width } = activeElement.getBoundingClientRect();
    const isSeen = document.elementFromPoint(left + width / 2, top + 2) === activeElement;
    return { name: activeElement.getAttribute("aria-label"), isSeen };
  });
  const run = page.getByRole("button", { name: "Run: Lemonade", exact: true });
  await run.focus();
  for (let i = 0; i < 4; i++) {
    await until(() => run.isEnabled());
    await causes("started", () => page.keyboard.press("Enter"));
    await page.keyboard.press("Enter");
    assert.deepEqual(await focused(), { name: "Run: Lemonade", isSeen: true });
  }

  await server.admin(page.id, "grant", "cash=1000");
  await until(() => page.button("buy", "lemonade_manager").isEnabled());
  await page.button("buy", "lemonade_manager").focus();
  await causes("bought", () => page.keyboard.press("Enter"));
  assert.deepEqual(await focused(), { name: "Done: Lemonade manager", isSeen: true });
  for (let i = 0; i < 12; i++) {
    await page.keyboard.press("Shift+Tab");
    const { name, isSeen } = await focused();
    assert.match(name, /.: ./);
    assert.ok(isSeen, name);
  }
  assert.equal((await stored()).upgrades.lemonade_manager.level, 1);
});

test("while the server is frozen, the outage and the actions that wait show, and they outlive a closed tab", async (t) => {
  const { profile, page, stored } = await play(t);
  await server.admin(page.id, "grant", "cash=100");
  await page.shows("[data-currency=cash]", "105");
  // The second tab has a slot of its own, which the next first tab must find.
  const second = await openTab(profile, server);
  await page.close();
  server.freeze();
  try {
    for (let i = 0; i < 3; i++) await second.button("buy", "lemonade").click();
    await second.shows("[data-item=lemonade]", "×4");
    await second.locator("#waiting").getByText("3 actions wait").waitFor();
    await second.shows("#status", "reconnecting");
    await second.close();
  } finally {
    server.thaw();
  }
  const third = await openTab(profile, server);
  await until(async () => (await stored()).generators.lemonade.count === 4n * ONE);
  await third.reload();
  await third.shows("[data-item=lemonade]", "×4");
  await third.shows("#status", "online");
  assert.equal((await stored()).generators.lemonade.count, 4n * ONE);
});

test("an unread report stays, and lists as run out only what has ended", async (t) => {
  const { page, causes, beAway } = await play(t);
  await causes("bought", () => page.button("buy", "rush").click());
  await beAway("8h");
  const night = page.locator("#away").getByText(/^8h \dm$/);
  await night.waitFor();
  await page.shows("#news", "Ran out meanwhile: Rush");
  await beAway("11s");
  await beAway("2h");
  assert.ok(await night.isVisible());
  await page.reload();
  await night.waitFor();
  await page.getByRole("button", { name: "Back to work" }).click();
  await page.locator("#away").getByText(/^2h \dm$/).waitFor();
  await page.getByRole("button", { name: "Back to work" }).click();
  await page.locator("#welcome").waitFor({ state: "hidden" });
});

test("a double click buys once, and a refusal is in a player's words", async (t) => {
  const { page, events, causes } = await play(t);
  await server.admin(page.id, "grant", "cash=40000");
  await page.shows("[data-currency=cash]", "40,005");
  await causes("bought", () => page.button("buy", "newspaper_manager").evaluate((button) => [button.click(), button.click()]));
  await causes("started", () => page.button("start", "lemonade").click());
  assert.equal(await page.textContent("#toast"), "");
  assert.equal(events.filter((event) => event.type === "bought").length, 1);

  // The click comes as if the page had not yet heard that the cash has gone.
  await causes("revoked", () => server.admin(page.id, "revoke", "cash=1e9"));
  await page.button("buy", "lemonade_manager").evaluate((button) => {
    button.setAttribute("aria-disabled", "false");
    button.click();
  });
  await page.shows("#toast", "You cannot afford that yet.");
});

test("too many sign-ins, and blocked storage, are told in a player's words", async (t) => {
  const profile = await newProfile(browser, t);
  await profile.addInitScript(() => Object.defineProperty(window, "localStorage", {
    get() {
      throw new DOMException("Access is denied for this document.", "SecurityError");
    },
  }));
  await profile.route(server.guest, (route) => route.fulfill({ status: 429, headers: { "Access-Control-Allow-Origin": "*" } }));
  const page = await profile.newPage();
  await page.goto(server.origin);
  await page.getByText("Many are signing in just now.").waitFor();
  await profile.unroute(server.guest);
  await page.locator("[data-currency=cash]").getByText("5").waitFor();
  assert.ok(await page.getByText("This browser blocks storage").isVisible());
});

test("a port in use is named, with PORT", async (t) => {
  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  t.after(() => taken.close());
  for (const port of [0, 1, 2, 3].map((offset) => taken.address().port - offset).concat("many")) {
    const child = spawn(process.execPath, ["start.js"], { cwd: join(root, "examples/web"), env: { ...process.env, PORT: port } });
    const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    assert.match(errors, /^(Port \d+ is in use\. Set PORT|PORT must be).*\n$/);
    assert.deepEqual([output, code], ["", 1]);
  }
});
