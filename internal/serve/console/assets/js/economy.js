// The Economy page: the figures of `idlewell report`, and the leaderboards.
import { get, poll } from "./api.js";
import { chart, colour, series } from "./chart.js";
import { fill, h } from "./dom.js";
import { experimentCard } from "./experiments.js";
import { count, countdown, duration, percent, ratio, timestamp, title, words } from "./format.js";
import { amount, bars, card, empty, heading, playerLink, problem, stats, table } from "./parts.js";

const day = 86_400_000;

/** @param {Visit} visit */
export async function economyPage({ root, signal, reload }) {
  const body = h("div", "stack", h("p", "soft", "Loading…"));
  fill(root, heading("Economy", "Who comes back, and where each currency comes from and goes. All of it is read from the event log.",
    h("button", { onclick: reload }, "Refresh")), body);
  const updating = h("p", "soft");
  body.before(updating);
  let path = "economy";
  let drawn = false;
  await poll(signal, 500, async () => {
    /** @type {Economy & {refreshing: boolean}} */
    const economy = await get(path);
    path = "economy?waiting=1";
    updating.textContent = economy.ready && economy.refreshing ? "These figures are from an earlier visit. Updating…" : "";
    if (drawn && economy.refreshing) return false;
    drawn = economy.ready;
    if (!economy.ready) fill(body, empty("Reading the log", `${count(economy.events_read)} events so far. Later visits read only what is new.`));
    else if (economy.report?.players) fill(body, economy.problem && problem(economy.problem, reload), figures(signal, economy.report, economy.boards));
    else if (economy.problem) fill(body, problem(economy.problem, reload));
    else fill(body, empty("Nobody has played yet", ["Fill a test game with ", h("code", "", "idlewell bots --players 150 --days 10")]));
    return economy.ready && !economy.refreshing;
  });
}

/** @param {AbortSignal} signal @param {EconomyReport} report @param {Board[]} boards */
function figures(signal, report, boards) {
  const several = new Set(report.currencies?.map((c) => c.content).filter(Boolean)).size > 1;
  /** @param {Name} name */
  const named = ({ content, id }) => title(id) + (several && content ? ` (${words(content)})` : "");
  /** @param {Lengths} l */
  const spread = (l) => [duration(l.median), duration(l.p90), duration(l.max)];
  const { sessions, absences } = report;
  return [
    stats([
      ["Players", count(report.players)], ["Events", count(report.events)],
      ["Median session", sessions.count ? duration(sessions.median) : "–"], ["Median absence", absences.count ? duration(absences.median) : "–"],
    ]),
    h("div", "columns",
      card("Players each day", "Those who acted on a day of UTC, and those who were new.", daily(signal, report.days ?? [])),
      card("Retention", "Of the new players whose day is over, those who acted on it.", bars((report.retention ?? []).map((r) => [
        `Day ${r.day}`,
        r.cohort ? `${percent(r.returned / r.cohort)} · ${count(r.returned)} of ${count(r.cohort)}` : "too early to say",
        r.cohort ? r.returned / r.cohort : 0,
      ])), table(["Lengths", "Count", "Median", "90%", "Longest"], [
        ["Sessions", count(sessions.count), ...spread(sessions)], ["Absences", count(absences.count), ...spread(absences)],
      ]))),
    report.experiments?.map(experimentCard),
    report.currencies?.map((c) => card(named(c),
      c.away_share === undefined ? "None was earned by production." : `${percent(c.away_share)} of it was earned while away.`,
      h("div", "columns flows",
        h("div", "bars", h("h3", "", "Comes from"), flows(c.sources),
          c.sources?.some((flow) => flow.cause.startsWith("produced by")) && h("p", "soft", "Production is shared out by the rates of up to 200 players, so its parts are estimates.")),
        h("div", "bars sinks", h("h3", "", "Goes to"), flows(c.sinks))))),
    h("div", "columns", boards.map((board) => card(`Leaders in ${words(board.currency)}`, `Lifetime earnings in ${words(board.instance)}.`,
      table(["#", "Player", "Earned"], board.leaders.map((l, i) => [i + 1, h("a", { href: playerLink(l.player) }, l.player), amount(l.earned)]))))),
    h("div", "columns",
      card("What players reach", "Everything in the rules, and how long after a player's first action it came.", funnel(report.funnel, report.players)),
      card("Boosts", "The copies that were bought and given.", report.boosts?.length
        ? table(["Boost", "Players", "Bought", "Given"], report.boosts.map((b) => [named(b), count(b.players), amount(b.bought), amount(b.given)]))
        : empty("Nobody has had a boost"))),
  ];
}

/** @param {AbortSignal} signal @param {Day[]} days */
function daily(signal, days) {
  if (!days.length) return empty("No player has acted yet");
  const times = days.map((d) => Date.parse(d.date));
  const columns = { width: 0, value: (/** @type {unknown} */ _, /** @type {number | null} */ n) => (n === null ? "–" : count(n)), paths: uPlot.paths.bars?.({ size: [0.7, 48], radius: 0.1 }) };
  return chart(signal, {
    label: "Players each day", height: 240, when: (ms) => timestamp(ms).slice(0, 10),
    data: [times, days.map((d) => d.players), days.map((d) => d.new)],
    series: ["Active", "New"].map((label, i) => series(i, label, { ...columns, fill: colour(`series-${i}`) })),
    xScale: { range: () => [times[0] - day / 2, times[times.length - 1] + day / 2] },
    x: { incrs: [1, 2, 7, 14, 30, 90, 365].map((n) => n * day), space: 55 },
    y: { incrs: [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7].flatMap((n) => [n, 2 * n, 5 * n]) },
  }).element;
}

/** @param {Flow[] | null} all largest first */
function flows(all) {
  if (!all?.length) return h("p", "soft", "Nothing yet.");
  const rest = all.slice(5);
  /** @param {Flow[]} some */
  const list = (some) => bars(some.map((flow) => [flow.cause === "produced" ? "Produced, by what is not known" : title(flow.cause), amount(flow.amount), ratio(flow.amount, all[0].amount)]));
  return h("div", "bars", list(all.slice(0, 5)), rest.length > 0 && h("details", "", h("summary", "", `${rest.length} more`), list(rest)));
}

/** @param {Stage[]} stages @param {number} players */
function funnel(stages, players) {
  const several = new Set(stages.map((stage) => stage.content)).size > 1;
  /** @param {Stage} stage */
  const named = ({ content = "", id, kind }) => [title(id || (kind === "content" ? content : kind)), several && kind !== "content" && ` (${words(content)})`];
  /** @param {Stage} stage */
  const reach = (stage) => (stage.count ? `${count(stage.count)} · half by ${countdown(stage.median)}, 90% by ${countdown(stage.p90)}` : "nobody");
  return bars(stages.map((stage) => [named(stage), reach(stage), stage.count / players]));
}
