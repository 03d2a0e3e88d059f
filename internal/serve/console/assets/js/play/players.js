// Who this browser plays as.
import { randomID } from "../api.js";
import { openDialog } from "../dialog.js";
import { h } from "../dom.js";
import { form, playerInput } from "../parts.js";

const kept = 8;

/** @param {string} player */
export const playLink = (player) => `#/play/${encodeURIComponent(player)}`;

export const newPlayer = () => `guest-${randomID(3)}`;

/** Those that it has played as, the latest first. @param {string} game @param {string} [latest] @returns {string[]} */
export function playedAs(game, latest) {
  const key = `idlewell.${game}.player`;
  try {
    const players = [...new Set([latest, ...(localStorage.getItem(key) ?? "").split(" ")])].filter((id) => id !== undefined && id !== "");
    localStorage.setItem(key, players.slice(0, kept).join(" "));
    return /** @type {string[]} */ (players);
  } catch {
    return []; // storage is turned off
  }
}

/** @param {string} game @param {string} player */
export function askForPlayer(game, player) {
  const input = playerInput("");
  const others = playedAs(game).filter((id) => id !== player);
  /** @type {HTMLDialogElement} */
  const dialog = openDialog("Play as someone else",
    h("p", "soft", `The game of ${player} is kept, and you can come back to it here.`),
    form(() => location.assign(playLink(input.value.trim())), h("label", "", "Player id, known or new", input), h("button", "", "Play")),
    others.length > 0 && h("div", "row", others.map((id) => h("a", { class: "button", href: playLink(id) }, id))),
    h("div", "row end", h("button", { onclick: () => dialog.close() }, "Cancel"), h("a", { class: "button primary", href: playLink(newPlayer()) }, "Start again")));
}
