// Plays every example to its first prestige or its last goal with the page's own buttons, and no grant.
// It takes some minutes, so `npm test` leaves it out.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fits, launch, open, playerOf } from "./harness.js";

const browser = await launch();
after(() => browser.close());

/** The row that is marked once a game with no prestige or reset is over. @type {Record<string, string>} */
const lastGoals = { mine: "Mother lode", village: "Toolmakers", skills: "Smithing 5", "arena/arena": "Sword" };

/**
 * Runs in the page. It presses what is affordable, from the bottom up, and goes away. It returns how often it did.
 * @param {string | undefined} lastGoal
 */
async function playOn(lastGoal) {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
  /** @param {string} selector @param {RegExp} name */
  const buttons = (selector, name) => [...document.querySelectorAll("button")]
    .filter((b) => b.closest(selector) && b.ariaDisabled !== "true" && name.test(b.textContent ?? ""));
  /** @param {HTMLButtonElement} button */
  async function press(button) {
    button.scrollIntoView({ block: "center" });
    const { x, y, width, height } = button.getBoundingClientRect();
    if (!button.contains(document.elementFromPoint(x + width / 2, y + height / 2))) throw new Error(`${button.textContent} is covered`);
    button.click();
    while (button.ariaBusy === "true") await pause();
  }
  /** @param {RegExp} name */
  async function answer(name) {
    while (!buttons("dialog", name).length) await pause();
    await press(buttons("dialog", name)[0]);
  }
  const closed = async () => {
    while (document.querySelector("dialog")) await pause();
  };

  for (let visit = 1; visit <= 400; visit++) {
    if (lastGoal && document.querySelector(`[aria-label="${lastGoal}"] .tag.good`)) return visit;
    const [reset] = buttons(".item", /^(Prestige…|Redeem…)/);
    if (reset) {
      await press(reset);
      await answer(/^(Prestige|Redeem)$/);
      await answer(/^Keep playing$/);
      return visit;
    }
    const work = buttons("[aria-label=Generators]", /^Start$/);
    for (const [section, name] of /** @type {const} */ ([
      ["Generators", /^Collect/], ["Timers", /^Start/], ["Upgrades", /^Buy/], ["Offers", /^(Redeem( |$)|Max)/], ["Upgrades", /^Buy/], ["Generators", /^(Max|Run)/],
    ])) {
      for (const button of buttons(`[aria-label=${section}]`, name).reverse()) {
        if (button.ariaDisabled !== "true") await press(button);
        if (document.querySelector("dialog")) await answer(/^Cancel$/);
        await closed();
      }
    }
    if (work.length) await press(work[visit % work.length]);
    await press(buttons(".steps", /^8 hours$/)[0]);
    await answer(/^Keep playing$/);
    await closed();
  }
  return 0;
}

for (const game of ["lemonade", "factory", "clicker", "ranks", "dimensions", ...Object.keys(lastGoals)]) {
  for (const width of [1280, 375]) {
    test(`${game} can be played through at a width of ${width}`, { timeout: 600_000 }, async (t) => {
      const { page, faults } = await open(t, browser, game, "--allow-skip");
      await page.setViewportSize({ width, height: 800 });
      await playerOf(page);
      const visits = await page.evaluate(playOn, lastGoals[game]);
      t.diagnostic(`${visits} visits`);
      assert.ok(visits > 0);
      await fits(page);
      assert.deepEqual(faults, []);
    });
  }
}
