// The Play page: the game file as a playable game.
import { hasCode, poll, randomID, read, send } from "../api.js";
import { confirm } from "../dialog.js";
import { entries, fill, h, own, patch } from "../dom.js";
import { countdown, duration, learnNames, title, words } from "../format.js";
import { amounts, empty, heading, message, playerLink, problem, time, toast } from "../parts.js";
import { askToGrant } from "../player/actions.js";
import { animate, board, wallet } from "./board.js";
import { extras } from "./extras.js";
import { Session } from "./session.js";
import { welcomeBack } from "./welcome.js";

const hour = 3_600_000;
/** @type {[string, number][]} */
const absences = [["1 hour", hour], ["8 hours", 8 * hour], ["30 days", 720 * hour]];
const newID = () => `guest-${randomID(3)}`;

/** The player that this browser last played as. @param {string} game @param {string} [chosen] */
function remembered(game, chosen) {
  const key = `idlewell.${game}.player`;
  try {
    const player = chosen || localStorage.getItem(key) || newID();
    localStorage.setItem(key, player);
    return player;
  } catch {
    return chosen || newID(); // storage is turned off
  }
}

/** @param {Visit} visit */
export async function playPage({ root, signal, info, reload }) {
  if (!info.allow_skip) {
    return fill(root, heading("Play", "Try the game file as a game, and skip ahead to see what an absence earns."),
      empty("Playing is off on this server", "It moves a player's clock forward, so it is only for a test game. Start one with",
        h("code", "", "idlewell serve game.yaml --allow-skip --http 127.0.0.1:8080")));
  }
  const player = remembered(info.game);
  const startOver = () => {
    remembered(info.game, newID());
    reload();
  };
  const first = await send(player, "act", { action: "resume" }).catch((error) => {
    if (!hasCode(error, "erased")) throw error;
  });
  if (!first) return startOver();
  const session = new Session(player, await read(player, "rules"), first.state);
  if (signal.aborted) return;

  const [trouble, view] = [h("div", "stack"), h("div", "stack")];
  let chosen = "";
  /** @param {Promise<unknown>} action */
  const attempt = (action) => action.catch((error) => toast(message(error)));

  function draw() {
    const { state, game } = session;
    if (!own(state.instances, chosen)) chosen = Object.keys(game.contents)[0];
    const instance = own(state.instances, chosen);
    const content = instance && own(game.contents, instance.content);
    if (!instance || !content) return patch(view, empty("This content is not installed", h("button", { onclick: reload }, "Install it")));
    learnNames(game, content);
    /** @type {import("./board.js").Table} */
    const table = {
      state, instance, content,
      act: (request) => attempt(session.act({ ...request, instance: chosen }, request.action === "award" ? "admin" : "act")),
      grant: (item) => askToGrant(player, session.game, () => attempt(session.refresh()), `${chosen}/${item}`),
      reset: (item) => confirm({
        name: `${title(item)}?`, verb: "Redeem", body: h("p", "", "This resets some of your progress."),
        act: () => session.act({ action: "redeem", item, instance: chosen }),
      }),
      prestige: () => confirm({
        name: "Start over?", verb: "Prestige", body: h("p", "", "This resets all that the game file does not keep."),
        act: () => session.act({ action: "prestige", instance: chosen }),
      }),
    };
    patch(view, guide(table, (ms) => attempt(session.goAway(ms)), startOver), contents(session, chosen, enter), h("div", "wallet", wallet(table)), board(table), extras(session, chosen));
    animate(view, session.now());
  }

  /** @param {string} instance */
  function enter(instance) {
    attempt(session.act({ action: "resume", instance }).then(() => {
      chosen = instance;
      draw();
    }));
  }

  session.onChange = draw;
  session.onReturn = (returns) => signal.aborted || welcomeBack(player, returns);
  fill(root, heading("The game goes on while you are away",
    `Idlewell is a backend for idle games. This is “${session.game.name ?? info.game}”, drawn from its game file alone. The server works out every figure, and catches up on a month away without ticking through it.`),
  trouble, view);
  draw();
  session.welcome(first.events);

  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  requestAnimationFrame(function frame() {
    if (!calm.matches) animate(view, session.now());
    if (!signal.aborted) requestAnimationFrame(frame);
  });
  await poll(signal, 300, () => session.refresh().then(() => patch(trouble), (error) => patch(trouble, problem(error))));
}

/** The three steps that show what the product does. @param {import("./board.js").Table} t @param {(ms: number) => void} goAway @param {() => void} startOver */
function guide(t, goAway, startOver) {
  const idle = !entries(t.instance.generators).some(([, g]) => g.automated && g.running);
  const manager = idle && entries(t.content.upgrades).find(([id, u]) => !own(t.instance.upgrades, id)?.level && u.effects?.some((e) => e.automate))?.[0];
  /** @param {string} name @param {import("../dom.js").Child} text @param {import("../dom.js").Child[]} buttons */
  const step = (name, text, ...buttons) => h("li", "card", h("h2", "", name), h("p", "soft", text), h("div", "row", buttons));
  return h("ol", "steps",
    step("Play a little", manager ? "Nothing runs by itself yet. Earn your way to that below, or take a head start." : "Buy and start things below. To hurry, grant yourself something as the backend would.",
      h("button", { onclick: () => t.grant(manager || Object.keys(t.content.currencies ?? {})[0]) }, manager ? `Grant ${words(manager)}…` : "Grant…")),
    step("Go away", ["Skip ahead on this player's clock, and come back to a report. It now reads ", time(t.state.at), " UTC."],
      absences.map(([label, ms]) => h("button", { class: "primary", "aria-label": `Go away for ${label}`, onclick: () => goAway(ms) }, label))),
    step("See why", "Every action is logged, so each absence can be explained step by step.",
      h("a", { class: "button", href: playerLink(t.state.player) }, `Open ${t.state.player}`), h("button", { onclick: startOver }, "New player")));
}

/** Lets the player move between contents, if there are several. @param {Session} session @param {string} chosen @param {(instance: string) => void} enter */
function contents({ game, state }, chosen, enter) {
  const ids = [...new Set([...Object.keys(game.contents), ...Object.keys(state.instances)])];
  /** @param {string} id */
  const note = (id) => {
    const [instance, content] = [own(state.instances, id), own(game.contents, id)];
    if (instance) return instance.ends ? ` · ends in ${countdown(instance.ends - state.at)}` : "";
    return [content?.schedule && ` · a ${duration(content.schedule.duration)} event`, content?.requires && [" · needs ", amounts(content.requires)]];
  };
  return ids.length > 1 && h("div", { class: "row", role: "group", "aria-label": "Contents" }, ids.map((id) =>
    h("button", { class: id === chosen ? "primary" : "", "aria-pressed": String(id === chosen), onclick: () => enter(id) }, h("span", "", title(id), note(id)))));
}
