// Gifts to every player.
import { post, settle } from "../api.js";
import { confirm } from "../dialog.js";
import { h } from "../dom.js";
import { amounts, card, empty, loader, table, time, toast } from "../parts.js";
import { itemChoice, typedAmount } from "../player/actions.js";

/** @param {Game} game @param {() => unknown} done */
function askToSend(game, done) {
  const name = h("input", { required: true, pattern: "[\\w\\-]{1,64}", title: "1 to 64 of A-Z a-z 0-9 _ -", autocapitalize: "off" });
  const item = itemChoice(game, ["currencies", "generators", "upgrades", "boosts", "timers"]);
  const quantity = h("input", { required: true, value: 1 });
  const duration = h("input", { required: true, value: "7d" });
  const reason = h("input");
  confirm({
    name: "A gift to every player", verb: "Send to everyone",
    body: [
      h("label", "", "A name that no other gift has had", name), h("label", "", "Item", item), h("label", "", "Amount", quantity),
      h("label", "", "How long it can be had, such as 48h or 7d", duration), h("label", "", "Reason, which players can read", reason),
    ],
    async act() {
      const [instance, what] = item.value.split("/");
      await settle("everyone", {
        action: "gift", name: name.value, instance: instance || undefined, items: { [what]: typedAmount(quantity) },
        duration: duration.value.trim(), reason: reason.value || undefined,
      });
      toast(`Each player gets ${name.value} at their next visit.`);
      done();
    },
  });
}

/** @param {string} name @param {() => unknown} done */
function askToWithdraw(name, done) {
  confirm({
    name: `Withdraw ${name}`, verb: "Withdraw", danger: true,
    body: h("p", "", "Those who have had it keep it, and nobody else gets it. The name cannot be used again."),
    act: () => settle("everyone", { action: "withdraw", name }).then(done),
  });
}

/** @param {Game} game */
export function giftsCard(game) {
  const body = h("div", "stack");
  /** @type {() => Promise<void>} */
  const load = loader(body, async () => {
    /** @type {Reply} */
    const { gifts = [] } = await post("everyone", { action: "gifts" });
    if (!gifts.length) return empty("No gift can be had now");
    return table(["Gift", "Gives", "Expires", "Reason", "Stop"], gifts.map((gift) => [
      gift.name, amounts(gift.items), time(gift.expires), gift.reason, h("button", { onclick: () => askToWithdraw(gift.name, load) }, "Withdraw…"),
    ]), "records");
  });
  load();
  return card("Gifts", "Each player gets one once, at their next visit before it expires.",
    body, h("div", "row", h("button", { onclick: () => askToSend(game, load) }, "Send a gift…")));
}
