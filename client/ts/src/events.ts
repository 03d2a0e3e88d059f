import type { Amount, Amounts } from "./amount.js";
import { amount, amounts, map, object, optional } from "./decode.js";

/** Later releases may add types. */
export type EventType =
  | "resumed" | "paused" | "bought" | "started" | "stopped" | "collected" | "prestiged" | "redeemed" | "finished"
  | "granted" | "awarded" | "revoked" | "installed" | "closed" | "skipped" | "erased" | "restored"
  | "boost_expired" | "timer_expired" | "goal_reached" | "ended" | "rules_changed" | "items_installed"
  | (string & {});

/** One stored thing that happened to a player. */
export interface GameEvent {
  type: EventType;
  version: number;
  at: number;
  instance?: string;
  content?: string;
  item?: string;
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
  spent: Amounts;
  gained: Amounts;
  lost: Amounts;
  items: Amounts;
  taken: Amounts;
  shortfall: Amounts;
  report?: Report;
  callback?: Callback;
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

export const decodeEvent = object<GameEvent>({
  count: optional(amount),
  produced: map(amounts),
  spilled: map(amounts),
  spent: amounts,
  gained: amounts,
  lost: amounts,
  items: amounts,
  taken: amounts,
  shortfall: amounts,
  report: optional(object<Report>({ earned: amounts, expired: amounts })),
  callback: optional(object<Callback>({ staged: amounts })),
});
