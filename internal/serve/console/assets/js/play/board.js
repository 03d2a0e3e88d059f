// Draws one instance as a game.
import { entries, h, join, own } from "../dom.js";
import { countdown, duration, itemOf, short, title, unit, words } from "../format.js";
import { amount, amounts, bar, card, stats, tag } from "../parts.js";
import { balance, button, grantButton, idle, maxOf, priceOf } from "./controls.js";
import { describe, describeReaders } from "./describe.js";
import { askIfItOverflows, askIfWasted, askToFinish, askToSell, askToStop } from "./warnings.js";

/**
 * @import {Child} from "../dom.js"
 * @typedef {object} Table An instance, and what can be done in it.
 * @property {string} id
 * @property {State} state
 * @property {Instance} instance
 * @property {Content} content
 * @property {Record<string, GeneratorState>} firsts each generator that is not owned, as one unit of it would be
 * @property {(move: Move) => Promise<Answer>} send
 * @property {(move: Move) => void} act sends, and shows a refusal
 * @property {(move: Move) => boolean} isPending
 * @property {(item: string) => void} grant
 * @property {(move: Move, verb: string) => void} startOver
 */

/** A bar that `animate` moves between replies. @param {number} start @param {number} length @param {"once" | "loop" | "drain"} mode */
const moving = (start, length, mode) => h("progress", { "aria-hidden": true, "data-start": start, "data-length": length, "data-mode": mode });

/** @param {HTMLElement} root @param {number} now */
export function animate(root, now) {
  for (const progress of root.querySelectorAll("progress")) {
    const { start, length, mode } = progress.dataset;
    if (!mode) continue;
    const done = Math.max((now - Number(start)) / Number(length), 0) || 0;
    // A cycle too quick to follow shows as full.
    if (mode === "loop") progress.value = Number(length) < 250 ? 1 : done % 1;
    else progress.value = mode === "drain" ? Math.max(1 - done, 0) : Math.min(done, 1);
  }
}

/** @param {Table} t @param {string} id @param {{tags?: Child, text: Child, buttons?: Child, progress?: Child, kind?: string}} parts */
function row(t, id, { tags, text, buttons, progress, kind = "" }) {
  const missing = own(t.instance.locked, id);
  const needs = missing && (entries(missing).length ? ["still needs ", amounts(missing)] : ["unlocks when ", h("code", "", itemOf(t.content, id)?.when?.slice(1))]);
  return h("li", { class: `item ${kind} ${missing ? "locked" : ""}`, role: "group", "aria-label": title(id) },
    h("div", "", h("h3", "", title(id), " ", tags, missing && [" ", tag("locked")]), h("p", "soft", join([text, needs], " · "))),
    h("div", "controls", buttons), progress);
}

/** @param {GeneratorState} g @param {Item} item */
function status(g, item) {
  if (item.mode === "repeat") return g.running && tag("working", "good");
  if (item.mode !== "flow") return g.automated && tag("automatic", "good");
  if (g.share === undefined) return tag("stopped");
  return g.share !== "1" && tag(`short: at ${Math.floor(100 * Number(g.share))}%`, "bad");
}

/** @param {GeneratorState} g @param {Item} item @param {boolean} owned */
function turnover(g, item, owned) {
  const uses = item.uses && amounts(g.uses ?? item.uses);
  if (uses && !entries(item.pays).length) return [owned ? "uses " : "one would use ", uses];
  return [!owned && "one would pay ", amounts(g.payout, "nothing"), uses && [" for ", uses]];
}

/** The buttons that make a generator work. @param {Table} t @param {string} id @param {Item} item @param {GeneratorState} g */
function handles(t, id, item, g) {
  const [start, collect] = [{ action: "start", item: id }, { action: "collect", item: id }];
  const owned = g.count !== "0";
  if (item.mode === "start") return owned && !g.automated ? button(t, "Run", start, { ready: !g.running }) : idle("Run");
  if (item.mode === "collect") {
    return g.held ? button(t, "Collect", collect, { onclick: () => askIfItOverflows(t, collect, "Collect", g.held) }) : idle("Collect");
  }
  return (item.mode === "repeat" || item.stoppable) && [
    owned && !g.running ? button(t, "Start", start, { price: item.mode === "repeat" ? (g.uses ?? {}) : undefined }) : idle("Start"),
    g.running ? button(t, "Stop", { action: "stop", item: id }, { quiet: true }) : idle("Stop"),
  ];
}

/** @param {Table} t @param {string} id @param {Item} item */
function generator(t, id, item) {
  const g = own(t.instance.generators, id);
  if (!g) return null;
  const [owned, speed] = [g.count !== "0", Number(g.speed)];
  const { price, refund } = g;
  const shown = owned ? g : own(t.firsts, id);
  return row(t, id, {
    tags: owned && [tag(["×", amount(g.count)]), " ", status(g, item)],
    text: shown && [turnover(shown, item, owned),
      ` every ${duration(shown.cycle / Number(shown.speed))}`, g.held && [" · holds ", amounts(g.held)],
      item.drops?.map((drop) => [" · drops ", amounts(drop.reward), ` once in ${short(String(drop.one_in))} cycles`])],
    buttons: [
      handles(t, id, item, g),
      item.refund && (refund ? button(t, "Sell", { action: "sell", item: id }, { quiet: true, onclick: () => askToSell(t, id, item, refund) }) : idle("Sell")),
      item.cost && (price ? [
        button(t, "Buy", { action: "buy", item: id }, { price, wide: true, repeats: true }),
        button(t, "Max", { action: "buy", item: id, count: "max" }, { price, quiet: true }),
      ] : [idle("Sold out", true), idle("Max")]),
    ],
    progress: owned && (g.running && item.mode !== "flow"
      ? moving(t.state.at - Number(g.progress) / speed, g.cycle / speed, g.automated || item.mode !== "start" ? "loop" : "once")
      : bar(Number(g.share ?? 0))),
  });
}

/** @param {Table} t @param {string} id @param {Item} item */
function upgrade(t, id, item) {
  const { level, price } = own(t.instance.upgrades, id) ?? { level: 0 };
  return row(t, id, {
    tags: level > 0 && tag(item.max_level === 1 ? "owned" : `level ${level}`, "good"),
    text: item.effects?.length ? describe(item) : describeReaders(t.content, id),
    buttons: item.cost
      ? (price ? button(t, "Buy", { action: "buy", item: id }, { price, wide: true }) : idle("Bought", true))
      : (level < (item.max_level ?? 1) ? grantButton(t, id) : idle("Grant…")),
  });
}

/** @param {Table} t @param {string} id @param {Item} item */
function boost(t, id, item) {
  const ends = own(t.instance.boosts, id)?.ends ?? [];
  const left = (ends[0] ?? 0) - t.state.at;
  const length = Math.max(item.duration ?? 0, left);
  return row(t, id, {
    kind: "boosts",
    tags: ends.length > 0 && tag([ends.length > 1 && `×${ends.length} · `, `${countdown(left)} left`], "boost"),
    text: describe(item),
    buttons: item.cost ? button(t, "Buy", { action: "buy", item: id }, { price: priceOf(t, id, item), wide: true }) : grantButton(t, id),
    progress: ends.length > 0 && moving(ends[0] - length, length, "drain"),
  });
}

/** @param {Table} t @param {string} id @param {Item} item */
function timer(t, id, item) {
  const running = own(t.instance.timers, id);
  const length = item.duration ?? 0;
  return row(t, id, {
    tags: running && tag(`${countdown(running.ends - t.state.at)} left`, "good"),
    text: describe(item, own(t.instance.rewards, id)),
    buttons: [
      item.cost && (running ? idle("Running", true) : button(t, "Start", { action: "start", item: id }, { price: priceOf(t, id, item), wide: true })),
      item.finish && (running?.finish
        ? button(t, "Finish", { action: "finish", item: id }, { price: running.finish, wide: true, quiet: true, onclick: () => askToFinish(t, id, running) })
        : idle("Finish", true)),
      item.cost && (running ? button(t, "Stop", { action: "stop", item: id }, { quiet: true, onclick: () => askToStop(t, id, item) }) : idle("Stop")),
    ],
    progress: running && moving(running.ends - length, length, "once"),
  });
}

/** @param {Table} t @param {string} id @param {Item} item */
function offer(t, id, item) {
  const { ready, left, charges, streak, closed } = own(t.instance.offers, id) ?? {};
  const period = item.limit ? item.limit.per && ` this ${item.limit.per}` : " today";
  const options = { price: priceOf(t, id, item), ready: !ready && !closed };
  const move = { action: item.backend ? "award" : "redeem", item: id };
  const verb = item.backend ? "Award" : "Redeem";
  const label = item.backend ? "Award as backend" : `Redeem${item.reset ? "…" : ""}`;
  const isTap = !item.reset && !item.backend && entries(options.price).length === 0;
  return row(t, id, {
    tags: join([
      ready ? tag(`ready in ${countdown(ready - t.state.at)}`) : closed ? tag("over") : left !== undefined && tag(`${left} left${period ?? ""}`),
      charges !== undefined && tag(`holds ${charges}`),
      streak !== undefined && streak > 1 && tag(`streak of ${streak}`, "good"),
    ], " "),
    text: [describe(item, own(t.instance.rewards, id)), item.double && t.instance.last_absence && [": ", amounts(t.instance.last_absence)]],
    buttons: [
      button(t, label, move, {
        ...options, wide: true, repeats: isTap && (charges !== undefined || !item.cooldown),
        onclick: () => (item.reset && !item.backend ? t.startOver(move, verb) : askIfWasted(t, move, verb, item)),
      }),
      charges !== undefined && !item.reset && !item.backend && button(t, "Max", { ...move, count: "max" }, { ...options, quiet: true }),
    ],
  });
}

/** @param {Table} t @param {string} id @param {Item} item */
function goal(t, id, item) {
  const [reached, active] = [t.instance.goals?.includes(id), own(t.instance.active_goals, id)];
  const resets = own(t.instance.goal_resets, id);
  /** @param {string} verb @param {Amounts} [needs] */
  const need = (verb, needs) => needs && [`${verb} `, amounts(needs)];
  return row(t, id, {
    kind: reached || active ? "" : "locked",
    tags: join([reached && tag("reached", "good"), resets !== undefined && tag(`starts over in ${countdown(Math.max(resets - t.state.at, 0))}`)], " "),
    text: join([
      !reached && !active && need("begins with", item.requires), need("earn", item.earned), need("own", item.count),
      need("earn", item.since?.earned), need("spend", item.since?.spent), need("buy or use", item.since?.done), item.when?.slice(1), describe(item),
    ], " · "),
    progress: active && bar(Number(active.progress)),
  });
}

/** Shows a table's odds, as a store requires of a game. @param {Table} t @param {string} id @param {Item} item */
function odds(t, id, item) {
  const within = own(t.instance.tables, id)?.within;
  return row(t, id, {
    text: item.entries?.map((entry, i) => [
      i > 0 && h("br", ""),
      join([h("strong", "", `${Number((100 * Number(entry.odds)).toPrecision(4))}%`), entry.name, describe(entry), within?.[i] ? `sure within ${within[i]}` : ""], " · "),
    ]),
  });
}

/** @param {Table} t */
export function wallet(t) {
  return stats([...Object.keys(t.content.currencies ?? {}), ...Object.keys(t.state.balances)].map((id) => {
    const max = maxOf(t, id);
    // With no max of its own, a currency has the ceiling of 1e3000.
    const limit = max && max.length <= 3000 && `of ${short(max)}`;
    const net = own(t.instance.net, id);
    const change = net && `${net.startsWith("-") ? "−" : "+"}${short(net.replace("-", ""))} a second`;
    return [title(id), amount(balance(t, id), id), (limit || change) && join([limit, change], " · ")];
  }));
}

/** @param {Table} t */
export function board(t) {
  /** @param {Kind} kind @param {typeof generator} draw */
  const section = (kind, draw) => entries(t.content[kind]).length > 0
    && card(title(kind), "", h("ul", "", entries(t.content[kind]).map(([id, item]) => draw(t, id, item))));
  const { prestige } = t.content;
  const startOver = { action: "prestige", item: "" };
  return h("div", "board",
    h("div", "stack", section("generators", generator), section("timers", timer), section("goals", goal),
      prestige && card("Prestige", "", h("div", "item",
        h("p", "soft", "Start over, and gain ", amount(t.instance.prestige_gain), ` ${unit(prestige.currency, t.instance.prestige_gain)} for the ${words(prestige.from)} that you have earned.`),
        h("div", "controls", button(t, "Prestige…", startOver, { ready: t.instance.prestige_gain !== "0", wide: true, onclick: () => t.startOver(startOver, "Prestige") }))))),
    h("div", "stack", section("boosts", boost), section("offers", offer), section("tables", odds), section("upgrades", upgrade)));
}
