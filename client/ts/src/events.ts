import type { Amount, Amounts } from "./amount.js";
import { amount, amounts, anyJson, list, map, object, optional } from "./decode.js";

/** Later releases may add types. */
export type EventType =
  | "resumed" | "paused" | "bought" | "started" | "stopped" | "collected" | "prestiged" | "redeemed" | "finished"
  | "granted" | "awarded" | "revoked" | "installed" | "closed" | "skipped" | "erased" | "restored"
  | "boost_expired" | "timer_expired" | "goal_reached" | "ended" | "rules_changed" | "items_installed"
  | "renamed" | "rescheduled" | "sold" | "goal_activated" | "goal_reset" | "halted" | "caught_up"
  | "banned" | "unbanned" | "called" | "data_set" | "data_written" | "gifted" | "pinned" | "seated" | "imported"
  | "round_began" | "scored" | "notified"
  | (string & {});

/** One stored thing that happened to a player. */
export interface GameEvent {
  type: EventType;
  version: number;
  at: number;
  instance?: string;
  content?: string;
  item?: string;
  /** The timer that made this action for the player. */
  by?: string;
  /** The device that the player acted on. */
  device?: string;
  /** A pause left the player present, as they are playing on another device. */
  elsewhere?: boolean;
  count?: Amount;
  duration?: number;
  warp?: number;
  doubled?: boolean;
  until?: number;
  from?: string;
  to?: string;
  revision?: number;
  reason?: string;
  produced: Record<string, Amounts>;
  spilled: Record<string, Amounts>;
  /** What each instance's flows and repeat generators used up since the event before. */
  consumed?: Record<string, Amounts>;
  spent: Amounts;
  gained: Amounts;
  lost: Amounts;
  items: Amounts;
  taken: Amounts;
  shortfall: Amounts;
  /** The part of `produced` that is the reward of an offer with `earns`. */
  earned?: Amounts;
  /** By table, the entries that were drawn, counting from 0. */
  drawn?: Record<string, number[]>;
  report?: Report;
  callback?: Callback;
  transaction?: string;
  purchase?: Purchase;
  /** That of a custom action, a gift, a notice or a board. */
  name?: string;
  /** The player's from here on. */
  experiment?: string;
  variant?: string;
  /** The keys of the player's data that were written. null removes one. */
  data?: Record<string, unknown>;
  call?: Call;
  standing?: Standing;
  prize?: Prize;
}

/** What the code of a custom action staged. The event's ledger has what was paid, and what fitted. */
export interface Call {
  cost: Amounts;
  reward: Amounts;
  data?: Record<string, unknown>;
  result?: unknown;
}

/** The player's part in one round of a board. */
export interface Standing {
  board: string;
  round?: number;
  ends?: number;
  group?: number;
  score: Amount;
}

/** What a grant was won by. */
export interface Prize {
  board: string;
  round: number;
  rank: number;
}

/** What a store sold or refunded. The price is for the whole quantity. */
export interface Purchase {
  store: string;
  product: string;
  order?: string;
  quantity: number;
  price?: Amount;
  currency?: string;
  sandbox?: boolean;
  ad?: boolean;
}

interface Callback {
  staged: Amounts;
  failed?: "error" | "panic" | "overrun";
}

/** What happened in an instance since its last activity. */
export interface Report {
  from: number;
  /** Absent if the instance was not away, as at a heartbeat. */
  away_since?: number;
  to: number;
  earned: Amounts;
  expired: Amounts;
  /** The part of `earned` that came after `away_since`. */
  earned_away?: Amounts;
  /** The absence was shorter than `offline.after`. */
  brief?: boolean;
  /** Every other change to the instance's items and to shared currencies, but for `made`. */
  gained?: Amounts;
  lost?: Amounts;
  /** The units that chains made. */
  made?: Amounts;
  goals?: string[];
  /** The limited-time events that ended. */
  ended?: string[];
  /** The repeating timers in `expired` that gave nothing, and so are no news. */
  idle?: string[];
  /** The boosts and timers in `expired` that no longer run. The client works it out, for `welcome` only. */
  over?: string[];
  /** The backend's last 32 actions. Their amounts are in `gained` and `lost` too. */
  grants?: Grant[];
  /** When each currency reached its max, and each generator what it holds. */
  filled?: Record<string, number>;
  /** When the offline cap stopped the generators. */
  capped_since?: number;
  /** What flows and repeat generators used up, and when each currency first fell short. */
  consumed?: Amounts;
  ran_out?: Record<string, number>;
  /** When each repeat generator stopped for that reason. */
  halted?: Record<string, number>;
  /** How often timers acted, and whether they reached `offline.actions`. */
  tries?: number;
  out_of_tries?: boolean;
  /** What they bought. It is in `gained` too. */
  bought?: Amounts;
}

/** A grant, an award, a revoke or a gift. */
export interface Grant {
  type: EventType;
  at: number;
  item?: string;
  gained: Amounts;
  lost: Amounts;
  reason?: string;
  /** That of a gift to every player. */
  name?: string;
  prize?: Prize;
}

/** A step of a continuous timer. It is not stored. */
export interface Tick {
  type: "tick";
  at: number;
  instance: string;
  item: string;
  delta: number;
  elapsed: number;
  last: boolean;
}

/** What a studio's timer callback published. It is not stored. */
export interface Notice {
  type: "notice";
  at: number;
  instance: string;
  item: string;
  data: unknown;
}

const prize = optional(object<Prize>({}));

const decodeReport = object<Report>({
  earned: amounts,
  expired: amounts,
  earned_away: optional(amounts),
  gained: optional(amounts),
  lost: optional(amounts),
  made: optional(amounts),
  grants: optional(list(object<Grant>({ gained: amounts, lost: amounts, prize }))),
  filled: optional(map(Number)),
  consumed: optional(amounts),
  ran_out: optional(map(Number)),
  halted: optional(map(Number)),
  bought: optional(amounts),
});

export const decodeEvent = object<GameEvent>({
  count: optional(amount),
  produced: map(amounts),
  spilled: map(amounts),
  consumed: optional(map(amounts)),
  spent: amounts,
  gained: amounts,
  lost: amounts,
  items: amounts,
  taken: amounts,
  shortfall: amounts,
  earned: optional(amounts),
  drawn: optional(map(list(Number))),
  report: optional(decodeReport),
  callback: optional(object<Callback>({ staged: amounts })),
  purchase: optional(object<Purchase>({ price: optional(amount) })),
  data: optional(map(anyJson)),
  call: optional(object<Call>({ cost: amounts, reward: amounts, data: optional(map(anyJson)), result: anyJson })),
  standing: optional(object<Standing>({ score: amount })),
  prize,
});
