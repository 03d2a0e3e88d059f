// A player's balances on a log scale, with absences and boosts as bands.
import { get, playerPath } from "../api.js";
import { chart, colour, logAxis, series } from "../chart.js";
import { h, own } from "../dom.js";
import { instant, log10, short, words } from "../format.js";
import { card, empty, message, tag, toast } from "../parts.js";

/**
 * @param {AbortSignal} signal @param {string} player @param {PlayerHistory} history
 * @param {{chosen: () => Interval | undefined, choose: (absence: Interval) => void, changes: EventTarget}} absence
 */
export function timelineCard(signal, player, { points: wholeLife, boosts, absences }, absence) {
  let points = wholeLife;
  const name = "Balances over time";
  /** @param {string} id @param {number} i */
  const balance = (id, i) => own(points[i].balances, id) ?? "0";
  /** @param {string} id */
  const peak = (id) => Math.max(0, ...points.map((_, i) => log10(balance(id, i))));
  const ids = [...new Set(points.flatMap((point) => Object.keys(point.balances)))].sort((a, b) => peak(b) - peak(a));
  if (points.length < 2 || !ids.length) return card(name, "", empty("There is nothing to draw yet"));
  const several = new Set(ids.filter((id) => id.includes("/")).map((id) => id.split("/")[0])).size > 1;
  const lanes = [...new Set(boosts.map((boost) => boost.item))];

  /** @param {import("uplot")} plot */
  function drawBands(plot) {
    const { ctx, bbox } = plot;
    /** @param {{from: number, to: number}} span @param {number} top @param {number} height */
    const band = ({ from, to }, top, height) => {
      const [start, end] = [plot.valToPos(from, "x", true), plot.valToPos(to, "x", true)];
      const [left, right] = [Math.max(start, bbox.left), Math.min(end, bbox.left + bbox.width)];
      if (right >= left) ctx.fillRect(left, top, Math.max(right - left - 2, 2), height);
    };
    const lane = Math.min(7, 28 / lanes.length) * devicePixelRatio;
    ctx.save();
    ctx.fillStyle = colour("away")();
    for (const a of absences) {
      ctx.globalAlpha = a === absence.chosen() ? 0.24 : 0.09;
      band({ from: a.away_since, to: a.to }, bbox.top, bbox.height);
    }
    ctx.globalAlpha = 1;
    ctx.fillStyle = colour("band")();
    for (const boost of boosts) band(boost, bbox.top + lanes.indexOf(boost.item) * lane, lane * 0.75);
    ctx.restore();
  }

  /** @returns {import("uplot").AlignedData} */
  const data = () => [points.map((point) => point.at), ...ids.map((id) => points.map((_, i) => (balance(id, i) === "0" ? null : log10(balance(id, i)))))];

  let zooms = 0;
  /** Gets finer points for the part that is in view. @param {import("uplot")} plot */
  async function refine(plot) {
    const turn = ++zooms;
    const [from, to] = [plot.select.left, plot.select.left + plot.select.width].map((x) => Math.round(plot.posToVal(x, "x")));
    if (to <= from) return;
    /** @type {PlayerHistory} */
    const part = await get(playerPath(player, "history"), { from: String(from), to: String(to) });
    if (turn !== zooms || signal.aborted) return;
    points = [...wholeLife.filter(({ at }) => at < from), ...part.points, ...wholeLife.filter(({ at }) => at > to)];
    plot.setData(data(), false);
    plot.redraw();
  }

  const { element, plot } = chart(signal, {
    label: name, height: 290, data: data(), when: instant, ...logAxis,
    hooks: { drawClear: [drawBands], setSelect: [(plot) => refine(plot).catch((error) => toast(message(error)))] },
    series: ids.map((id, n) => series(n, words(several ? id : id.replace(/.*\//, "")), {
      value: (_, __, ___, i) => (i === null ? "–" : short(balance(id, i))),
    })),
  });
  absence.changes.addEventListener("change", () => plot.redraw(false));
  plot.over.addEventListener("click", (event) => {
    const at = plot.posToVal(event.clientX - plot.over.getBoundingClientRect().left, "x");
    const hit = absences.find((a) => a.away_since <= at && at <= a.to);
    if (hit) absence.choose(hit);
  });
  return card(name, [
    "On a log scale, with a gap at 0. Click an absence to explain it, drag to zoom, and double-click to zoom out. ",
    tag("away", "away"), " ", lanes.length > 0 && tag(`boosts, from the top: ${lanes.map(words).join(", ")}`, "boost"),
  ], h("div", "", element));
}
