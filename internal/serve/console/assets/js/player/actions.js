// What a support agent can do to a player. Each asks first.
import { get, playerPath, send, settle } from "../api.js";
import { confirm } from "../dialog.js";
import { entries, h } from "../dom.js";
import { title } from "../format.js";
import { amounts, toast } from "../parts.js";

/**
 * Each value is "instance/item". A content stands for its first instance, which a grant installs.
 * @param {Game} game @param {Kind[]} kinds @param {string} [suggested] @param {State} [state] has the player's other instances
 */
export function itemChoice(game, kinds, suggested, state) {
  /** @param {string} label @param {string} instance @param {string[]} ids */
  const group = (label, instance, ids) => ids.length > 0 && h("optgroup", { label },
    ids.map((id) => h("option", { value: `${instance}/${id}`, selected: `${instance}/${id}` === suggested }, title(id))));
  const instances = new Map([...entries(game.contents), ...entries(state?.instances).map(([id, { content }]) => /** @type {const} */ ([id, game.contents[content]]))]);
  return h("select", "", group("Shared currencies", "", Object.keys(game.currencies ?? {})),
    [...instances].map(([name, content]) => kinds.map((kind) => group(`${title(name)}: ${kind}`, name, Object.keys(content[kind] ?? {})))));
}

/** The server reads the number. This only refuses 0, which would give nothing. @param {HTMLInputElement} input */
export function typedAmount(input) {
  if (/^\s*\+?[0._]*(e[+-]?\d+)?\s*$/i.test(input.value)) throw new Error("The amount must be above 0.");
  return input.value.trim();
}

/** Reads text such as "gems=5, ore=100". @param {string} text */
function typedCost(text) {
  const parts = text.split(",").filter((part) => part.trim()).map((part) => /^\s*([^=]*?)\s*=(.*)$/.exec(part));
  const cost = Object.fromEntries(parts.map((match) => [match?.[1], match?.[2].trim()]));
  if (parts.includes(null) || Object.keys(cost).length < parts.length) throw new Error("Write a cost as gems=5, ore=100, with each item once.");
  return parts.length > 0 ? cost : undefined;
}

/** @param {State} state @param {Game} game @param {() => unknown} done @param {string} [suggested] as "instance/item" */
export function askToGrant(state, game, done, suggested) {
  const { player } = state;
  const item = itemChoice(game, ["currencies", "generators", "upgrades", "boosts", "timers", "tables"], suggested, state);
  const cost = h("input", { autocapitalize: "off", spellcheck: "false" });
  const quantity = h("input", { required: true, value: 1 });
  const reason = h("input");
  confirm({
    name: `Grant to ${player}`, verb: "Grant",
    body: [
      h("label", "", "Item", item), h("label", "", "Amount, such as 500 or 1e15", quantity),
      h("label", "", "What the player pays for it, if anything, such as gems=5", cost), h("label", "", "Reason, which the player can read too", reason),
    ],
    async act() {
      const [instance, what] = item.value.split("/");
      const { events = [] } = await send(player, "admin", {
        action: "grant", instance: instance || undefined, items: { [what]: typedAmount(quantity) }, reason: reason.value || undefined,
        cost: typedCost(cost.value),
      });
      const granted = events.find((e) => e.type === "granted");
      const given = { ...granted?.gained, ...granted?.items };
      toast(entries(given).length ? ["Granted ", amounts(given), "."] : "The grant was logged, but none of it fitted.");
      done();
    },
  });
}

/** @param {string} player */
export function askToExport(player) {
  confirm({
    name: `Export ${player}`, verb: "Download",
    body: h("p", "", "This downloads all that is stored about the player as one JSON file. Treat it as personal data."),
    async act() {
      const file = new Blob([JSON.stringify(await get(playerPath(player, "export")))], { type: "application/json" });
      const href = URL.createObjectURL(file);
      h("a", { href, download: `${player}.json` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
  });
}

/** @param {string} player @param {() => unknown} done */
export function askToErase(player, done) {
  const typed = h("input", { required: true, autocomplete: "off", autocapitalize: "off" });
  confirm({
    name: `Erase ${player}`, verb: "Erase for good", danger: true,
    body: [h("p", "", "This deletes the player's events and all that they own, and refuses their actions from now on. It cannot be undone."),
      h("label", "", "Type the player's id to confirm", typed)],
    async act() {
      if (typed.value.trim() !== player) throw new Error("That is not this player's id.");
      await settle(playerPath(player, "erase"), {});
      toast(`Erased ${player}.`);
      done();
    },
  });
}
