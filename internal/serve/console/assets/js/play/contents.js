// The buttons that move a player between contents.
import { entries, h, join, own } from "../dom.js";
import { countdown, title } from "../format.js";
import { amounts } from "../parts.js";

/** @import {Session} from "./session.js" */

/** Why a content cannot be entered. @param {Closure} closed @param {number} now */
function reason({ code, opens, lacks }, now) {
  const needs = lacks && ["needs ", amounts(Object.fromEntries(entries(lacks).map(([id, value]) => [id.replace(/.*\./, ""), value])))];
  if (code === "not_open") return join([opens ? `opens in ${countdown(opens - now)}` : "is over", opens && needs], " · ");
  return needs || "only the backend can open it";
}

/** @param {Session} session @param {string} chosen @param {(instance: string) => void} enter */
export function contents({ game, state, outlook }, chosen, enter) {
  const ids = [...new Set([...Object.keys(game.contents), ...Object.keys(state.instances)])];
  /** @param {string} id */
  const note = (id) => {
    const [instance, closed] = [own(state.instances, id), own(outlook.closed, id)];
    if (instance) return instance.ends ? `ends in ${countdown(instance.ends - state.at)}` : "";
    return closed ? reason(closed, state.at) : "open now";
  };
  return ids.length > 1 && h("div", { class: "contents", role: "group", "aria-label": "Contents" }, ids.map((id) =>
    h("button", { class: id === chosen ? "primary" : "", "aria-pressed": String(id === chosen), onclick: () => enter(id) },
      h("span", "", join([title(id), note(id)], " · ")))));
}
