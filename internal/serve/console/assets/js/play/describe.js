// Puts what the game file says into words.
import { entries, join } from "../dom.js";
import { duration, percent, short, words } from "../format.js";
import { amounts } from "../parts.js";

/** @param {Effect} e */
function effect(e) {
  const targets = e.target?.map(words).join(", ");
  const changes = [
    e.payout !== "1" && `×${short(e.payout)} payout`,
    e.bonus !== "0" && `+${percent(Number(e.bonus))} payout`,
    e.speed !== "1" && `×${short(e.speed)} speed`,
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

/** Says what an upgrade, boost, timer, offer or goal does. @param {Item} item */
export function describe(item) {
  return join([
    ...(item.effects ?? []).map(effect),
    item.reward && ["gives ", amounts(item.reward), item.continuous && " each tick"],
    item.warp ? `runs the generators for ${duration(item.warp)} at once` : "",
    item.double && "pays the last absence again",
    item.duration ? `${item.repeat ? "every" : item.stacking || item.continuous ? "lasts" : "takes"} ${duration(item.duration)}` : "",
    item.cooldown ? `once in ${duration(item.cooldown)}` : "",
  ], " · ");
}
