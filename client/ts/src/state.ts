import type { Amount, Amounts } from "./amount.js";
import { amount, amounts, anyJson, map, object, optional, signedAmount } from "./decode.js";

/** A player at one instant. Times are Unix milliseconds on the player's clock. */
export interface State {
  player: string;
  version: number;
  at: number;
  /** The hash of the rules in force. */
  rules: string;
  banned?: boolean;
  /** The keys of the game file's `data` that have a value. */
  data?: Record<string, unknown>;
  /** Both are set for a player who takes part in an experiment. */
  experiment?: string;
  variant?: string;
  /** The shared currencies. */
  balances: Amounts;
  instances: Record<string, InstanceState>;
}

export interface InstanceState {
  content: string;
  last_activity: number;
  away: boolean;
  balances: Amounts;
  earned: Amounts;
  prestige_gain: Amount;
  generators: Record<string, GeneratorState>;
  upgrades: Record<string, UpgradeState>;
  /** Only those that are active. */
  boosts: Record<string, BoostState>;
  /** Only those that run. */
  timers: Record<string, TimerState>;
  offers: Record<string, OfferState>;
  /** The end of a limited-time event. */
  ends?: number;
  /** The currencies whose max an effect has raised. */
  max: Amounts;
  goals?: string[];
  /** What doubling would give. */
  last_absence: Amounts;
  /** What each locked item is missing. That is empty if only its `when` is 0. */
  locked: Record<string, Amounts>;
  /** What each boost, timer and offer that is not free would cost now, after discounts. */
  prices?: Record<string, Amounts>;
  /** The timers and offers that would give nothing now, or are used up for good, and so are refused. */
  at_limit?: string[];
  /** What each timer and offer whose reward has a formula would give now. */
  rewards?: Record<string, Amounts>;
  /** The goals that can be reached, and are not yet. */
  active_goals?: Record<string, GoalState>;
  /** The end of each goal's period. The first action after it resets the goal. */
  goal_resets?: Record<string, number>;
  tables?: Record<string, TableState>;
  /** How each balance now changes in a second, where there are flows or repeat generators. It may be below 0. */
  net?: Amounts;
  /** How often timers have acted since the last activity. */
  tries?: number;
}

export interface GoalState {
  /** From 0 to `ONE`. */
  progress: Amount;
  /** What its `since` has counted. */
  earned: Amounts;
  spent: Amounts;
  done: Amounts;
}

export interface TableState {
  draws: number;
  /** For each entry, the draws within which it must now come, or 0. */
  within?: number[];
}

export interface GeneratorState {
  count: Amount;
  /** That of one more; absent if there is none to buy. */
  price?: Amounts;
  payout: Amounts;
  speed: Amount;
  cycle: number;
  /** Milliseconds of the cycle. */
  progress: Amount;
  running: boolean;
  automated: boolean;
  held: Amounts;
  /** What selling one would give; absent if there is none to sell. */
  refund?: Amounts;
  /** What a cycle of a flow or a repeat generator would use up, if nothing ran short. */
  uses?: Amounts;
  /** How much of its work a running flow does, from 0 to `ONE`. */
  share?: Amount;
}

export interface UpgradeState {
  level: number;
  /** That of the next level; absent if there is none to buy, and empty if it is free. */
  price?: Amounts;
}

export interface BoostState {
  /** One for each copy, earliest first. */
  ends: number[];
}

export interface TimerState {
  ends: number;
  /** The price of ending it now. */
  finish?: Amounts;
}

export interface OfferState {
  ready?: number;
  left?: number;
  resets?: number;
  redeemed?: Amount;
  /** The periods in a row in which it was redeemed, up to this one or the last. */
  streak?: number;
  /** How many it holds, if it can hold several, and when the next comes. */
  charges?: number;
  recharges?: number;
  /** It is outside its schedule. Within it, `closes` is when that ends. */
  closed?: boolean;
  closes?: number;
}

const price = optional(amounts);

export const decodeState = object<State>({
  data: optional(map(anyJson)),
  balances: amounts,
  instances: map(object<InstanceState>({
    balances: amounts,
    earned: amounts,
    prestige_gain: amount,
    generators: map(object<GeneratorState>({
      count: amount, price, payout: amounts, speed: amount, progress: amount, held: amounts, refund: price,
      uses: price, share: optional(amount),
    })),
    upgrades: map(object<UpgradeState>({ price })),
    boosts: map(object<BoostState>({})),
    timers: map(object<TimerState>({ finish: price })),
    offers: map(object<OfferState>({ redeemed: optional(amount) })),
    max: amounts,
    last_absence: amounts,
    locked: map(amounts),
    prices: optional(map(amounts)),
    rewards: optional(map(amounts)),
    active_goals: optional(map(object<GoalState>({ progress: amount, earned: amounts, spent: amounts, done: amounts }))),
    goal_resets: optional(map(Number)),
    net: optional(map(signedAmount)),
    tables: optional(map(object<TableState>({}))),
  })),
});
