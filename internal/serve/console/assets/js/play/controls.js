// An item's buttons. Each has its place for as long as the rules last, and is only dimmed while it is of no use.
import { entries, h, own } from "../dom.js";
import { atLeast, itemOf } from "../format.js";
import { amounts } from "../parts.js";

/** @import {Table} from "./board.js" */

/** @param {Table} t @param {string} id */
export const balance = (t, id) => own(t.instance.balances, id) ?? own(t.state.balances, id) ?? own(t.instance.generators, id)?.count ?? "0";

/** @param {Table} t @param {string} id */
export const maxOf = (t, id) => own(t.instance.max, id) ?? own(t.content.currencies, id)?.max;

/** @param {string} label @param {boolean} [wide] */
export const idle = (label, wide = false) => h("button", { class: wide ? "wide" : "", "aria-disabled": true }, label);

/**
 * One that looks out of reach still asks: the server decides.
 * @param {Table} t @param {string} verb @param {Move} move
 * @param {{price?: Amounts, wide?: boolean, ready?: boolean, quiet?: boolean, repeats?: boolean, onclick?: () => void}} [options]
 */
export function button(t, verb, move, { price, wide = false, ready = true, quiet = false, repeats = false, onclick } = {}) {
  const { action, item } = move;
  if (["start", "redeem", "award"].includes(action) && t.instance.at_limit?.includes(item)) {
    const offer = own(t.instance.offers, item);
    const givesCurrency = Object.keys(itemOf(t.content, item)?.reward ?? {}).some((id) => own(t.instance.balances, id));
    const why = givesCurrency && offer?.left !== 0 ? "No room" : "Done";
    return idle(move.count ? verb : why, wide);
  }
  const locked = ["buy", "start", "redeem"].includes(action) && price && own(t.instance.locked, item);
  const open = ready && !locked && entries(price).every(([id, cost]) => atLeast(balance(t, id), cost));
  const waits = t.isPending(move);
  return h("button", {
    class: `${quiet ? "" : "primary"} ${wide ? "wide" : ""}`, "aria-disabled": !open, "aria-busy": waits, "data-repeats": repeats,
    onclick: () => (repeats || !t.isPending(move)) && (open && onclick ? onclick() : t.act(move)),
  }, h("span", "", verb, wide && entries(price).length > 0 && [" · ", amounts(price)]));
}

/** What a boost, a timer or an offer costs now. @param {Table} t @param {string} id @param {Item} item */
export const priceOf = (t, id, item) => own(t.instance.prices, id) ?? item.cost ?? {};

/** @param {Table} t @param {string} id */
export const grantButton = (t, id) => h("button", { title: "It is not for sale. The backend can grant it.", onclick: () => t.grant(id) }, "Grant…");
