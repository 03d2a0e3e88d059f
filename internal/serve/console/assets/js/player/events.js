// A player's event log, a page at a time.
import { get, playerPath } from "../api.js";
import { entries, h } from "../dom.js";
import { duration, title, words } from "../format.js";
import { amount, amounts, card, empty, exactTime, loader, table } from "../parts.js";

const ledger = /** @type {const} */ (["spent", "gained", "earned", "lost", "items", "taken", "shortfall"]);

/** @param {GameEvent} e @param {string} [receipt] */
export function details(e, receipt) {
  const facts = [
    ["count", e.count && amount(e.count)],
    ["by", e.duration && duration(e.duration)],
    ["by the timer", e.by && words(e.by)],
    ["warp", e.warp && duration(e.warp)],
    ["doubled", e.doubled && "the last absence"],
    ["to revision", e.revision],
    ["back after", e.report?.away_since !== undefined && duration(e.report.to - e.report.away_since)],
    ...entries(e.drawn).map(([id, drawn]) => [`draws from ${words(id)}`, drawn.length]),
    ...ledger.map((key) => [key, amounts(e[key])]),
    ...entries(e.produced).map(([instance, map]) => [instance === e.instance ? "produced" : `${instance} produced`, amounts(map)]),
    ...entries(e.consumed).map(([instance, map]) => [instance === e.instance ? "used" : `${instance} used`, amounts(map)]),
    ["variant", e.variant],
    ["score", e.type === "scored" && e.standing && amount(e.standing.score)],
    ["group", e.standing?.group],
    ["prize for", e.prize && `rank ${e.prize.rank} on ${words(e.prize.board)}`],
    ...entries(e.data ?? e.call?.data).map(([key, value]) => [`data ${key}`, JSON.stringify(value)]),
    ["result", JSON.stringify(e.call?.result)],
    ["callback failed", e.callback?.failed],
    ["reason", e.reason],
    ["receipt", receipt],
    ["transaction", e.transaction],
    ["purchase", e.purchase && [e.purchase.store, e.purchase.product, e.purchase.order, e.purchase.price, e.purchase.currency].filter(Boolean).join(" ")],
  ];
  return h("div", "details", facts.map(([name, value]) => Boolean(value) && h("span", "", h("span", "soft", name), " ", value)));
}

/** @param {string} player */
export function eventsCard(player) {
  /** Where each page so far began. @type {string[]} */
  let cursors = [];
  let oldest = "";
  const body = h("div", "stack");
  const type = h("select", { onchange: () => turn([]) }, h("option", { value: "" }, "All types"));
  const newer = h("button", { "aria-disabled": true, onclick: () => cursors.length && turn(cursors.slice(0, -1)) }, "Newer");
  const older = h("button", { "aria-disabled": true, onclick: () => oldest && turn([...cursors, oldest]) }, "Older");

  const load = loader(body, async () => {
    const asked = cursors;
    /** @type {{events: GameEvent[], receipts: Receipts, more: boolean, types: string[] | null}} */
    const page = await get(playerPath(player, "events"), { type: type.value, before: cursors.at(-1) ?? "" });
    if (asked !== cursors) return null;
    if (type.length === 1) type.append(...(page.types ?? []).map((value) => h("option", { value }, title(value))));
    oldest = page.more ? String(page.events.at(-1)?.version) : "";
    newer.ariaDisabled = String(!cursors.length);
    older.ariaDisabled = String(!page.more);
    if (!page.events.length) return empty("There are no such events");
    return table(["#", "Time", "Event", "Instance", "Details"], page.events.map((e) => [
      e.version, exactTime(e.at), [h("strong", "", title(e.type)), " ", e.item ? words(e.item) : e.name], e.instance, details(e, page.receipts[e.version]),
    ]), "records");
  });

  /** @param {string[]} next */
  function turn(next) {
    [cursors, oldest] = [next, ""];
    load();
  }

  load();
  return card("Event log", "Newest first. Every balance is the sum of these events.",
    h("div", "row spread", h("label", "", "Type", type), h("div", "row", newer, older)), body);
}
