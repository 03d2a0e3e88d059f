/** An exact amount, count or factor, in millionths: 1.5 is `1_500_000n`. */
export type Amount = bigint;

/** Amounts by item id. A zero may be left out. */
export type Amounts = Record<string, Amount>;

export const ONE: Amount = 1_000_000n;

const DECIMALS = 6;
const SCALE_NAMES = [
  "million", "billion", "trillion", "quadrillion", "quintillion",
  "sextillion", "septillion", "octillion", "nonillion", "decillion",
];

/** Reads the protocol's form: a plain decimal with at most six places. */
export function parseAmount(text: string): Amount {
  if (!/^\d+(\.\d{1,6})?$/.test(text)) {
    throw new RangeError(`amount ${JSON.stringify(text.slice(0, 40))} is not a plain decimal with at most 6 places`);
  }
  const [whole = "", fraction = ""] = text.split(".");
  return BigInt(whole + fraction.padEnd(DECIMALS, "0"));
}

/** Gives every digit, with no exponent and no trailing zeros. */
export function formatAmount(amount: Amount): string {
  if (amount < 0n) return "-" + formatAmount(-amount);
  const digits = amount.toString().padStart(DECIMALS + 1, "0");
  return withFraction(digits.slice(0, -DECIMALS), digits.slice(-DECIMALS), DECIMALS);
}

/** Gives 0.004, 1,250.5, 1.25 million or 3.4e120. It cuts digits off, so it shows no more than there is. */
export function formatShort(amount: Amount): string {
  if (amount < 0n) return "-" + formatShort(-amount);
  const [whole = "", fraction = ""] = formatAmount(amount).split(".");
  const digits = whole.length;
  if (digits <= 3) return withFraction(whole, fraction, whole === "0" ? DECIMALS : 3);
  if (digits <= 6) return withFraction(`${whole.slice(0, -3)},${whole.slice(-3)}`, fraction, 2);
  const name = SCALE_NAMES[Math.floor((digits - 1) / 3) - 2];
  const lead = name ? ((digits - 1) % 3) + 1 : 1;
  return withFraction(whole.slice(0, lead), whole.slice(lead), 2) + (name ? ` ${name}` : `e${digits - 1}`);
}

function withFraction(whole: string, fraction: string, keep: number): string {
  const kept = fraction.slice(0, keep).replace(/0+$/, "");
  return kept ? `${whole}.${kept}` : whole;
}
