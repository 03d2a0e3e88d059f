// The Play page: the game file as a playable game.
import { hasCode, poll, read, send } from "../api.js";
import { entries, fill, h, own, patch } from "../dom.js";
import { learnNames, title, words } from "../format.js";
import { notify } from "../notice.js";
import { empty, heading, message, playerLink, time, toast } from "../parts.js";
import { askToGrant } from "../player/actions.js";
import { holdStill } from "../steady.js";
import { animate, board, wallet } from "./board.js";
import { contents } from "./contents.js";
import { extras } from "./extras.js";
import { askForPlayer, newPlayer, playedAs, playLink } from "./players.js";
import { askToStartOver } from "./restart.js";
import { Session } from "./session.js";
import { welcomeBack } from "./welcome.js";

/** @import {Child} from "../dom.js" */
/** @import {Table} from "./board.js" */

const hour = 3_600_000;
/** @type {[string, number][]} */
const absences = [["1 hour", hour], ["8 hours", 8 * hour], ["30 days", 720 * hour]];
/** An action is listed as pending once it has taken this long. */
const patience = 700;

/** @param {Promise<unknown>} action */
const attempt = (action) => action.catch((error) => hasCode(error, "cancelled") || toast(message(error)));

/** @param {Visit} visit */
export async function playPage(visit) {
  const { root, signal, info, id } = visit;
  if (!info.allow_skip) {
    return fill(root, heading("Play", "Try the game file as a game, and skip ahead to see what an absence earns."),
      empty("Playing is off on this server", "It moves a player's clock forward, so it is only for a test game. Start one with",
        h("code", "", "idlewell serve game.yaml --allow-skip --http 127.0.0.1:8080")));
  }
  const player = id || playedAs(info.game)[0] || newPlayer();
  history.replaceState(null, "", playLink(player));
  try {
    const first = await send(player, "act", { action: "resume" }, signal);
    playedAs(info.game, player);
    const session = new Session(player, await read(player, "rules"), first.state, signal);
    await session.lookAhead();
    if (!signal.aborted) await play(visit, session, first.events);
  } catch (error) {
    if (!hasCode(error, "erased", "unknown_player")) throw error;
    fill(root, empty(`The player ${player} has been erased`, "Their game is gone for good, and their id cannot be used again.",
      h("span", "row", h("a", { class: "button primary", href: playLink(newPlayer()) }, "Start again"),
        h("button", { onclick: () => askForPlayer(info.game, player) }, "Switch player…"))));
  }
}

/** @param {Visit} visit @param {Session} session @param {GameEvent[]} events those of the first resume */
async function play({ root, signal, info, reload }, session, events) {
  const view = h("div", "stack");
  let chosen = "";

  function draw() {
    const { state, game } = session;
    if (!own(state.instances, chosen)) chosen = Object.keys(game.contents)[0];
    const instance = own(state.instances, chosen);
    const content = instance && own(game.contents, instance.content);
    if (!instance || !content) return patch(view, empty("This content is not installed", h("button", { onclick: reload }, "Install it")));
    learnNames(game, content);
    const table = tableOf(session, chosen, instance, content);
    holdStill(view, () => patch(view, guide(table, session, info), contents(session, chosen, enter), h("div", "wallet", wallet(table)), board(table), extras(session, chosen)));
    animate(view, session.now());
  }

  /** @param {string} instance */
  function enter(instance) {
    attempt(session.act({ action: "resume", instance }, `Enter ${words(instance)}`).then(() => {
      chosen = instance;
      draw();
    }));
  }

  session.onChange = () => signal.aborted || draw();
  session.onReturn = (returns) => signal.aborted || welcomeBack(session, returns);
  fill(root, heading("The game goes on while you are away",
    `Idlewell is a backend for idle games. This is “${session.game.name ?? info.game}”, drawn from its game file alone. The server works out every figure, and catches up on a month away without ticking through it.`),
  view);
  draw();
  session.welcome(events);

  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  requestAnimationFrame(function frame() {
    if (!calm.matches && !document.body.classList.contains("stale")) animate(view, session.now());
    if (!signal.aborted) requestAnimationFrame(frame);
  });
  poll(signal, 200, async () => notify(session, pending(session))).then(() => notify(session));
  await poll(signal, 300, () => session.refresh().then(() => notify(view), (error) => {
    if (hasCode(error, "erased", "unknown_player")) throw error;
    notify(view, message(error));
  })).finally(() => notify(view));
}

/** @param {Session} session @param {string} id @param {Instance} instance @param {Content} content @returns {Table} */
function tableOf(session, id, instance, content) {
  /** @param {Move} move */
  const label = ({ action, item, count }) => [title(action), count, item && words(item)].filter(Boolean).join(" ");
  /** @type {Table} */
  const table = {
    id, state: session.state, instance, content, firsts: own(session.outlook.instances, id)?.firsts ?? {},
    send: (move) => session.act({ ...move, item: move.item || undefined, instance: id }, label(move), move.action === "award" ? "admin" : "act"),
    act: (move) => attempt(table.send(move)),
    isPending: (move) => session.isPending(label(move)),
    grant: (item) => askToGrant(session.state, session.game, () => attempt(session.refresh()), `${id}/${item}`),
    startOver: (move, verb) => attempt(askToStartOver(table, move, verb)),
  };
  return table;
}

/** @param {Session} session @returns {Child} */
function pending(session) {
  const [first, ...unsent] = session.pending;
  if (!first || performance.now() - first.since < patience) return null;
  const waiting = first.isSent ? unsent : [first, ...unsent];
  return [
    h("span", "", first.isSent && `Sent, with no answer yet: ${first.label}. It will count once. `,
      waiting.length > 0 && `Not sent yet: ${waiting.map(({ label }) => label).join(", ")}.`),
    waiting.length > 0 && h("button", { onclick: () => session.cancel() }, "Do not send them"),
  ];
}

/** The three steps that show what the product does. @param {Table} t @param {Session} session @param {GameInfo} info */
function guide(t, session, info) {
  const idle = !entries(t.instance.generators).some(([, g]) => g.automated && g.running);
  const manager = idle && entries(t.content.upgrades).find(([id, u]) => !own(t.instance.upgrades, id)?.level && u.effects?.some((e) => e.automate))?.[0];
  /** @param {string} name @param {Child} text @param {Child[]} buttons */
  const step = (name, text, ...buttons) => h("li", "card", h("h2", "", name), h("p", "soft", text), h("div", "row", buttons));
  /** @param {string} label @param {number} ms */
  const goAway = (label, ms) => session.isPending(label) || attempt(session.goAway(ms, label));
  const { player } = t.state;
  return h("ol", "steps",
    step("Play a little", manager ? "Nothing runs by itself yet. Earn your way to that below, or take a head start." : "Buy and start things below. To hurry, grant yourself something as the backend would.",
      h("button", { onclick: () => t.grant(manager || Object.keys(t.content.currencies ?? {})[0]) }, manager ? `Grant ${words(manager)}…` : "Grant…")),
    step("Go away", ["Skip ahead on this player's clock, and come back to a report. It now reads ", time(t.state.at), " UTC."],
      absences.map(([length, ms]) => h("button", { class: "primary", "aria-label": `Go away for ${length}`, onclick: () => goAway(`Go away for ${length}`, ms) }, length))),
    step("See why", "Every action is logged, so each absence can be explained step by step.",
      h("a", { class: "button", href: playerLink(player) }, `Open ${player}`), h("button", { onclick: () => askForPlayer(info.game, player) }, "Switch player…")));
}
