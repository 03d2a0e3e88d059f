// A player's state, now or at any other time.
import { get, playerPath } from "../api.js";
import { entries, fill, h, join } from "../dom.js";
import { countdown, instant, title, words } from "../format.js";
import { amount, amounts, card, exactTime, form, loader, stats, table, tag } from "../parts.js";

/** @param {State} state */
export function balances(state) {
  const instances = entries(state.instances);
  return stats([
    ...instances.flatMap(([name, instance]) => entries(instance.balances).map(([id, value]) =>
      [title(id) + (instances.length > 1 ? ` (${words(name)})` : ""), amount(value, `${name}/${id}`)])),
    ...entries(state.balances).map(([id, value]) => [title(id), amount(value, id)]),
  ]);
}

/** @param {string} name @param {Instance} instance @param {number} at */
function instanceView(name, instance, at) {
  /** @param {string} label @param {import("../dom.js").Child[]} list */
  const line = (label, list) => list.length > 0 && h("p", "", h("span", "soft", label), " ", join(list, ", "));
  return [
    h("h3", "", title(name), " ", instance.away ? tag("away", "away") : tag("present", "good")),
    h("div", "",
      line("Lifetime earnings", instance.earned ? [amounts(instance.earned)] : []),
      line("Upgrades", entries(instance.upgrades).filter(([, u]) => u.level).map(([id, u]) => words(id) + (u.level > 1 ? ` (level ${u.level})` : ""))),
      line("Boosts", entries(instance.boosts).map(([id, b]) => `${words(id)} (${b.ends.map((end) => countdown(end - at)).join(", ")} left)`)),
      line("Timers", entries(instance.timers).map(([id, t]) => `${words(id)} (${countdown(t.ends - at)} left)`)),
      line("Goals", (instance.goals ?? []).map(words))),
    table(["Generator", "Count", "A cycle pays", "One more costs", "Status"], entries(instance.generators).map(([id, g]) => [
      title(id), amount(g.count, `${name}/${id}`), amounts(g.payout, "–"), amounts(g.price, "–"),
      [g.running ? tag(g.automated ? "automated" : "running", "good") : g.count !== "0" && tag("idle"), g.held && [" holds ", amounts(g.held)]],
    ])),
  ];
}

/** @param {State} state */
const view = (state) => [
  h("p", "soft", "At ", exactTime(state.at), `, after event ${state.version}, under the rules `, h("code", "", state.rules)),
  balances(state), entries(state.instances).map(([name, instance]) => instanceView(name, instance, state.at)),
];

/** @param {State} now */
export function stateCard(now) {
  const input = h("input", { required: true, size: 28, spellcheck: "false", value: instant(now.at) });
  const body = h("div", "stack");
  const load = loader(body, async () => view(await get(playerPath(now.player, "state"), { at: input.value })));
  fill(body, view(now));
  return card("State at any time", "Rebuilt from the log, after all events of that millisecond. Paste a time from this page, or type one such as “now” or “2h ago”, by the player's clock.",
    form(load, h("label", "", "Time", input), h("button", "", "Show")), body);
}
