// Estimates what flows do between replies.
import { ONE, type Amounts } from "./amount.js";
import { mapValues } from "./decode.js";
import type { Content } from "./rules.js";
import type { InstanceState } from "./state.js";

/**
 * Runs the flows at their present shares for `span` milliseconds, or until a store is empty, as the shares then change.
 * It takes what they use beyond what they pay out of `balances`, and returns what they pay beyond what they use.
 */
export function runFlows(instance: InstanceState, content: Content, balances: Amounts, span: bigint): Amounts {
  const perSecond = mapValues({}, () => 0n);
  for (const [id, flow] of Object.entries(instance.generators)) {
    if (content.generators[id]?.mode !== "flow" || flow.share === undefined) continue;
    const change = (amounts: Amounts, sign: bigint) => {
      for (const [currency, each] of Object.entries(amounts)) {
        const rate = (each * flow.speed * (flow.share ?? 0n) * 1000n) / (BigInt(flow.cycle) * ONE * ONE);
        perSecond[currency] = (perSecond[currency] ?? 0n) + sign * rate;
      }
    };
    change(flow.payout, 1n);
    change(flow.uses ?? {}, -1n);
  }
  // A store that is empty already has set the shares. Only their rounding makes it seem to fall.
  const falling = Object.entries(perSecond).filter(([id, rate]) => rate < 0n && (balances[id] ?? 0n) > 0n);
  let length = span;
  for (const [id, rate] of falling) {
    const lasts = ((balances[id] ?? 0n) * 1000n) / -rate;
    if (lasts < length) length = lasts;
  }
  for (const [id, rate] of falling) balances[id] = (balances[id] ?? 0n) + (rate * length) / 1000n;
  return mapValues(perSecond, (rate) => (rate > 0n ? (rate * length) / 1000n : 0n));
}
