import type { Amount } from "./amount.js";
import { amount, list, object, optional } from "./decode.js";

export interface BoardOptions {
  /** How many rows to read from the top: 10, or up to 100. */
  top?: number;
  /** How many on each side of the player's: 3, or up to 25. */
  around?: number;
  /** How many rounds before the latest. */
  back?: number;
  /** A group other than the player's own. */
  group?: number;
}

/** A part of one round of a leaderboard. On a board with groups, it is of one group. */
export interface Board {
  name: string;
  /** When the round began, and when it closes. Both are 0 for all time. */
  round: number;
  ends: number;
  /** The round has closed, and its ranks will not change. */
  final?: boolean;
  /** How many rounds before it can be read. */
  earlier?: number;
  group?: number;
  groups?: number;
  /** How many are ranked together. */
  players: number;
  top: Row[];
  /** Absent if the player is not among them. `around` has their row too. */
  own?: Row;
  around: Row[];
}

export interface Row {
  /** 1 more than the number of higher scores. */
  rank: number;
  player: string;
  /** The key `name` of their data. Another player wrote it, so show it as text. */
  name?: string;
  score: Amount;
  /** When they had that score. */
  at: number;
}

const row = object<Row>({ score: amount });

export const decodeBoard = object<Board>({ top: list(row), own: optional(row), around: list(row) });
