// Questions before an action that destroys value.
import { confirm } from "../dialog.js";
import { entries, h, own } from "../dom.js";
import { atLeast, countdown, minus, title, words } from "../format.js";
import { amounts } from "../parts.js";
import { balance, maxOf } from "./controls.js";

/** @import {Child} from "../dom.js" */
/** @import {Table} from "./board.js" */

/** @param {Table} t @param {Move} move @param {string} verb @param {Child[]} warning */
function ask(t, move, verb, ...warning) {
  confirm({ name: `${title(move.item)}: are you sure?`, verb, danger: true, body: h("p", "", warning), act: () => t.send(move) });
}

/** @param {Table} t @param {string} item @param {Item} timer */
export function askToStop(t, item, timer) {
  const move = { action: "stop", item };
  if (entries(timer.cost).length === 0 && !timer.cost_formulas && timer.repeat) return t.act(move);
  ask(t, move, "Stop it", "You lose its progress, and get back nothing that it cost.");
}

/** @param {Table} t @param {string} item @param {{ends: number, finish?: Amounts}} running */
export function askToFinish(t, item, { ends, finish }) {
  ask(t, { action: "finish", item }, "Finish it", "This costs ", amounts(finish, "nothing"), `. It would end by itself in ${countdown(ends - t.state.at)}.`);
}

/** @param {Table} t @param {string} item @param {Item} generator @param {Amounts} refund */
export function askToSell(t, item, generator, refund) {
  const move = { action: "sell", item };
  if (generator.refund === "1") return t.act(move);
  ask(t, move, "Sell one", "You get ", amounts(refund, "nothing"), ", which is less than it cost.");
}

/** Acts at once if all that it gives fits. @param {Table} t @param {Move} move @param {string} verb @param {Amounts} [gives] */
export function askIfItOverflows(t, move, verb, gives) {
  const lost = Object.fromEntries(entries(gives).flatMap(([id, given]) => {
    const max = maxOf(t, id);
    const over = max ? minus(given, minus(max, balance(t, id))) : "0";
    return over === "0" ? [] : [[id, over]];
  }));
  if (entries(lost).length === 0) return t.act(move);
  ask(t, move, `${verb} anyway`, "There is no room for ", amounts(lost), ", which would be lost. Spend some first.");
}

/** An offer that is free and unlimited wastes nothing. @param {Table} t @param {Move} move @param {string} verb @param {Item} offer */
export function askIfWasted(t, move, verb, offer) {
  const isScarce = entries(offer.cost).length > 0 || offer.cost_formulas || offer.limit || offer.daily_limit || (offer.cooldown && !offer.charges);
  if (!isScarce) return t.act(move);
  const produced = entries(t.instance.generators).flatMap(([, g]) => (g.running ? Object.keys(g.payout ?? {}) : []));
  const full = offer.warp && produced.find((id) => {
    const max = maxOf(t, id);
    return max && atLeast(balance(t, id), max);
  });
  if (full) return ask(t, move, `${verb} anyway`, `There is no room for more ${words(full)}, so what this makes of it would be lost.`);
  askIfItOverflows(t, move, verb, offer.double ? t.instance.last_absence : (own(t.instance.rewards, move.item) ?? offer.reward));
}
