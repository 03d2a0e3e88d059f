// The Balance page: how a bot fares under the rules in force, and under others beside them.
import { get, poll, post, read } from "./api.js";
import { chart, logAxis, series } from "./chart.js";
import { fill, h, own } from "./dom.js";
import { count, duration, learnNames, log10, short, title, words } from "./format.js";
import { card, empty, form, heading, loader, table } from "./parts.js";

/** @typedef {{name: string, progress: Progress}} Run */

const day = 86_400_000;

/** @param {Visit} visit */
export async function balancePage({ root, signal }) {
  learnNames((await read("anyone", "rules")).game);
  const routine = h("select", "", [["casual", "Casual: 3 visits of 5m a day"], ["keen", "Keen: 6 visits of 10m a day"], ["payer", "Payer: casual, and buys daily"]]
    .map(([value, text]) => h("option", { value }, text)));
  const days = h("input", { type: "number", required: true, min: 1, max: 90, value: 14 });
  const other = comparison();
  const results = h("div", "stack");
  let drawing = new AbortController();
  signal.addEventListener("abort", () => drawing.abort());

  const load = loader(results, async () => {
    drawing.abort();
    drawing = new AbortController();
    const until = drawing.signal;
    fill(results, h("p", "soft", "The bot is playing. A large game takes it a second for each day."));
    const asked = [{ name: "In force", revision: await other.follow() }, ...other.chosen()];
    const runs = await Promise.all(asked.map(async (rules) => ({
      name: rules.name, progress: /** @type {Progress} */ (await post("balance", { ...rules, routine: routine.value, days: Number(days.value) }, until)),
    })));
    return [h("div", "columns", incomeCard(until, runs), waitCard(until, runs)), h("div", "columns", wallsCard(runs), bargainsCard(runs)), reachedCard(runs)];
  });
  const controls = form(load, h("div", "row", h("label", "", "Player", routine), h("label", "", "Days", days), other.choice), other.editor, h("div", "row", h("button", "primary", "Let the bot play")));
  controls.className = "card";
  fill(root, heading("Balance", "A bot plays the rules from the start. It saves up, buys what pays for itself soonest, and prestiges when that pays. Nothing is stored or published."), controls, results);
  load();
  await poll(signal, 1500, () => other.follow().then(() => false, () => false)); // a run reports what fails
}

/** The rules to put beside those in force. */
function comparison() {
  const text = h("textarea", { rows: 16, spellcheck: "false", wrap: "off" });
  const file = h("input", { type: "file", accept: ".yaml,.yml,.json" });
  file.onchange = async () => {
    text.value = (await file.files?.[0]?.text()) ?? text.value;
  };
  const editor = h("div", { class: "stack", hidden: true }, h("label", "", "Open a game file, or edit the rules in force", file), h("label", "", "Changed file", text));
  /** @type {HTMLSelectElement} */
  const picker = h("select", { onchange: () => (editor.hidden = picker.value !== "changed") });
  let [known, inForce, source] = ["", 0, ""];

  /** Takes in what has been published, and returns the revision in force. */
  async function follow() {
    /** @type {{stamp: string, revisions?: Revision[]}} */
    const { stamp, revisions } = await get("rules", { known });
    if (!revisions) return inForce;
    const current = revisions.find((r) => r.status === "in force") ?? revisions[0];
    const picked = picker.value;
    fill(picker, h("option", { value: "" }, "Nothing"), h("option", { value: "changed" }, "A changed file"),
      revisions.filter((r) => r !== current).reverse().map((r) => h("option", { value: r.revision }, `Revision ${r.revision}, ${r.status}`)));
    picker.value = picked;
    if (text.value === source) text.value = current.source;
    [known, inForce] = [stamp, current.revision];
    source = current.source.replaceAll("\r\n", "\n");
    return inForce;
  }

  /** @returns {{name: string, revision?: number, source?: string}[]} */
  function chosen() {
    if (picker.value === "changed") return [{ name: "Changed", source: text.value }];
    return picker.value ? [{ name: `Revision ${picker.value}`, revision: Number(picker.value) }] : [];
  }
  return { choice: h("label", "", "Compare with", picker), editor, chosen, follow };
}

/**
 * @param {AbortSignal} signal @param {string} label @param {Run[]} runs
 * @param {(visit: BotVisit) => number | null} height @param {(visit: BotVisit) => string} show @param {Partial<Parameters<typeof chart>[1]>} axes
 */
function overDays(signal, label, runs, height, show, axes) {
  return chart(signal, {
    label, height: 260, clock: "After", when: (days) => duration(days * day),
    data: [runs[0].progress.visits.map((visit) => visit.after / day), ...runs.map(({ progress }) => progress.visits.map(height))],
    series: runs.map(({ name, progress }, n) => series(n, name, { points: { show: true, size: 3 }, value: (_, __, ___, i) => (i === null ? "–" : show(progress.visits[i])) })),
    xScale: { time: false }, x: { incrs: [1, 2, 5, 10, 20], values: (_, ticks) => ticks.map((days) => `day ${count(days)}`) }, ...axes,
  }).element;
}

/** @param {AbortSignal} signal @param {Run[]} runs */
function incomeCard(signal, runs) {
  const visits = runs.flatMap(({ progress }) => progress.visits);
  /** @param {string} id */
  const weight = (id) => visits.reduce((sum, visit) => sum + Math.max(log10(own(visit.income, id) ?? "0"), 0), 0);
  const ids = [...new Set(visits.flatMap((visit) => Object.keys(visit.income)))].sort((a, b) => weight(b) - weight(a));
  if (!ids.length) return card("Income", "", empty("The bot earned nothing"));
  const place = h("div");
  const picker = h("select", "", ids.map((value) => h("option", { value }, `${title(value.split(".")[1])} in ${words(value.split(".")[0])}`)));
  picker.onchange = () => {
    const income = (/** @type {BotVisit} */ visit) => own(visit.income, picker.value) ?? "0";
    fill(place, overDays(signal, "Income", runs, (visit) => (income(visit) === "0" ? null : log10(income(visit))), (visit) => short(income(visit)), logAxis));
  };
  picker.dispatchEvent(new Event("change"));
  return card("Income", "What an hour earned, from one visit to the next, on a log scale.", place, h("label", "", "Currency", picker));
}

/** @param {AbortSignal} signal @param {Run[]} runs */
function waitCard(signal, runs) {
  const name = "Time to the next purchase";
  const hours = (/** @type {BotVisit} */ { saving }) => (saving ? saving.wait / 3_600_000 : null);
  const show = (/** @type {BotVisit} */ { saving }) => (saving ? `${duration(saving.wait)}, for ${words(saving.item)}` : "nothing to save for");
  return card(name, "As the bot leaves, how long its income needs to pay for what it wants next.",
    overDays(signal, name, runs, hours, show, { y: { size: 62, incrs: [1 / 60, 1 / 12, 0.25, 1, 2, 6, 12, 24, 48, 120, 240, 720, 2400, 24_000, 240_000], values: (_, ticks) => ticks.map((tick) => duration(tick * 3_600_000)) } }));
}

/** @param {Thing} thing */
function named({ content, kind, item, level }) {
  if (!item) return kind === "prestige" ? `A prestige in ${words(content)}` : title(content);
  return `${title(item)} (${kind}${level ? `, level ${level}` : ""})`;
}

/** @param {Run[]} runs @param {string[]} columns @param {string} none @param {(progress: Progress) => string[][]} rows */
const forEach = (runs, columns, none, rows) => runs.map(({ name, progress }) => [
  runs.length > 1 && h("h3", "", name), rows(progress).length ? table(columns, rows(progress)) : h("p", "soft", none),
]);

/** @param {Run[]} runs */
const wallsCard = (runs) => card("Walls", "Two days or more in which nothing is new.",
  forEach(runs, ["After", "For", "Until"], "There is none.", ({ walls }) =>
    walls.map(({ from, to, until }) => [duration(from), duration(to - from), until ? named(until) : "the end"])));

/** @param {Run[]} runs */
const bargainsCard = (runs) => card("Never worth buying", "These raise income, but always lose to something else, and take over a day to pay for themselves.",
  forEach(runs, ["Item", "Best payback"], "There is nothing.", (progress) => progress.not_worth.map((bargain) => [named(bargain), duration(bargain.payback)])));

/** @param {Run[]} runs */
function reachedCard(runs) {
  const key = (/** @type {Thing} */ { content, kind, item, level }) => [content, kind, item, level].join();
  const things = new Map([...runs.flatMap(({ progress }) => progress.reached), ...runs.flatMap(({ progress }) => progress.never)].map((thing) => [key(thing), thing]));
  /** @param {Progress} progress @param {string} wanted */
  const when = ({ reached, never }, wanted) => {
    const times = reached.filter((step) => key(step) === wanted).map((step) => duration(step.after));
    return times.join(", ") || (never.some((thing) => key(thing) === wanted) ? "never" : "–");
  };
  return card("What is reached, and when", "", table(["What", ...runs.map(({ name }) => name)],
    [...things].map(([wanted, thing]) => [named(thing), ...runs.map(({ progress }) => when(progress, wanted))])));
}
