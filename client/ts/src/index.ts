export { Account, LinkConflict, type Payment, type Progress, type Session, type StorePurchase } from "./account.js";
export type { Action, BatchOutcome, CallOutcome, Outcome, PendingAction, Result } from "./actions.js";
export { formatAmount, formatShort, ONE, parseAmount, type Amount, type Amounts } from "./amount.js";
export { animate, project, type Frame, type GeneratorFrame, type InstanceFrame } from "./animate.js";
export type { Board, BoardOptions, Row } from "./board.js";
export { Refusal, SignInError, Unsettled, type Code } from "./errors.js";
export type { Estimate } from "./estimate.js";
export type { Call, EventType, GameEvent, Grant, Notice, Prize, Purchase, Report, Standing, Tick } from "./events.js";
export { deviceSecret, guestToken } from "./guest.js";
export type { ConnectOptions, Status, TokenSource } from "./link.js";
export { Player, type ActionOptions, type Count, type Forecast, type ForecastOptions, type PlayerEvents } from "./player.js";
export { keepPresent, type Page, type PresenceOptions } from "./presence.js";
export type * from "./rules.js";
export type {
  BoostState, GeneratorState, GoalState, InstanceState, OfferState, State, TableState, TimerState, UpgradeState,
} from "./state.js";
export type { DeviceStorage } from "./storage.js";
