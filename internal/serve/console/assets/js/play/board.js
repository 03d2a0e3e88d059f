// Draws one instance as a game. A button that looks out of reach still asks: the server decides.
import { entries, h, join, own } from "../dom.js";
import { atLeast, countdown, duration, kinds, short, title, words } from "../format.js";
import { amount, amounts, bar, card, stats, tag } from "../parts.js";
import { describe } from "./describe.js";

/**
 * @import {Child} from "../dom.js"
 * @typedef {{state: State, instance: Instance, content: Content, prestige: () => void, reset: (offer: string) => void, grant: (item: string) => void,
 *   act: (request: {action: string, item: string, count?: string}) => void}} Table
 */

/** @param {Table} t @param {string} id */
const balance = (t, id) => own(t.instance.balances, id) ?? own(t.state.balances, id) ?? own(t.instance.generators, id)?.count ?? "0";

/** @param {Table} t @param {string} verb @param {string} action @param {string} item @param {{price?: Amounts, ready?: boolean, count?: string, onclick?: () => void}} [options] */
function button(t, verb, action, item, { price: listed, ready = true, count, onclick = () => t.act({ action, item, count }) } = {}) {
  if (["start", "redeem", "award"].includes(action) && t.instance.at_limit?.includes(item)) {
    return h("button", { "aria-disabled": true, title: "It would give nothing now." }, "Done");
  }
  const price = (action !== "finish" && listed && own(t.instance.prices, item)) || listed;
  const locked = ["buy", "start", "redeem"].includes(action) && price && own(t.instance.locked, item);
  const open = ready && !locked && entries(price).every(([id, cost]) => atLeast(balance(t, id), cost));
  const shown = !count && entries(price).length > 0;
  return h("button", { class: count ? "" : "primary", "aria-disabled": !open, onclick },
    h("span", "", verb, shown && [" · ", amounts(price)]));
}

/** @param {Table} t @param {string} id */
const grantButton = (t, id) => h("button", { title: "It is not for sale. The backend can grant it.", onclick: () => t.grant(id) }, "Grant…");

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

/** @param {Content} content @param {string} id */
const itemOf = (content, id) => kinds.map((kind) => own(content[kind], id)).find(Boolean);

/** @param {Table} t @param {string} id @param {{tags?: Child, text: Child, buttons?: Child, progress?: Child, kind?: string}} parts */
function row(t, id, { tags, text, buttons, progress, kind = "" }) {
  const missing = own(t.instance.locked, id);
  const needs = missing && amounts(missing, itemOf(t.content, id)?.when?.slice(1));
  return h("li", { class: `item ${kind} ${missing ? "locked" : ""}`, role: "group", "aria-label": title(id) },
    h("div", "", h("h3", "", title(id), " ", tags, missing && [" ", tag("locked")]), h("p", "soft", join([text, needs && ["still needs ", needs]], " · "))),
    h("div", "row end", buttons), progress);
}

/** @param {GeneratorState} g @param {Item} item */
function status(g, item) {
  if (item.mode === "repeat") return g.running && tag("working", "good");
  if (item.mode !== "flow") return g.automated && tag("automatic", "good");
  if (g.share === undefined) return tag("stopped");
  return g.share !== "1" && tag(`short: at ${Math.floor(100 * Number(g.share))}%`, "bad");
}

/** @param {Table} t @param {string} id @param {Item} item */
function generator(t, id, item) {
  const g = own(t.instance.generators, id);
  if (!g) return null;
  const [owned, speed] = [g.count !== "0", Number(g.speed)];
  return row(t, id, {
    tags: owned && [tag(["×", amount(g.count)]), " ", status(g, item)],
    text: [owned ? amounts(g.payout, "nothing") : ["each pays ", amounts(item.pays, "nothing")], item.uses && [" for ", amounts(g.uses ?? item.uses)],
      ` every ${duration(g.cycle / speed)}`, g.held && [" · holds ", amounts(g.held)],
      item.drops?.map((drop) => [" · drops ", amounts(drop.reward), ` once in ${short(String(drop.one_in))} cycles`])],
    buttons: [
      owned && !g.automated && item.mode === "start" && button(t, "Run", "start", id, { ready: !g.running }),
      owned && (item.mode === "repeat" || item.stoppable) && (g.running
        ? h("button", { onclick: () => t.act({ action: "stop", item: id }) }, "Stop")
        : button(t, "Start", "start", id, { price: item.mode === "repeat" ? (g.uses ?? {}) : undefined })),
      owned && item.mode === "collect" && (!g.automated || g.held) && button(t, "Collect", "collect", id, { ready: Boolean(g.held) }),
      g.refund && h("button", { onclick: () => t.act({ action: "sell", item: id }) }, h("span", "", "Sell · ", amounts(g.refund, "nothing"))),
      g.price && [button(t, "Buy", "buy", id, { price: g.price }), button(t, "Max", "buy", id, { price: g.price, count: "max" })],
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
    text: describe(item),
    buttons: price ? button(t, "Buy", "buy", id, { price }) : level === 0 && grantButton(t, id),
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
    buttons: item.cost ? button(t, "Buy", "buy", id, { price: item.cost }) : grantButton(t, id),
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
    buttons: running
      ? [running.finish && button(t, "Finish", "finish", id, { price: running.finish }),
        item.cost && h("button", { title: "There is no refund.", onclick: () => t.act({ action: "stop", item: id }) }, "Stop")]
      : item.cost && button(t, "Start", "start", id, { price: item.cost }),
    progress: running && moving(running.ends - length, length, "once"),
  });
}

/** @param {Table} t @param {string} id @param {Item} item */
function offer(t, id, item) {
  const { ready, left, charges, streak, closed } = own(t.instance.offers, id) ?? {};
  const period = item.limit ? item.limit.per && ` this ${item.limit.per}` : " today";
  const options = { price: item.cost ?? {}, ready: !ready && !closed };
  return row(t, id, {
    tags: join([
      ready ? tag(`ready in ${countdown(ready - t.state.at)}`) : closed ? tag("over") : left !== undefined && tag(`${left} left${period ?? ""}`),
      charges !== undefined && tag(`holds ${charges}`),
      streak !== undefined && streak > 1 && tag(`streak of ${streak}`, "good"),
    ], " "),
    text: [describe(item, own(t.instance.rewards, id)), item.double && t.instance.last_absence && [": ", amounts(t.instance.last_absence)]],
    buttons: item.backend ? button(t, "Award as backend", "award", id, options) : [
      button(t, item.reset ? "Redeem…" : "Redeem", "redeem", id, { ...options, onclick: item.reset && (() => t.reset(id)) }),
      charges !== undefined && !item.reset && button(t, "Max", "redeem", id, { ...options, count: "max" }),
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
      need("earn", item.since?.earned), need("spend", item.since?.spent), need("do", item.since?.done), item.when?.slice(1), describe(item),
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
    const max = own(t.instance.max, id) ?? own(t.content.currencies, id)?.max;
    // With no max of its own, a currency has the ceiling of 1e3000.
    const limit = max && max.length <= 3000 && `of ${short(max)}`;
    const net = own(t.instance.net, id);
    const change = net && `${net.startsWith("-") ? "−" : "+"}${short(net.replace("-", ""))} a second`;
    return [title(id), amount(balance(t, id), id), (limit || change) && join([limit, change], " · ")];
  }));
}

/** @param {Table} t */
export function board(t) {
  /** @param {typeof kinds[number]} kind @param {typeof generator} draw */
  const section = (kind, draw) => entries(t.content[kind]).length > 0
    && card(title(kind), "", h("ul", "", entries(t.content[kind]).map(([id, item]) => draw(t, id, item))));
  const { prestige } = t.content;
  return h("div", "board",
    h("div", "stack", section("generators", generator), section("timers", timer), section("goals", goal),
      prestige && card("Prestige", "", h("div", "item",
        h("p", "soft", "Start over, and gain ", amount(t.instance.prestige_gain), ` ${words(prestige.currency)} for the ${words(prestige.from)} that you have earned.`),
        h("button", { "aria-disabled": t.instance.prestige_gain === "0", onclick: t.prestige }, "Prestige…")))),
    h("div", "stack", section("boosts", boost), section("offers", offer), section("tables", odds), section("upgrades", upgrade)));
}
