// Amounts, times and lengths for people. An amount is a decimal string that a number may not hold.
import { entries, own } from "./dom.js";

const scales = ["million", "billion", "trillion", "quadrillion", "quintillion", "sextillion", "septillion", "octillion", "nonillion", "decillion"];

/** @param {string} whole @param {string} fraction @param {number} keep */
function withFraction(whole, fraction, keep) {
  const kept = fraction.slice(0, keep).replace(/0+$/, "");
  return kept ? `${whole}.${kept}` : whole;
}

/** Cuts digits off and never rounds up, as the command line does. @param {string} amount */
export function short(amount) {
  const [whole, fraction = ""] = amount.split(".");
  const digits = whole.length;
  const scale = Math.floor((digits - 1) / 3) - 2;
  const lead = ((digits - 1) % 3) + 1;
  if (digits <= 3) return withFraction(whole, fraction, whole === "0" ? 6 : 3);
  if (scale < 0) return withFraction(`${whole.slice(0, -3)},${whole.slice(-3)}`, fraction, 2);
  if (scale < scales.length) return `${withFraction(whole.slice(0, lead), whole.slice(lead), 2)} ${scales[scale]}`;
  return `${withFraction(whole[0], whole.slice(1), 2)}e${digits - 1}`;
}

/** It is -Infinity for 0. @param {string} amount */
export function log10(amount) {
  const [whole] = amount.split(".");
  return whole.length <= 15 ? Math.log10(Number(amount)) : Math.log10(Number(whole.slice(0, 15))) + whole.length - 15;
}

/** @param {string} part @param {string} whole */
export const ratio = (part, whole) => (whole === "0" ? 0 : 10 ** (log10(part) - log10(whole)));

/** @param {string} amount */
function millionths(amount) {
  const [whole, fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(6, "0"));
}

/** @param {string} a @param {string} b */
export const atLeast = (a, b) => millionths(a) >= millionths(b);

/** It is never below 0. @param {string} a @param {string} b */
export function minus(a, b) {
  const digits = String(atLeast(a, b) ? millionths(a) - millionths(b) : 0n).padStart(7, "0");
  return withFraction(digits.slice(0, -6), digits.slice(-6), 6);
}

/** @type {[string, number][]} */
const units = [["d", 86_400_000], ["h", 3_600_000], ["m", 60_000], ["s", 1000]];

/** Gives the two largest units, as in "3h 20m". @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return ms > 0 ? `${Number(ms.toPrecision(3))}ms` : "0s";
  if (ms < 10_000) return `${Math.floor(ms / 100) / 10}s`;
  const i = units.findIndex(([, size]) => ms >= size);
  const [[unit, size], next] = [units[i], units[i + 1]];
  const rest = next ? Math.floor((ms % size) / next[1]) : 0;
  return `${Math.floor(ms / size)}${unit}${rest ? ` ${rest}${next[0]}` : ""}`;
}

/** @param {number} ms */
export const countdown = (ms) => duration(Math.max(Math.ceil(ms / 1000), 0) * 1000);

/** In UTC, like every time in the console. @param {number} ms */
export const timestamp = (ms) => new Date(ms).toISOString().replace("T", " ").slice(0, -5);

/** To the millisecond, which tells one event from the next. @param {number} ms */
export const instant = (ms) => new Date(ms).toISOString().replace("T", " ").slice(0, -1);

/** @param {number} n */
export const count = (n) => n.toLocaleString("en-US", { maximumFractionDigits: 2 });

/** @param {number} share */
export const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${Number((share * 100).toFixed(1))}%`);

export const kinds = /** @type {const} */ (["currencies", "generators", "upgrades", "boosts", "timers", "offers", "goals", "tables"]);

/** @param {Content} content @param {string} id */
export const itemOf = (content, id) => kinds.map((kind) => own(content[kind], id)).find(Boolean);

/** The ids of the game's currencies, which are measured where other items are counted. @type {Set<string>} */
const currencies = new Set();

/** The ids of which a player can have several. @type {Set<string>} */
const plentiful = new Set();

/** What the game file calls its contents and items. @type {Map<string, string>} */
const names = new Map();

/** Where two contents have one id, the name is that in the content at hand. @param {Game} game @param {Content} [atHand] */
export function learnNames(game, atHand = Object.values(game.contents)[0]) {
  const items = [...Object.values(game.contents), atHand].flatMap((content) => kinds.map((kind) => content[kind]));
  const boards = Object.values(game.contents).map((content) => content.boards);
  currencies.clear();
  for (const some of [game, ...Object.values(game.contents)]) Object.keys(some.currencies ?? {}).forEach((id) => currencies.add(id));
  plentiful.clear();
  for (const { generators, upgrades, tables } of Object.values(game.contents)) {
    const levelled = entries(upgrades).filter(([, upgrade]) => upgrade.max_level !== 1);
    for (const [id] of [...entries(generators), ...entries(tables), ...levelled]) plentiful.add(id);
  }
  names.clear();
  for (const [id, { name }] of [...boards, game.contents, game.currencies, ...items].flatMap((some) => Object.entries(some ?? {}))) {
    if (name) names.set(id, name);
    else names.delete(id);
  }
}

/** @param {string} id */
export const words = (id) => names.get(id) ?? id.replaceAll("_", " ");

/** @param {string} id */
export const title = (id) => words(id).replace(/^./, (first) => first.toUpperCase());

/** @param {string} id */
export const isCounted = (id) => currencies.size > 0 && !currencies.has(id);

/** @param {string} id */
export const isPlentiful = (id) => plentiful.has(id);

/** Takes the plural's ending off a name, as far as English spelling shows one. @param {string} name */
const singular = (name) => name.replace(/(?<=\p{L}{2}[^aeiou])ies$/u, "y").replace(/(?<=ss|sh|ch|x)es$|(?<=\p{L}[^sui])s$/u, "");

/** The name that follows an amount. @param {string} id @param {string} value */
export const unit = (id, value) => (value === "1" && !isCounted(id) ? singular(words(id)) : words(id));

/** Puts a message that the server wrote for programs into the page's words. @param {string} text */
export function plain(text) {
  const sizes = Object.fromEntries([...units, ["ms", 1]]);
  /** @param {string} length */
  const ms = (length) => [...length.matchAll(/(\d+)(ms|[dhms])/g)].reduce((sum, [, n, name]) => sum + Number(n) * sizes[name], 0);
  return text
    .replace(/(?<= in )(\d+(ms|[dhms]))+\b/g, (length) => countdown(ms(length)))
    .replace(/(?<![\d.,])1 (\w+)/g, (whole, id) => (currencies.has(id) ? `1 ${unit(id, "1")}` : whole));
}
