// Tells the player what went wrong. An error's own message is for developers, and goes only to the console.
import { Refusal, SignInError, type Code } from "@idlewell/client";
import { byId, setText } from "./dom.js";

const TOAST_TIME = 4_000;
const TOO_MANY_REQUESTS = 429;

const REFUSALS: Partial<Record<Code, string>> = {
  already_running: "That is running already.",
  at_limit: "You have all there is room for.",
  cannot_afford: "You cannot afford that yet.",
  cooling_down: "That is not ready again yet.",
  erased: "This player has been deleted.",
  locked: "That is still locked.",
  not_for_sale: "That is not for sale.",
  not_open: "That is not open now.",
  not_owned: "You have none of those.",
  not_running: "That is not running.",
  nothing_to_collect: "There is nothing to collect yet.",
  nothing_to_double: "There is nothing to double.",
  nothing_to_gain: "You would gain nothing yet.",
  stale_rules: "The game has just been updated. Look at the new price, and try again.",
};

let toastTimer: number | undefined;

function explain(error: unknown): string {
  if (error instanceof Refusal) return REFUSALS[error.code] ?? "That is not possible now.";
  if (error instanceof SignInError && error.status === TOO_MANY_REQUESTS) return "Many are signing in just now. You are next in a moment.";
  return "The game cannot be reached. Trying again.";
}

export function showTrouble(error: unknown): void {
  console.warn(error);
  setText(byId("toast"), explain(error));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_TIME);
}
