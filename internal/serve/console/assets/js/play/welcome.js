// The welcome-back report.
import { openDialog } from "../dialog.js";
import { entries, h, own } from "../dom.js";
import { duration, minus, percent, short, title, words } from "../format.js";
import { amount, playerLink, stats } from "../parts.js";

/** @param {AbsenceReport} report */
function news(report) {
  /** @param {string} heading @param {string[]} [parts] */
  const line = (heading, parts = []) => (parts.length > 0 ? [`${heading}: ${parts.join(", ")}.`] : []);
  /** @param {Amounts} [counts] */
  const counted = (counts) => entries(counts).map(([id, n]) => `${words(id)} ×${short(n)}`);
  /** @param {number} at */
  const ago = (at) => `${duration(report.to - at)} ago`;
  /** @param {Record<string, number>} [times] */
  const timed = (times) => entries(times).map(([id, at]) => `${words(id)} ${ago(at)}`);
  const present = Object.fromEntries(entries(report.earned).map(([id, all]) => [id, minus(all, own(report.earned_away, id) ?? "0")]).filter(([, n]) => n !== "0"));
  const expired = entries(report.expired).filter(([id]) => !report.idle?.includes(id));
  return [
    ...line("Earned before you counted as away", counted(present)),
    ...line("Used up", counted(report.consumed)),
    ...line("Bought by timers", counted(report.bought)),
    ...line("Made", counted(report.made)),
    ...line(report.bought ? "Gained in all" : "Gained", counted(report.gained)),
    ...line("Lost", counted(report.lost)),
    ...line("Prizes", report.grants?.flatMap(({ prize }) => (prize ? `rank ${prize.rank} on ${words(prize.board)}` : []))),
    ...line("From the backend", report.grants?.flatMap(({ reason, name }) => reason ?? name ?? [])),
    ...line("Goals reached", report.goals?.map(words)),
    ...line("Ended meanwhile", [...counted(Object.fromEntries(expired)), ...(report.ended ?? []).map(words)]),
    ...line("Full", timed(report.filled)),
    ...line("Ran out", timed(report.ran_out)),
    ...line("Halted", timed(report.halted)),
    ...(report.out_of_tries ? [`The timers reached their limit after ${report.tries} actions.`] : []),
    ...(report.capped_since === undefined ? [] : [`The offline cap stopped the generators ${ago(report.capped_since)}.`]),
  ];
}

/** @param {Offline} [offline] */
function terms(offline) {
  const said = [
    offline && offline.rate !== "1" && `pay ${percent(Number(offline.rate))} of their usual rate`,
    offline?.cap !== undefined && `stop after ${duration(offline.cap)}`,
  ].filter(Boolean);
  return said.length > 0 && h("p", "soft", `While you are away, generators ${said.join(", and ")}.`);
}

/** @param {import("./session.js").Session} session @param {GameEvent[]} returns the events that ended an absence, one for each instance */
export function welcomeBack({ player, outlook }, returns) {
  const [{ version, instance = "" }] = returns;
  const dialog = openDialog("Welcome back",
    returns.map(({ report, instance = "" }) => report && [
      returns.length > 1 && h("h3", "", title(instance)),
      h("p", "", "You were away for ", h("strong", "", duration(report.to - (report.away_since ?? report.from))), "."),
      report.earned_away
        ? stats(entries(report.earned_away).map(([id, value]) => [`Earned ${words(id)}`, amount(value, id)]))
        : h("p", "soft", "Nothing was earned: nothing ran by itself, or there was no room for more."),
      terms(own(outlook.instances, instance)?.offline),
      news(report).map((line) => h("p", "soft", line)),
    ]),
    h("div", "row end",
      h("a", { class: "button", href: playerLink(player, { event: String(version), instance }) }, "See it step by step"),
      h("button", { class: "primary", autofocus: true, onclick: () => dialog.close() }, "Keep playing")));
}
