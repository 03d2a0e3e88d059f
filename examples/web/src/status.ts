import type { Player } from "@idlewell/client";
import { byId, setText } from "./dom.js";

/** An action that is answered sooner than this is not worth a word. */
const NOTICEABLE_WAIT = 700;
const LOOK_INTERVAL = 200;

/** Shows an outage, and the actions that wait for an answer. */
export function showStatus(player: Player): void {
  let oldest: { id: string | undefined; since: number } = { id: undefined, since: 0 };
  function show(): void {
    const { pending, status } = player;
    if (pending[0]?.id !== oldest.id) oldest = { id: pending[0]?.id, since: performance.now() };
    const isSlow = pending.length > 0 && performance.now() - oldest.since > NOTICEABLE_WAIT;
    const isOnline = status === "online";
    setText(byId("status"), isOnline && isSlow ? "no answer yet" : status);
    byId("status").classList.toggle("online", isOnline && !isSlow);
    const actions = pending.length === 1 ? "1 action waits" : `${pending.length} actions wait`;
    setText(byId("waiting"), isSlow ? `${actions} for the server, and will count once it answers.` : "");
  }
  show();
  setInterval(show, LOOK_INTERVAL);
}
