// The game file in force, with its defaults filled in. Durations are milliseconds.
import type { Amount, Amounts } from "./amount.js";

/** What the game file says for clients to show. */
export interface Label {
  name?: string;
  meta?: unknown;
}

/** The text of each amount that is a formula, by id. The state has what they come to. */
export type Formulas = Record<string, string>;

export type Period = "day" | "week" | "month";

export interface Rules extends Label {
  hash: string;
  /** The default instance. */
  firstContent: string;
  game: string;
  tick: number;
  timezone?: string;
  /** When a day begins, after local midnight. */
  day_starts?: number;
  currencies: Record<string, { start: Amount; was?: string; name?: string; meta?: unknown }>;
  contents: Record<string, Content>;
  /** The keys of a player's data, each with its most bytes as JSON. */
  data?: Record<string, { size: number; write: "player" | "backend" }>;
}

export interface Content extends Label {
  offline: { after: number; rate: Amount; cap?: number; actions?: number };
  currencies: Record<string, CurrencyRules>;
  generators: Record<string, GeneratorRules>;
  upgrades: Record<string, UpgradeRules>;
  boosts: Record<string, BoostRules>;
  timers: Record<string, TimerRules>;
  goals: Record<string, GoalRules>;
  offers: Record<string, OfferRules>;
  tables?: Record<string, TableRules>;
  boards?: Record<string, BoardRules>;
  effects?: Effect[];
  prestige?: { currency: string; from: string; scale: Amount; divisor: Amount; power: string };
  milestones: Milestone[];
  groups?: string[];
  requires: Amounts;
  install?: "backend";
  schedule?: { start: number; duration: number; every?: number; duration_months?: number; every_months?: number };
  final: { earned: Amounts; count: Amounts; reward: Amounts }[];
}

interface AnyItem extends Label {
  /** The id whose state the item takes over. */
  was?: string;
  tags?: string[];
}

export interface ItemRules extends AnyItem {
  keep: boolean;
  requires: Amounts;
  /** Absent if the item is not for sale. */
  cost?: Amounts;
  cost_formulas?: Formulas;
  when?: string;
}

export interface CurrencyRules extends AnyItem {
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
  mode: "auto" | "start" | "collect" | "flow" | "repeat";
  /** What a unit of a flow or a repeat generator uses up in a cycle. */
  uses?: Amounts;
  priority?: number;
  stoppable?: boolean;
  slot?: string;
  holds: Amount;
  milestones: Milestone[];
  refund?: Amount;
  drops?: { one_in: number; reward: Amounts }[];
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
  reward_formulas?: Formulas;
  continuous: boolean;
  repeat: boolean;
  autostart: boolean;
  refill?: boolean;
  /** The action that it tries for the player at each end. */
  do?: { action: string; item?: string; count?: string };
  /** It sends no ticks and, if it repeats, its ends come only with the player's next events. */
  quiet?: boolean;
  finish?: { cost: Amounts; per?: number };
}

export interface GoalRules extends AnyItem {
  earned: Amounts;
  count: Amounts;
  effects: Effect[];
  reward: Amounts;
  reward_formulas?: Formulas;
  requires?: Amounts;
  since?: { earned: Amounts; spent: Amounts; done: Amounts };
  when?: string;
  every?: Period;
}

export interface OfferRules extends AnyItem {
  requires: Amounts;
  cost: Amounts;
  reward: Amounts;
  cooldown?: number;
  daily_limit?: number;
  backend?: boolean;
  warp?: number;
  double?: boolean;
  cost_formulas?: Formulas;
  reward_formulas?: Formulas;
  when?: string;
  /** A limit for each day is in `daily_limit`. */
  limit?: { count: number; per?: Period };
  charges?: number;
  schedule?: Content["schedule"];
  earns?: boolean;
  reset?: string[];
  /** Its ids in the stores. */
  products?: { store: "apple" | "google" | "admob"; id: string }[];
  non_consumable?: boolean;
}

export interface TableRules extends AnyItem {
  entries: TableEntry[];
}

export interface TableEntry extends Label {
  weight: Amount;
  /** Its share of the weights, as a decimal such as "0.05". `within` makes it come more often. */
  odds: string;
  within?: number;
  reward: Amounts;
  reward_formulas?: Formulas;
}

export interface BoardRules extends Label {
  /** One of these is the score. */
  earned?: string;
  has?: string;
  every?: Period;
  schedule?: Content["schedule"];
  groups_of?: number;
  prizes: { from: number; to: number; reward: Amounts }[];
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
  payout_formula?: string;
  bonus_formula?: string;
  speed_formula?: string;
}
