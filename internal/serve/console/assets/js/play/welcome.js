// The welcome-back report.
import { openDialog } from "../dialog.js";
import { entries, h } from "../dom.js";
import { duration, short, title, words } from "../format.js";
import { amount, playerLink, stats } from "../parts.js";

/** @param {string} player @param {GameEvent[]} returns the events that ended an absence, one for each instance */
export function welcomeBack(player, returns) {
  const [{ version, instance = "" }] = returns;
  const dialog = openDialog("Welcome back",
    returns.map(({ report, instance = "" }) => report && [
      returns.length > 1 && h("h3", "", title(instance)),
      h("p", "", "You were away for ", h("strong", "", duration(report.to - (report.away_since ?? report.from))), "."),
      report.earned
        ? stats(entries(report.earned).map(([id, value]) => [`Earned ${words(id)}`, amount(value, id)]))
        : h("p", "soft", "Nothing was earned: nothing ran by itself, or there was no room for more."),
      report.expired && h("p", "soft", `Ended meanwhile: ${entries(report.expired).map(([id, n]) => `${words(id)} ×${short(n)}`).join(", ")}.`),
    ]),
    h("div", "row end",
      h("a", { class: "button", href: playerLink(player, { event: String(version), instance }) }, "See it step by step"),
      h("button", { class: "primary", autofocus: true, onclick: () => dialog.close() }, "Keep playing")));
}
