// One leaderboard, a round and a group at a time.
import { hasCode, playerPath, post } from "../api.js";
import { h, join } from "../dom.js";
import { count, title, words } from "../format.js";
import { amount, amounts, card, empty, form, loader, playerLink, table, tag, time } from "../parts.js";

/** @param {BoardRules} rules */
function describe({ earned, has, every, groups_of, prizes = [] }) {
  const won = prizes.map(({ from, to, reward }) => [from === to ? `rank ${from}` : `ranks ${from} to ${to}`, ": ", amounts(reward)]);
  return [
    earned ? `${title(earned)} earned` : `Most ${words(has ?? "")}`, every && `, each ${every}`,
    groups_of ? `, in groups of ${groups_of}` : "", ".", won.length > 0 && [" Prizes for ", join(won, "; "), "."],
  ];
}

/** @param {Ranking} board @param {string} player */
function rows(board, player) {
  const shown = new Map([...board.top, ...board.around ?? []].map((row) => [row.player, row]));
  return [
    h("p", "", board.ends ? ["From ", time(board.round), " to ", time(board.ends)] : "For all time",
      board.group ? `, group ${board.group} of ${board.groups}` : "", `. Players: ${count(board.players)}. `, board.final && tag("final", "good"),
      player && !board.own && ` ${player} is not among them.`),
    shown.size > 0 && table(["Rank", "Player", "Name", "Score"], [...shown.values()].map((row) => [
      row.rank, [h("a", { href: playerLink(row.player) }, row.player), row.player === player && [" ", tag("asked for", "good")]],
      h("bdi", "", row.name), amount(row.score, row.player),
    ])),
  ];
}

/** @param {string} name @param {BoardRules} rules @param {string} asked a player whose row to show too, or "" */
export function boardCard(name, rules, asked) {
  let back = 0;
  const player = h("input", { value: asked, pattern: "\\s*[\\w\\-]{0,64}\\s*", autocapitalize: "off", spellcheck: "false", size: 16 });
  const group = h("input", { type: "number", min: 1, step: 1 });
  /** @type {HTMLElement} */
  const newer = h("button", { type: "button", "aria-disabled": true, onclick: () => turn(newer, -1) }, "Newer");
  /** @type {HTMLElement} */
  const older = h("button", { type: "button", "aria-disabled": true, onclick: () => turn(older, 1) }, "Older");
  const body = h("div", "stack");

  const load = loader(body, async () => {
    const id = player.value.trim();
    const request = { action: "board", name, back, group: group.value || undefined };
    newer.ariaDisabled = String(back === 0);
    try {
      /** @type {Reply} */
      const { board } = await post(id ? playerPath(id, "admin") : "everyone", request);
      older.ariaDisabled = String(!board.earlier);
      return rows(board, id);
    } catch (error) {
      if (!hasCode(error, "not_open")) throw error;
      return empty("There has been no such round");
    }
  });

  /** @param {HTMLElement} button @param {number} step */
  function turn(button, step) {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    back += step;
    load();
  }

  load();
  return card(rules.name ?? title(name), describe(rules),
    form(load, h("label", "", "Around player", player), Boolean(rules.groups_of) && h("label", "", "Group", group), h("button", "", "Show"),
      Boolean(rules.every ?? rules.schedule) && [newer, older]),
    body);
}
