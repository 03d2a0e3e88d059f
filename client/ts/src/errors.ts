import type { Amounts } from "./amount.js";

/** Why a request was refused. A custom action has codes of its own, and later releases may add some. */
export type Code =
  | "already_running" | "at_limit" | "cannot_afford" | "cooling_down" | "locked" | "not_for_sale" | "not_open"
  | "not_owned" | "not_running" | "nothing_to_collect" | "nothing_to_double" | "nothing_to_gain"
  | "unknown_instance" | "unknown_item" | "wrong_item"
  | "bad_request" | "erased" | "forbidden" | "id_reused" | "stale_rules" | "unknown_player"
  | "already_claimed" | "already_linked" | "banned" | "invalid_purchase" | "pending_purchase" | "unauthorized"
  | "already_exists" | "call_failed" | "stale_version" | "unknown_name"
  | "unavailable" | "rate_limited"
  | (string & {});

/** The game said no. Match on `code`, as the message may change. */
export class Refusal extends Error {
  override name = "Refusal";

  /**
   * For `locked`, `missing` is how much of each requirement is lacking.
   * For an atomic batch, `index` is that of the action that was refused.
   */
  constructor(readonly code: Code, message: string, readonly missing: Amounts = {}, readonly index?: number) {
    super(message);
  }
}

/** No answer came in time, so the action may or may not have happened. Send it again with `id` to find out. */
export class Unsettled extends Error {
  override name = "Unsettled";

  constructor(readonly id: string | undefined, cause: unknown) {
    super(`no answer from the game${id === undefined ? "" : `, so request "${id}" may or may not have happened`}`, { cause });
  }
}

/** Guest sign-in answered with an HTTP error; 429 means too many attempts. */
export class SignInError extends Error {
  override name = "SignInError";

  constructor(readonly status: number, detail: string) {
    super(`guest sign-in failed with status ${status}: ${detail}`);
  }
}
