// The parts that pages are made of.
import { entries, fill, h, join } from "./dom.js";
import { instant, isCounted, isPlentiful, plain, short, timestamp, unit, words } from "./format.js";

/** @import {Child} from "./dom.js" */

/** Shows an amount in short, with every digit in its tooltip. @param {string} value @param {string} [id] */
export const amount = (value, id) => h("data", { value, title: value, "data-id": id }, short(value));

/** @param {string} id @param {string} value */
function quantity(id, value) {
  if (isCounted(id)) return [words(id), (value !== "1" || isPlentiful(id)) && [" ×", amount(value, id)]];
  return [amount(value, id), ` ${unit(id, value)}`];
}

/** @param {Amounts | undefined} map @param {string} [none] @returns {Child} */
export const amounts = (map, none = "") => (entries(map).length ? join(entries(map).map(([id, value]) => quantity(id, value)), ", ") : none);

/** @param {number} ms @param {(ms: number) => string} [show] */
export const time = (ms, show = timestamp) => h("time", { datetime: new Date(ms).toISOString(), title: new Date(ms).toISOString() }, show(ms));

/** A time that can be pasted to get the state just after it. @param {number} ms */
export const exactTime = (ms) => time(ms, instant);

/** @param {string} value */
export const playerInput = (value) =>
  h("input", { value, required: true, pattern: "\\s*[\\w\\-]{1,64}\\s*", title: "1 to 64 of A-Z a-z 0-9 _ -", autocapitalize: "off", spellcheck: "false", size: 28 });

/** @param {Child} text @param {"" | "good" | "bad" | "away" | "boost"} [tone] */
export const tag = (text, tone = "") => h("span", `tag ${tone}`, text);

/** @param {Child} name @param {Child} lede @param {Child[]} tools */
export const heading = (name, lede, ...tools) => h("div", "row spread", h("div", "", h("h1", "", name), h("p", "lede", lede)), tools);

/** @param {string} name @param {Child} note @param {Child[]} body */
export const card = (name, note, ...body) =>
  h("section", { class: "card", "aria-label": name }, h("div", "", h("h2", "", name), note && h("p", "soft", note)), body);

/** @param {string} what @param {Child[]} advice */
export const empty = (what, ...advice) => h("div", "empty", h("strong", "", what), advice.map((line) => h("p", "", line)));

/** @param {unknown} error */
export const message = (error) => plain(error instanceof Error ? error.message : String(error));

/** @param {unknown} error @param {() => unknown} [retry] */
export const problem = (error, retry) =>
  h("div", { class: "problem row spread", role: "alert" }, message(error), retry && h("button", { onclick: retry }, "Try again"));

/** @param {Child[][]} figures each a name, a value and perhaps a note */
export const stats = (figures) =>
  h("dl", "stats", figures.map(([name, value, note]) => h("div", "", h("dt", "", name), h("dd", "", value, note && [" ", h("small", "", note)]))));

/**
 * On a phone, a row of "records", or of over three columns, wraps and names its cells, so that none is hidden.
 * @param {string[]} columns @param {Child[][]} rows @param {"" | "records"} [kind]
 */
export const table = (columns, rows, kind = columns.length > 3 ? "records" : "") =>
  h("div", { class: "scroll", tabindex: 0 }, h("table", kind,
    h("thead", "", h("tr", "", columns.map((column) => h("th", { scope: "col" }, column)))),
    h("tbody", "", rows.map((row) => h("tr", "", row.map((cell, i) => h("td", { "data-label": columns[i] }, cell)))))));

/** @param {number} share */
export const bar = (share) => h("progress", { value: share, "aria-hidden": true });

/** @param {[Child, Child, number][]} rows each a name, a value and a share from 0 to 1 */
export const bars = (rows) =>
  h("ul", "bars", rows.map(([name, value, share]) => h("li", "", h("div", "row spread", h("span", "", name), h("span", "", value)), bar(share))));

/** @param {string} player @param {Record<string, string>} [query] */
export const playerLink = (player, query) => `#/player/${encodeURIComponent(player)}${query ? `?${new URLSearchParams(query)}` : ""}`;

/** @param {() => unknown} submit @param {Child[]} fields */
export function form(submit, ...fields) {
  const element = h("form", "row", fields);
  element.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return element;
}

/**
 * Returns a function that fills a place with what it loads, or with the error. The latest call wins.
 * @param {HTMLElement} place @param {() => Promise<Child>} load
 */
export function loader(place, load) {
  let latest = 0;
  return async function reload() {
    const turn = ++latest;
    place.ariaBusy = "true";
    if (!place.hasChildNodes()) fill(place, h("p", "soft", "Loading…"));
    const content = await load().catch((error) => problem(error, reload));
    if (turn !== latest) return;
    fill(place, content);
    place.ariaBusy = null;
  };
}

let toastTimer = 0;

/** @param {Child} text */
export function toast(text) {
  const place = /** @type {HTMLElement} */ (document.getElementById("toast"));
  fill(place, text);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => fill(place), 5000);
}
