import assert from "node:assert/strict";
import { test } from "node:test";
import { atLeast, duration, log10, ratio, short } from "../assets/js/format.js";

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
