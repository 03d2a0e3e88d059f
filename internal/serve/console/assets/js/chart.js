// Charts over time, drawn by uPlot in the page's colours.
import { h } from "./dom.js";
import { timestamp } from "./format.js";

/** Reads a colour at each drawing, so that it follows light and dark. @param {string} name */
export const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {number} i @param {string} label @param {import("uplot").Series} [more] @returns {import("uplot").Series} */
export const series = (i, label, more) => ({ label, stroke: colour(`series-${i % 6}`), width: 2, points: { show: false }, ...more });

/** @type {import("uplot").Scale.Range} */
const fromZero = (_, __, max) => [0, max > 0 ? max * 1.1 : 1];

/** @param {number} exponent */
const power = (exponent) => (exponent >= 0 && exponent < 4 ? (10 ** exponent).toLocaleString("en-US") : `1e${exponent}`);

/** For data that is logarithms, as an amount may be too large for a number. @type {{yScale: import("uplot").Scale, y: import("uplot").Axis}} */
export const logAxis = {
  yScale: { range: (_, min, max) => [Math.min(Math.floor(min ?? 0), 0), Math.max((max ?? 0) * 1.12, 1) + 0.2] },
  y: { size: 54, incrs: [1, 2, 3, 6, 12, 25, 50, 100, 250, 500, 1000], values: (_, ticks) => ticks.map(power) },
};

// For each step between ticks: the format, and what to add when the year, month, day, hour or minute changes.
const ticks = [
  [86_400_000 * 28, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
  [86_400_000, "{D} {MMM}", null, null, null, null, null, null, 1],
  [60_000, "{HH}:{mm}", "\n{D} {MMM}", null, "\n{D} {MMM}", null, null, null, 1],
  [1000, "{HH}:{mm}:{ss}", null, null, null, null, null, null, 1],
  [1, ":{ss}.{fff}", null, null, null, null, null, null, 1],
];

/**
 * The chart follows its element's width, until the signal ends it.
 * @param {AbortSignal} signal
 * @param {{label: string, series: import("uplot").Series[], data: import("uplot").AlignedData, height?: number,
 *   x?: import("uplot").Axis, y?: import("uplot").Axis, xScale?: import("uplot").Scale, yScale?: import("uplot").Scale,
 *   clock?: string, when?: (ms: number) => string, hooks?: import("uplot").Hooks.Arrays}} options
 */
export function chart(signal, { label, series, data, height = 210, x, y, xScale, yScale, clock = "UTC", when = timestamp, hooks = {} }) {
  const element = h("div", { class: "chart", role: "group", "aria-label": label });
  const axis = { stroke: colour("soft"), font: "12px Inter, system-ui, sans-serif", ticks: { show: false } };
  const plot = new uPlot({
    width: 300, height, ms: 1, hooks, padding: [10, 16, 0, 0],
    tzDate: (ms) => uPlot.tzDate(new Date(ms), "Etc/UTC"),
    scales: { x: { ...xScale }, y: { range: fromZero, ...yScale } },
    axes: [{ ...axis, grid: { show: false }, space: 75, size: 38, values: ticks, ...x }, { ...axis, grid: { stroke: colour("line"), width: 1 }, ...y }],
    legend: { markers: { width: 0, fill: (_, i) => `var(--series-${(i + 5) % 6})` } },
    cursor: { y: false },
    series: [{ label: clock, value: (_, ms) => (ms === null ? "–" : when(ms)) }, ...series],
  }, data, element);

  // Waiting for a frame keeps the new size from setting the observer off within its own turn.
  const observer = new ResizeObserver(() => requestAnimationFrame(() => {
    if (element.clientWidth && element.clientWidth !== plot.width) plot.setSize({ width: element.clientWidth, height });
  }));
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const redraw = () => plot.redraw();
  const end = () => {
    observer.disconnect();
    dark.removeEventListener("change", redraw);
    plot.destroy();
  };
  observer.observe(element);
  dark.addEventListener("change", redraw);
  if (signal.aborted) queueMicrotask(end);
  else signal.addEventListener("abort", end);
  return { element, plot };
}
