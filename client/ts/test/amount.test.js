import assert from "node:assert/strict";
import { test } from "node:test";
import { formatAmount, formatShort, parseAmount } from "../dist/index.js";

test("the short form is that of the Go package, and never rounds up", () => {
  for (const [text, want] of [
    ["0", "0"], ["0.004", "0.004"], ["0.000001", "0.000001"], ["100", "100"], ["999.9999", "999.999"], ["1000", "1,000"],
    ["1250.5", "1,250.5"], ["999999.999", "999,999.99"], ["1259999", "1.25 million"], ["20000000000", "20 billion"],
    ["999".padEnd(36, "0"), "999 decillion"], ["1".padEnd(37, "0"), "1e36"], ["3409".padEnd(121, "0"), "3.4e120"],
    ["1".padEnd(3001, "0"), "1e3000"],
  ]) {
    assert.equal(formatShort(parseAmount(text)), want);
    assert.equal(formatAmount(parseAmount(text)), text);
  }
  assert.equal(formatShort(-1_500_000n), "-1.5");
});

test("only plain decimals are read", () => {
  for (const text of ["", "-1", "1e3", "0x10", " 1", "1.", "0.0000001"]) assert.throws(() => parseAmount(text), RangeError);
});
