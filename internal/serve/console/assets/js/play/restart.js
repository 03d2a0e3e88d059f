// A prestige, or an offer that resets: what it gives, what goes and what stays.
import { playerPath, post } from "../api.js";
import { confirm, openDialog } from "../dialog.js";
import { entries, h, join, own } from "../dom.js";
import { itemOf, minus, title } from "../format.js";
import { amounts } from "../parts.js";
import { describeEffect, describeReaders } from "./describe.js";

/** @import {Child} from "../dom.js" */
/** @import {Table} from "./board.js" */

/** All that a player has in an instance. @param {State} state @param {string} instance @returns {Amounts} */
function holdings(state, instance) {
  const { balances, generators, upgrades, boosts, timers, goals = [] } = state.instances[instance];
  return Object.fromEntries([
    ...entries(balances), ...entries(state.balances),
    ...entries(generators).map(([id, g]) => [id, g.count]), ...entries(upgrades).map(([id, u]) => [id, String(u.level)]),
    ...[...Object.keys({ ...boosts, ...timers }), ...goals].map((id) => [id, "1"]),
  ].filter(([, value]) => value !== "0"));
}

/** @param {string} name @param {Amounts} some @param {string} none */
function list(name, some, none) {
  const [all, most] = [entries(some), 12];
  return h("p", "", h("strong", "", `${name}: `), amounts(Object.fromEntries(all.slice(0, most)), none), all.length > most && ` and ${all.length - most} more`, ".");
}

/** What having an item does, and what it buys. @param {Content} content @param {string} id @returns {Child} */
function uses(content, id) {
  const facts = join([...(itemOf(content, id)?.effects ?? []).map((e) => ["each gives ", describeEffect(e)]), describeReaders(content, id)], " · ");
  return facts.length > 0 && h("p", "soft", `${title(id)}: `, facts, ".");
}

/** @param {Table} t @param {Answer} reply @param {boolean} isDone */
function summary(t, { events, state }, isDone) {
  const [before, after] = [holdings(t.state, t.id), holdings(state, t.id)];
  const event = events.findLast((e) => e.type === "prestiged" || e.type === "redeemed");
  /** A currency that is reset is given its start again, which is no gain. */
  const restarts = (/** @type {string} */ id) => own(event?.lost, id) || own(event?.gained, id) === itemOf(t.content, id)?.start;
  const prize = t.content.prestige && event?.type === "prestiged" ? { [t.content.prestige.currency]: event.count ?? "0" } : null;
  const gains = prize ?? Object.fromEntries(entries({ ...event?.gained, ...event?.items }).filter(([id]) => !restarts(id)));
  const goes = entries(before).map(([id, value]) => [id, minus(value, own(after, id) ?? "0")]).filter(([, lost]) => lost !== "0");
  const stays = entries(before).filter(([id]) => own(after, id) && !own(event?.lost, id)).map(([id, value]) => [id, minus(value, minus(value, after[id]))]);
  return [
    list(isDone ? "You gained" : "You gain", gains, "nothing"), Object.keys(gains).map((id) => uses(t.content, id)),
    list(isDone ? "Gone" : "What goes", Object.fromEntries(goes), "nothing"),
    list(isDone ? "Kept" : "What stays", Object.fromEntries(stays), "nothing else"),
  ];
}

/** @param {Table} t @param {Move} move @param {string} verb */
export async function askToStartOver(t, move, verb) {
  const { action, item } = move;
  /** @type {Reply} */
  const preview = await post(playerPath(t.state.player, "preview"), { action, item: item || undefined, instance: t.id });
  if (document.querySelector("dialog")) return;
  confirm({
    name: item ? `${title(item)}?` : "Start over?", verb, body: summary(t, preview, false),
    async act() {
      const reply = await t.send(move);
      /** @type {HTMLDialogElement} */
      const done = openDialog("A new beginning", summary(t, reply, true),
        h("div", "row end", h("button", { class: "primary", autofocus: true, onclick: () => done.close() }, "Keep playing")));
    },
  });
}
