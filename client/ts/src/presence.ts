import { nuid } from "@nats-io/nats-core";
import { Unsettled } from "./errors.js";
import type { Player } from "./player.js";

const LONGEST_INTERVAL = 60_000;

/** The part of `document` that tells whether the player is looking. */
export interface Page {
  readonly visibilityState: string;
  addEventListener(type: "visibilitychange", listener: () => void): void;
  removeEventListener(type: "visibilitychange", listener: () => void): void;
}

export interface PresenceOptions {
  instance?: string;
  /** Milliseconds between heartbeats. The default is a third of `offline.after`, and at most a minute. */
  interval?: number;
  /** The default is `document`. With none, the player is always looking. */
  page?: Page;
}

/**
 * Resumes while the page is visible, pauses when it is hidden, and sends the heartbeat.
 * Listen for `welcome` first. It runs until the player is closed or the returned function is called.
 */
export function keepPresent(player: Player, options: PresenceOptions = {}): () => void {
  const { instance = player.rules.firstContent, page = typeof document === "undefined" ? undefined : document } = options;
  const visible = () => page?.visibilityState !== "hidden";
  // The latest change, until it is answered. It keeps its id, so that a report outlives an outage.
  let change: { action: "pause" | "resume"; id: string } | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let stopped = player.status === "closed";

  async function send(): Promise<void> {
    const sent = change;
    try {
      if (sent) await player[sent.action]({ instance, id: sent.id });
      else if (visible()) await player.beat(instance);
    } catch (error) {
      if (!stopped) player.emit("error", error);
      if (error instanceof Unsettled) return;
    }
    if (change === sent) change = undefined;
  }

  function interval(): number {
    const content = player.rules.contents[player.state?.instances[instance]?.content ?? instance];
    return options.interval ?? Math.min((content?.offline.after ?? Infinity) / 3, LONGEST_INTERVAL);
  }

  function step(): void {
    clearTimeout(timer);
    void send().then(() => {
      clearTimeout(timer);
      if (!stopped) timer = setTimeout(step, interval());
    });
  }

  function look(): void {
    change = { action: visible() ? "resume" : "pause", id: nuid.next() };
    step();
  }

  function stop(): void {
    stopped = true;
    clearTimeout(timer);
    page?.removeEventListener("visibilitychange", look);
    off();
    offEvent();
  }

  const off = player.on("status", (status) => {
    if (status === "closed") stop();
    else if (status === "online") step();
  });
  // A client that names no device pauses the player on all of them.
  const offEvent = player.on("event", (event) => {
    if (event.type === "paused" && !event.elsewhere && event.instance === instance && visible() && !change) step();
  });
  if (!stopped) {
    page?.addEventListener("visibilitychange", look);
    // A page that opens in the background is not yet a return.
    if (visible()) look();
  }
  return stop;
}
