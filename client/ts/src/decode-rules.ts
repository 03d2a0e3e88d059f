import { amount, amounts, list, map, object, optional } from "./decode.js";
import type * as R from "./rules.js";

const effects = list(object<R.Effect>({
  payout: amount, bonus: amount, speed: amount, cost: optional(amount), max: amounts, offline_rate: optional(amount),
}));
const milestones = list(object<R.Milestone>({ at: amount, effects }));
const item = { requires: amounts, cost: optional(amounts) };

const content = object<R.Content>({
  offline: object<R.Content["offline"]>({ rate: amount }),
  currencies: map(object<R.CurrencyRules>({ start: amount, max: amount, effects })),
  generators: map(object<R.GeneratorRules>({ ...item, growth: amount, start: amount, pays: amounts, holds: amount, milestones })),
  upgrades: map(object<R.UpgradeRules>({ ...item, growth: amount, effects })),
  boosts: map(object<R.BoostRules>({ ...item, effects })),
  timers: map(object<R.TimerRules>({
    ...item, reward: amounts, finish: optional(object<NonNullable<R.TimerRules["finish"]>>({ cost: amounts })),
  })),
  goals: map(object<R.GoalRules>({ earned: amounts, count: amounts, effects, reward: amounts })),
  offers: map(object<R.OfferRules>({ requires: amounts, cost: amounts, reward: amounts })),
  prestige: optional(object<NonNullable<R.Content["prestige"]>>({ scale: amount, divisor: amount })),
  milestones,
  requires: amounts,
  schedule: optional(object<NonNullable<R.Content["schedule"]>>({})),
  final: list(object<R.Content["final"][number]>({ earned: amounts, count: amounts, reward: amounts })),
});

const game = object<Omit<R.Rules, "hash" | "firstContent">>({
  currencies: map(object<R.Rules["currencies"][string]>({ start: amount })),
  contents: map(content),
});

/** Reads the text of a reply to `rules`. */
export function decodeRules(text: string): R.Rules {
  const reply = JSON.parse(text) as { rules: string; game: unknown };
  // JavaScript moves keys such as "2" to the front of an object, so only the text tells which content is first.
  const firstContent = /"contents":\s*\{\s*"([\w-]+)":\s*\{/.exec(text)?.[1];
  if (firstContent === undefined) throw new Error("the game's rules list no content");
  return { ...game(reply.game), hash: reply.rules, firstContent };
}
