// What a player can do besides the game file's items: boards, data and custom actions.
import { confirm } from "../dialog.js";
import { entries, h } from "../dom.js";
import { tag, toast } from "../parts.js";
import { askForData } from "../player/data.js";

/** @import {Session} from "./session.js" */

/** @param {Session} session @param {string} instance */
function askToCall(session, instance) {
  const name = h("input", { required: true, autocapitalize: "off" });
  const args = h("input", { required: true, value: "{}", spellcheck: "false" });
  confirm({
    name: "Custom action", verb: "Send",
    body: [h("p", "soft", "Your own code decides it, in an embedded worker."), h("label", "", "Name", name), h("label", "", "Arguments, as JSON", args)],
    async act() {
      const { events } = await session.act({ action: "call", name: name.value.trim(), args: JSON.parse(args.value), instance }, "A custom action");
      const result = events.find((e) => e.call)?.call?.result;
      toast(result === undefined ? "Done." : `Result: ${JSON.stringify(result)}`);
    },
  });
}

/** @param {Session} session @param {string} instance */
export function extras(session, instance) {
  const { game, state } = session;
  const keys = entries(game.data).filter(([, key]) => key.write === "player").map(([key]) => key);
  return h("div", "row",
    entries(game.contents).some(([, content]) => content.boards) && h("a", { class: "button", href: `#/live?player=${state.player}` }, "Leaderboards"),
    keys.length > 0 && h("button", { onclick: () => askForData(keys, (data) => session.act({ action: "set", data }, "Set data")) }, "Set data…"),
    h("button", { onclick: () => askToCall(session, instance) }, "Custom action…"),
    state.variant && tag(`variant ${state.variant}`));
}
