// Shows the page that the address names: #/page/id?query.
import { get, poll, soon } from "./api.js";
import { balancePage } from "./balance.js";
import { fill, h } from "./dom.js";
import { economyPage } from "./economy.js";
import { timestamp, title } from "./format.js";
import { livePage } from "./live/page.js";
import { notify } from "./notice.js";
import { empty, problem } from "./parts.js";
import { playPage } from "./play/page.js";
import { playerPage } from "./player/page.js";
import { rulesPage } from "./rules.js";
import { guardDoubleClicks } from "./steady.js";
import { systemPage } from "./system.js";

/** @type {Map<string, (visit: Visit) => Promise<void>>} */
const pages = new Map([
  ["play", playPage], ["player", playerPage], ["live", livePage], ["economy", economyPage],
  ["balance", balancePage], ["rules", rulesPage], ["system", systemPage],
]);
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let leave = new AbortController();
/** @type {GameInfo | undefined} */
let known;

/** @param {GameInfo} info @param {string} name */
function markPage(info, name) {
  document.title = `${title(name)} · ${info.game} · Idlewell`;
  fill(/** @type {HTMLElement} */ (document.getElementById("game")), info.game);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
}

async function route() {
  leave.abort();
  leave = new AbortController();
  const { signal } = leave;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  // Each visit has its own root, so a late answer cannot draw on the next page.
  const root = h("div", "stack", h("p", "soft", "Loading…"));
  fill(main, root);
  try {
    const [path, query] = location.hash.split("?");
    const [, asked, id = ""] = path.split("/");
    const info = (known ??= /** @type {GameInfo} */ (await get("game")));
    if (signal.aborted) return;
    const name = asked || (info.allow_skip ? "play" : "player");
    markPage(info, name);
    const page = pages.get(name);
    if (page) await page({ root, signal, info, id: decodeURIComponent(id), query: new URLSearchParams(query), reload: route });
    else fill(root, empty("There is no such page", h("a", { href: "#/" }, "Go to the start")));
  } catch (error) {
    fill(root, problem(error, route));
  }
}

/** While the server is silent, every page is marked as stale. */
function watchServer() {
  let answered = Date.now();
  poll(new AbortController().signal, 1000, async () => {
    const isUp = await get("game", undefined, soon()).then(() => true, () => false);
    if (isUp) answered = Date.now();
    document.body.classList.toggle("stale", !isUp);
    notify("server", !isUp && `The server does not answer. What you see is from ${timestamp(answered)} UTC or before. Check that idlewell serve is still running.`);
  });
}

document.getElementById("skip")?.addEventListener("click", () => main.focus());
addEventListener("hashchange", () => {
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  route();
});
guardDoubleClicks();
watchServer();
route();
