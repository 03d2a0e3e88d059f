import type { Refusal } from "./errors.js";
import type { GameEvent, Report } from "./events.js";
import type { State } from "./state.js";

/** An action as the protocol has it. */
export interface Action {
  action: string;
  item?: string;
  /** A whole number, or "max". */
  count?: string;
  instance?: string;
  /** A hash. The action is refused as `stale_rules` if the player's rules are others. */
  rules?: string;
  /** For `call`: the custom action, and what its code gets. */
  name?: string;
  args?: object;
  /** For `set`. */
  data?: Record<string, unknown>;
}

/** An action that is not settled yet. */
export interface PendingAction extends Action {
  id: string;
  /** Those of a call of `batch`. */
  actions?: Action[];
  atomic?: boolean;
}

export interface Outcome {
  events: GameEvent[];
  state: State;
  report: Report | undefined;
  /** An earlier call with the caller's `id` did it. */
  duplicate: boolean;
}

/** What came of a custom action. */
export interface CallOutcome extends Outcome {
  /** What the studio's code gave back, if anything. */
  result: unknown;
}

/** What came of one action of a batch. */
export interface Result {
  events: GameEvent[];
  error?: Refusal;
}

export interface BatchOutcome {
  results: Result[];
  /** It is undefined if the player is new, and no action was accepted. */
  state: State | undefined;
  duplicate: boolean;
}

export function actionsOf(request: PendingAction): Action[] {
  return request.actions ?? [request];
}

/** Presence is about now. It is sent alone, and not kept for the next start of the app. */
export function isPresence({ action }: Action): boolean {
  return action === "resume" || action === "pause";
}
