// One absence, step by step, as `idlewell explain` gives it.
import { get, playerPath } from "../api.js";
import { entries, fill, h, join } from "../dom.js";
import { duration, short, timestamp, words } from "../format.js";
import { amount, amounts, card, empty, exactTime, loader, playerLink, stats, table, tag } from "../parts.js";
import { details } from "./events.js";

const fromBackend = ["granted", "awarded", "revoked", "gifted"];

/** What ended a step. @param {Step} step @param {Receipts} receipts */
function ending(step, receipts) {
  return [
    ...(step.filled ?? []).map((id) => `${words(id)}: full`), ...(step.ran_out ?? []).map((id) => `${words(id)}: ran out`),
    ...(step.then ?? []).map((e) => [
      e.item && `${words(e.item)}: `, words(e.type), e.count && e.count !== "1" && ` ×${short(e.count)}`,
      fromBackend.includes(e.type) && details({ ...e, produced: undefined, consumed: undefined }, receipts[e.version]),
    ]),
  ].map((line) => h("div", "", line));
}

/** @param {Absence} absence */
function steps(absence) {
  return table(["From", "For", "In force", "Running", "An hour, about", "Earned", "Then"], absence.steps.map((step) => [
    exactTime(step.from), duration(step.to - step.from),
    join([
      step.away ? tag("away", "away") : tag("present", "good"), step.capped && tag("at the offline cap", "bad"),
      ...(step.full ?? []).map((id) => tag(`no room for ${words(id)}`, "bad")),
      ...entries(step.boosts).map(([id, copies]) => tag(words(id) + (copies > 1 ? ` ×${copies}` : ""), "boost")),
    ], " "),
    step.running?.map(words).join(", ") ?? "nothing", amounts(step.per_hour, step.to - step.from < 60_000 ? "–" : "nothing"),
    [amounts(step.earned, "nothing"), step.consumed && ["; used ", amounts(step.consumed)]],
    ending(step, absence.receipts),
  ]));
}

/** The one that goes on, unless the player has come back to another instance since it began. @param {Interval[]} absences */
function latest(absences) {
  const ended = absences.findLast((a) => a.version > 0);
  const going = absences.filter((a) => a.version === 0 && a.from >= (ended?.to ?? 0));
  return going.sort((a, b) => b.from - a.from)[0] ?? ended ?? absences.at(-1);
}

/** @param {string} player @param {Interval[]} absences oldest first @param {URLSearchParams} query */
export function absenceCard(player, absences, query) {
  const several = new Set(absences.map((a) => a.instance)).size > 1;
  const instance = query.get("instance");
  let chosen = absences.find((a) => String(a.version) === query.get("event") && (!instance || a.instance === instance)) ?? latest(absences);
  const body = h("div", "stack");
  /** @type {HTMLSelectElement} */
  const picker = h("select", { onchange: () => choose(absences[Number(picker.value)]) }, absences.map((a, i) =>
    h("option", { value: i, selected: a === chosen },
      join([timestamp(a.away_since), duration(a.to - a.away_since), several && a.instance, a.version === 0 && "still away"], " · "))).reverse());

  /** @param {Interval} a */
  const address = (a) => ({ event: String(a.version), instance: a.instance });
  const load = loader(body, async () => {
    /** @type {Absence} */
    const absence = await get(playerPath(player, "explain"), chosen && address(chosen));
    return [
      stats([
        [absence.version ? "Away for" : "Away so far", duration(absence.to - absence.away_since)],
        ...entries(absence.earned).map(([id, value]) => [`Earned ${words(id)}`, amount(value, id)]),
        ...entries(absence.consumed).map(([id, value]) => [`Used ${words(id)}`, amount(value, id)]),
      ]),
      steps(absence),
    ];
  });
  const changes = new EventTarget();

  /** @param {Interval} absence */
  function choose(absence) {
    chosen = absence;
    picker.value = String(absences.indexOf(absence));
    history.replaceState(null, "", playerLink(player, address(absence)));
    changes.dispatchEvent(new Event("change"));
    load();
  }

  if (chosen) load();
  else fill(body, empty("This player has not been away", "An absence begins with a pause, or some time after their last action."));
  const element = card("An absence, step by step", "Each step is a stretch in which no rate changed, and what ended it.",
    chosen && h("div", "row", h("label", "", "Absence", picker)), body);
  return { element, changes, choose, chosen: () => chosen };
}
