import assert from "node:assert/strict";
import { test } from "node:test";
import { atLeast, duration, log10, minus, plain, ratio, short, unit, learnNames } from "../assets/js/format.js";

const huge = `3499${"0".repeat(397)}`;

test("amounts are cut short and never rounded up", () => {
  assert.deepEqual(["0", "0.000004", "12.3459", "1250.5", "999999.999", "1259000", huge].map(short),
    ["0", "0.000004", "12.345", "1,250.5", "999,999.99", "1.25 million", "3.49e400"]);
});

test("amounts compare past 1e308", () => {
  assert.equal(log10(huge).toFixed(3), "400.544");
  assert.equal(ratio(huge, `${huge}0`).toFixed(6), "0.100000");
  assert.ok(atLeast(`${huge}.000001`, huge) && !atLeast(huge, `${huge}.000001`));
});

test("a duration has its two largest units", () => {
  assert.deepEqual([0, 600, 1500, 96_000, 28_800_020, 90_061_000].map(duration), ["0s", "600ms", "1.5s", "1m 36s", "8h", "1d 1h"]);
});

test("one of a currency is singular, and the server's lengths are put plainly", () => {
  learnNames({ currencies: { gems: {} }, contents: { main: { offline: { after: 1, rate: "1" } } } });
  assert.deepEqual([unit("gems", "1"), unit("gems", "2"), minus("3.5", "1.25"), minus("1", "2")], ["gem", "gems", "2.25", "0"]);
  assert.equal(plain("chest is ready again in 19h59m59s215ms, for 1 gems of 11 gems"), "chest is ready again in 20h, for 1 gem of 11 gems");
});
