// The Player page: a search, or all about one player.
import { get, hasCode, playerPath, read } from "../api.js";
import { entries, fill, h } from "../dom.js";
import { count, learnNames } from "../format.js";
import { card, empty, form, heading, loader, message, playerInput, playerLink, time } from "../parts.js";
import { playLink } from "../play/players.js";
import { absenceCard } from "./absence.js";
import { askToErase, askToExport, askToGrant } from "./actions.js";
import { askToPin, dataCard } from "./data.js";
import { eventsCard } from "./events.js";
import { balances, stateCard } from "./state.js";
import { timelineCard } from "./timeline.js";

/** @param {Visit} visit */
export async function playerPage(visit) {
  const { root, id, info, signal, query, reload } = visit;
  if (!id) return search(visit);
  /** @type {State} */
  let state;
  try {
    state = (await read(id, "state")).state;
  } catch (error) {
    if (!hasCode(error, "unknown_player")) throw error;
    return search(visit, empty(`There is no player “${id}”`, `The server says: ${message(error)}.`, "Ids are case-sensitive."));
  }
  /** @type {[PlayerHistory, Reply]} */
  const [history, { game }] = await Promise.all([get(playerPath(id, "history")), read(id, "rules")]);
  learnNames(game);
  const absence = absenceCard(id, history.absences, query);
  const { experiment } = game;
  const variant = state.variant && ` They have the variant ${state.variant} of ${state.experiment}.`;
  fill(root,
    heading(id, [`${count(state.version)} events. Their clock reads `, time(state.at), " UTC.", variant], h("div", "row",
      h("button", { onclick: reload }, "Refresh"),
      h("button", { onclick: () => askToGrant(state, game, reload) }, "Grant…"),
      info.allow_skip && h("a", { class: "button", href: playLink(id) }, "Play as them"),
      experiment && h("button", { onclick: () => askToPin(id, experiment, reload) }, "Pin…"),
      entries(game.contents).some(([, content]) => content.boards) && h("a", { class: "button", href: `#/live?player=${id}` }, "Ranks"),
      h("button", { onclick: () => askToExport(id) }, "Export…"),
      h("button", { class: "danger", onclick: () => askToErase(id, reload) }, "Erase…"))),
    balances(state), timelineCard(signal, id, history, absence), absence.element, dataCard(state, game, reload), eventsCard(id), stateCard(state));
}

/** @param {Visit} visit @param {HTMLElement} [notice] */
async function search({ root, id, info }, notice) {
  const input = playerInput(id);
  const recent = h("div", "stack");
  fill(root,
    heading("Find a player", "Idlewell runs an idle game on the server and logs all that happens. Open a player to see their balances over time, and what each absence earned, step by step."),
    notice,
    h("div", "card", form(() => location.assign(playerLink(input.value.trim())), h("label", "", "Player id", input), h("button", "primary", "Open"))),
    card("Recently active", "", recent));
  await loader(recent, async () => {
    /** @type {{recent: string[]}} */
    const players = await get("players");
    return players.recent.length
      ? h("div", "row", players.recent.map((player) => h("a", { class: "button", href: playerLink(player) }, player)))
      : empty("Nobody has played yet", info.allow_skip ? h("a", { href: "#/play" }, "Be the first") : ["Try ", h("code", "", "idlewell act p1 resume")]);
  })();
}
