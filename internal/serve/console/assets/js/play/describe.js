// Puts what the game file says into words.
import { entries, join, own } from "../dom.js";
import { duration, kinds, percent, short, words } from "../format.js";
import { amounts } from "../parts.js";

/** @param {Effect} e */
export function describeEffect(e) {
  const targets = e.target?.map(words).join(", ");
  const changes = [
    e.payout !== "1" && `×${short(e.payout)} payout`,
    e.bonus !== "0" && `+${percent(Number(e.bonus))} payout`,
    e.speed !== "1" && `×${short(e.speed)} speed`,
    e.payout_formula && `×(${e.payout_formula.slice(1)}) payout`,
    e.bonus_formula && `+(${e.bonus_formula.slice(1)}) of the payout`,
    e.speed_formula && `×(${e.speed_formula.slice(1)}) speed`,
    e.cost && `×${short(e.cost)} cost`,
  ].filter(Boolean).join(", ");
  return join([
    e.automate && `automates ${targets ?? "everything"}`,
    changes && (targets ? `${changes} for ${targets}` : changes),
    ...entries(e.max).map(([id, more]) => `room for ${short(more)} more ${words(id)}`),
    e.offline_cap ? `+${duration(e.offline_cap)} offline cap` : "",
    e.offline_rate && `+${percent(Number(e.offline_rate))} offline rate`,
  ], ", ");
}

/** @param {Item} item @param {Amounts} [now] */
function reward(item, now) {
  if (now) return amounts(now, "nothing yet");
  const formulas = entries(item.reward_formulas).map(([id, formula]) => `(${formula.slice(1)}) ${words(id)}`);
  return (item.reward || formulas.length > 0) && join([item.reward && amounts(item.reward), ...formulas], ", ");
}

/** @param {string[]} ids */
const some = (ids) => ids.slice(0, 3).map(words).join(", ") + (ids.length > 3 ? ` and ${ids.length - 3} more` : "");

/** Says what an item does through the rest of the content. @param {Content} content @param {string} id */
export function describeReaders(content, id) {
  const named = new RegExp(`(?<![\\w-])${id}(?![\\w-])`);
  const effects = (content.effects ?? []).filter((e) => named.test([e.payout_formula, e.bonus_formula, e.speed_formula].join()));
  /** @param {string} verb @param {(item: Item) => unknown} test */
  const others = (verb, test) => {
    const ids = kinds.flatMap((kind) => entries(content[kind])).filter(([, item]) => test(item)).map(([other]) => other);
    return ids.length > 0 && `${verb} ${some(ids)}`;
  };
  return join([
    ...effects.map(describeEffect),
    others("buys", (item) => own({ ...item.cost, ...item.cost_formulas }, id)),
    others("helps to unlock", (item) => own(item.requires, id) || named.test(item.when ?? "")),
  ], " · ");
}

/**
 * Says what an upgrade, boost, timer, offer, goal or a table's entry does.
 * @param {Item} item @param {Amounts} [rewardNow] what its reward's formulas come to
 */
export function describe(item, rewardNow) {
  const gives = reward(item, rewardNow);
  return join([
    ...(item.effects ?? []).map(describeEffect),
    item.do && join(["tries to", item.do.action, item.do.count, item.do.item && words(item.do.item)], " "),
    item.reset && `resets ${some(item.reset)}`,
    gives && ["gives ", gives, item.continuous && " each tick"],
    item.warp ? `runs the generators for ${duration(item.warp)} at once` : "",
    item.double && "pays the last absence again",
    item.duration ? `${item.repeat ? "every" : item.stacking || item.continuous ? "lasts" : "takes"} ${duration(item.duration)}` : "",
    item.cooldown ? `${item.charges ? "a charge" : "once"} in ${duration(item.cooldown)}` : "",
  ], " · ");
}
