// The game file in force, with its defaults filled in. Durations are milliseconds.
import type { Amount, Amounts } from "./amount.js";

export interface Rules {
  hash: string;
  /** The default instance. */
  firstContent: string;
  game: string;
  tick: number;
  timezone?: string;
  currencies: Record<string, { start: Amount } & Renamable>;
  contents: Record<string, Content>;
}

export interface Content {
  offline: { after: number; rate: Amount; cap?: number };
  currencies: Record<string, CurrencyRules>;
  generators: Record<string, GeneratorRules>;
  upgrades: Record<string, UpgradeRules>;
  boosts: Record<string, BoostRules>;
  timers: Record<string, TimerRules>;
  goals: Record<string, GoalRules>;
  offers: Record<string, OfferRules>;
  prestige?: { currency: string; from: string; scale: Amount; divisor: Amount; power: string };
  milestones: Milestone[];
  groups?: string[];
  requires: Amounts;
  install?: "backend";
  schedule?: { start: number; duration: number; every?: number; duration_months?: number; every_months?: number };
  final: { earned: Amounts; count: Amounts; reward: Amounts }[];
}

interface Renamable {
  /** The id whose state the item takes over. */
  was?: string;
}

export interface ItemRules extends Renamable {
  keep: boolean;
  requires: Amounts;
  /** Absent if the item is not for sale. */
  cost?: Amounts;
}

export interface CurrencyRules extends Renamable {
  keep: boolean;
  start: Amount;
  max: Amount;
  effects: Effect[];
}

export interface GeneratorRules extends ItemRules {
  growth: Amount;
  start: Amount;
  cycle: number;
  pays: Amounts;
  mode: "auto" | "start" | "collect";
  holds: Amount;
  milestones: Milestone[];
}

export interface UpgradeRules extends ItemRules {
  growth: Amount;
  max_level: number;
  effects: Effect[];
}

export interface BoostRules extends ItemRules {
  duration: number;
  stacking: "extend" | "refresh" | "stack";
  max_duration: number;
  max_stacks: number;
  effects: Effect[];
}

export interface TimerRules extends ItemRules {
  duration: number;
  reward: Amounts;
  continuous: boolean;
  repeat: boolean;
  autostart: boolean;
  refill?: boolean;
  /** It sends no ticks and, if it repeats, its ends come only with the player's next events. */
  quiet?: boolean;
  finish?: { cost: Amounts; per?: number };
}

export interface GoalRules extends Renamable {
  earned: Amounts;
  count: Amounts;
  effects: Effect[];
  reward: Amounts;
}

export interface OfferRules extends Renamable {
  requires: Amounts;
  cost: Amounts;
  reward: Amounts;
  cooldown?: number;
  daily_limit?: number;
  backend?: boolean;
  warp?: number;
  double?: boolean;
}

export interface Milestone {
  at: Amount;
  effects: Effect[];
}

export interface Effect {
  target?: string[];
  payout: Amount;
  bonus: Amount;
  speed: Amount;
  automate: boolean;
  group?: string;
  cost?: Amount;
  max: Amounts;
  offline_cap?: number;
  offline_rate?: Amount;
}
