import { amount, amounts, anyJson, list, map, object, optional } from "./decode.js";
import type * as R from "./rules.js";

const effects = list(object<R.Effect>({
  payout: amount, bonus: amount, speed: amount, cost: optional(amount), max: amounts, offline_rate: optional(amount),
}));
const milestones = list(object<R.Milestone>({ at: amount, effects }));
const formulas = optional(map(String));
const label = { meta: anyJson };
const item = { ...label, requires: amounts, cost: optional(amounts), cost_formulas: formulas };
const reward = { reward: amounts, reward_formulas: formulas };
const schedule = optional(object<NonNullable<R.Content["schedule"]>>({}));
const drops = optional(list(object<NonNullable<R.GeneratorRules["drops"]>[number]>({ reward: amounts })));
const since = optional(object<NonNullable<R.GoalRules["since"]>>({ earned: amounts, spent: amounts, done: amounts }));
const entries = list(object<R.TableEntry>({ ...label, ...reward, weight: amount }));
const prizes = list(object<R.BoardRules["prizes"][number]>({ reward: amounts }));

const content = object<R.Content>({
  ...label,
  offline: object<R.Content["offline"]>({ rate: amount }),
  currencies: map(object<R.CurrencyRules>({ ...label, start: amount, max: amount, effects })),
  generators: map(object<R.GeneratorRules>({
    ...item, growth: amount, start: amount, pays: amounts, holds: amount, milestones, refund: optional(amount), drops,
    uses: optional(amounts),
  })),
  upgrades: map(object<R.UpgradeRules>({ ...item, growth: amount, effects })),
  boosts: map(object<R.BoostRules>({ ...item, effects })),
  timers: map(object<R.TimerRules>({
    ...item, ...reward, do: optional(object<NonNullable<R.TimerRules["do"]>>({})),
    finish: optional(object<NonNullable<R.TimerRules["finish"]>>({ cost: amounts })),
  })),
  goals: map(object<R.GoalRules>({
    ...label, ...reward, earned: amounts, count: amounts, effects, requires: optional(amounts), since,
  })),
  offers: map(object<R.OfferRules>({
    ...item, ...reward, cost: amounts, schedule, limit: optional(object<NonNullable<R.OfferRules["limit"]>>({})),
    products: optional(list(object<NonNullable<R.OfferRules["products"]>[number]>({}))),
  })),
  tables: optional(map(object<R.TableRules>({ ...label, entries }))),
  boards: optional(map(object<R.BoardRules>({ ...label, schedule, prizes }))),
  effects: optional(effects),
  prestige: optional(object<NonNullable<R.Content["prestige"]>>({ scale: amount, divisor: amount })),
  milestones,
  requires: amounts,
  schedule,
  final: list(object<R.Content["final"][number]>({ earned: amounts, count: amounts, reward: amounts })),
});

const game = object<Omit<R.Rules, "hash" | "firstContent">>({
  ...label,
  currencies: map(object<R.Rules["currencies"][string]>({ ...label, start: amount })),
  contents: map(content),
  data: optional(map(object<NonNullable<R.Rules["data"]>[string]>({}))),
});

/** Reads the text of a reply to `rules`. */
export function decodeRules(text: string): R.Rules {
  const reply = JSON.parse(text) as { rules: string; game: unknown };
  // JavaScript moves keys such as "2" to the front of an object, so only the text tells which content is first.
  const firstContent = /"contents":\s*\{\s*"([\w-]+)":\s*\{/.exec(text)?.[1];
  if (firstContent === undefined) throw new Error("the game's rules list no content");
  return { ...game(reply.game), hash: reply.rules, firstContent };
}
