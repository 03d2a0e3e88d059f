// A player's own data, and their variant.
import { send } from "../api.js";
import { confirm } from "../dialog.js";
import { entries, h, own } from "../dom.js";
import { card, table, toast } from "../parts.js";

/** Reads a value as the command line does. @param {string} key @param {string} text */
function typedValue(key, text) {
  if (text === "") return null;
  try {
    return key === "name" ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

/** @param {string[]} keys @param {(data: Record<string, unknown>) => Promise<unknown>} write */
export function askForData(keys, write) {
  const key = h("select", "", keys.map((value) => h("option", { value }, value)));
  const value = h("input", { spellcheck: "false" });
  confirm({
    name: "Write data", verb: "Write",
    body: [h("label", "", "Key", key), h("label", "", "Value: text or JSON, or nothing to remove it", value)],
    act: () => write({ [key.value]: typedValue(key.value, value.value) }),
  });
}

/** @param {State} state @param {Game} game @param {() => unknown} done */
export function dataCard(state, game, done) {
  const keys = entries(game.data);
  /** @param {Record<string, unknown>} data */
  const write = (data) => send(state.player, "admin", { action: "write", data }).then(done);
  return keys.length > 0 && card("Data", "What the player keeps, and the rules ignore.",
    table(["Key", "Written by", "Value"], keys.map(([key, { write: writer }]) => [key, writer, h("code", "", JSON.stringify(own(state.data, key)))])),
    h("div", "row", h("button", { onclick: () => askForData(keys.map(([key]) => key), write) }, "Write…")));
}

/** @param {string} player @param {NonNullable<Game["experiment"]>} experiment @param {() => unknown} done */
export function askToPin(player, experiment, done) {
  const variant = h("select", "", ["control", ...Object.keys(experiment.variants)].map((value) => h("option", { value }, value)));
  confirm({
    name: `Pin ${player}`, verb: "Pin",
    body: [h("p", "", `They get this variant of ${experiment.id} at once, and its report leaves them out.`), h("label", "", "Variant", variant)],
    async act() {
      await send(player, "admin", { action: "pin", name: variant.value });
      toast(`Pinned to ${variant.value}.`);
      done();
    },
  });
}
