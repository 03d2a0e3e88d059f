// Compares the variants of an experiment.
import { h } from "./dom.js";
import { count, title } from "./format.js";
import { card, table, tag } from "./parts.js";

/** @param {Metric} metric @param {Figure} figure @param {"auto" | "exceptZero"} signDisplay */
function show(metric, { value, interval }, signDisplay) {
  const { format } = new Intl.NumberFormat("en-US", { signDisplay, style: metric.share ? "percent" : "decimal", maximumFractionDigits: metric.share ? 1 : 3 });
  return [format(value), " ", h("span", "soft", interval ? `[${interval.map(format).join(", ")}]` : "[too few]")];
}

/** @param {Metric} metric @param {Estimate} estimate */
function cell(metric, estimate) {
  const { players, difference } = estimate;
  if (!players) return h("span", "soft", "too early to say");
  const [low, high] = difference?.interval ?? [0, 0];
  return [
    h("div", "", show(metric, estimate, "auto")),
    difference && h("div", "", show(metric, difference, "exceptZero"), " ", low > 0 && tag("higher", "good"), high < 0 && tag("lower", "bad")),
  ];
}

/** @param {Experiment} experiment */
export const experimentCard = ({ id, variants, metrics }) => card(`Experiment: ${id}`,
  "Brackets hold 95% confidence intervals. A variant's second line is its difference from the control. Pinned players are left out.",
  table(["Metric", ...variants.map((variant) => variant.id)], [
    ["Players", ...variants.map((variant) => count(variant.players))],
    ...metrics.map((metric) => [title(metric.name), ...metric.estimates.map((estimate) => cell(metric, estimate))]),
  ]));
