// What support sees of a player, and a grant whose reply is lost.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open, press, region } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const options = { timeout: 240_000 };

test("a player who is away opens on that absence, with its steps, receipts and true curve", options, async (t) => {
  const { page, faults, cli, json } = await open(t, browser, "mine", "--allow-skip");
  for (const command of ["act bo pause", "admin bo skip 10s", "act bo resume", "admin bo grant miner=9", "act bo pause", "admin bo skip 10h",
    "admin bo grant gems=5 --receipt order-7 --reason sorry"]) await cli(...command.split(" "));
  await page.goto(new URL("#/player/bo", page.url()).href);
  const absence = region(page, "An absence, step by step");
  await absence.getByText("Away so far").waitFor();
  assert.match(await absence.locator("tbody tr").first().innerText(), /\t3[23]m.*\tminer\t3,600 ore\t.*ore: full/s);
  await absence.getByRole("row", { name: /no room for ore miner nothing/ }).first().waitFor();
  await absence.getByRole("row", { name: /granted.*5 gems.*sorry.*order-7/ }).waitFor();

  const granted = region(page, "Event log").getByRole("row", { name: /Granted.*receipt order-7/ });
  const state = region(page, "State at any time");
  const pasted = await granted.locator("time").innerText();
  await state.getByRole("textbox").fill(pasted);
  await press(state, "Show");
  await state.getByText(`At ${pasted}, after event ${await granted.getByRole("cell").first().innerText()},`).waitFor();
  await state.getByRole("textbox").fill("now");
  await press(state, "Show");
  await state.getByText(`At ${pasted}`).waitFor({ state: "detached" });
  assert.ok(await state.locator("time").innerText() > pasted);

  // The store fills in the first twentieth of the chart. Zooming in gets finer points.
  const chart = region(page, "Balances over time");
  await chart.scrollIntoViewIfNeeded();
  const box = await chart.locator(".u-over").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + 2, box.y + 50);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 25, box.y + 50, { steps: 4 });
  await Promise.all([page.waitForResponse(/history\?from=/), page.mouse.up()]);
  await page.mouse.move(box.x + box.width / 2, box.y + 50);
  await chart.locator(".u-value").nth(1).getByText(/^\d{3}$/).waitFor();
  const [at, ore] = await chart.locator(".u-value").allInnerTexts();
  assert.equal((await json("state", "bo", "--at", at)).instances.main.balances.ore, ore);
  assert.deepEqual(faults, []);
});

test("a grant finds out what became of it, goes to any instance, and is never 0", options, async (t) => {
  const { page, cli, json } = await open(t, browser, "lemonade");
  await cli("admin", "ada", "open", "main", "second");
  await page.goto(new URL("#/player/ada", page.url()).href);
  await press(page, "Grant…");
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("combobox").selectOption("second/pizza");
  await dialog.getByLabel("Amount").fill("0.0");
  await press(dialog, "Grant");
  await dialog.getByText("The amount must be above 0.").waitFor();

  let isLosing = true;
  await page.route("**/admin", async (route) => {
    const response = await route.fetch();
    await (isLosing ? route.abort() : route.fulfill({ response }));
  });
  await dialog.getByLabel("Amount").fill("3");
  await press(dialog, "Grant");
  await dialog.getByText("There is no answer yet.").waitFor();
  assert.ok(await dialog.getByLabel("Amount").isDisabled());
  isLosing = false;
  await page.getByText("Granted pizza ×3.").waitFor();
  assert.equal((await json("state", "ada")).instances.second.generators.pizza.count, "3");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
