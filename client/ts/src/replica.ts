// Keeps a player's state and rules up to date, and passes their events on in order.
import { Changes } from "./changes.js";
import { decodeRules } from "./decode-rules.js";
import { Emitter } from "./emitter.js";
import { Refusal } from "./errors.js";
import { decodeEvent, type GameEvent, type Notice, type Tick } from "./events.js";
import type { Link } from "./link.js";
import type { PlayerEvents } from "./player.js";
import { settle } from "./request.js";
import type { Rules } from "./rules.js";
import { decodeState, type State } from "./state.js";
import { RulesCache, type DeviceStorage } from "./storage.js";

export interface Held {
  state: State;
  /** On the clock of `performance.now`. */
  arrived: number;
}

export class Replica {
  readonly changes: Changes;
  rules: Rules;
  held: Held | undefined;
  readonly #link: Link;
  readonly #patience: number;
  readonly #cache: RulesCache;
  #listeners = new Emitter<PlayerEvents>();
  #settled = () => Promise.resolve();
  /** The versions of the last event passed on, and of the last welcome. */
  #seen: number;
  #welcomed = 0;
  #syncing = false;
  #missedLive = false;

  /** The state is read first, as it names the rules, which the storage may hold. */
  static async open(link: Link, patience: number, storage: DeviceStorage | undefined): Promise<Replica> {
    let missedLive = false;
    const offs = [link.on("live", () => (missedLive = true)), link.on("status", () => (missedLive = true))];
    const changes = new Changes(link);
    const state = await fetchState(changes, performance.now() + patience);
    const held = state && { state, arrived: performance.now() };
    const cache = new RulesCache(storage, link.game);
    const rules = cache.get(state?.rules, decodeRules) ?? await fetchRules(link, cache, performance.now() + patience);
    const replica = new Replica(link, patience, changes, cache, rules, held);
    for (const off of offs) off();
    replica.#missedLive = missedLive;
    return replica;
  }

  private constructor(link: Link, patience: number, changes: Changes, cache: RulesCache, rules: Rules, held: Held | undefined) {
    this.changes = changes;
    this.rules = rules;
    this.held = held;
    this.#link = link;
    this.#patience = patience;
    this.#cache = cache;
    this.#seen = held?.state.version ?? 0;
    link.on("live", (text) => this.#hear(text));
    link.on("status", () => {
      this.#missedLive = true;
      void this.#sync();
    });
  }

  /** Tells the listeners of all that comes from now on. `settled` ends when no action's reply is on its way. */
  follow(listeners: Emitter<PlayerEvents>, settled: () => Promise<void>): void {
    this.#listeners = listeners;
    this.#settled = settled;
    void this.#sync();
  }

  /** Takes the reply to this client's actions. */
  take(state: State, events: GameEvent[]): void {
    this.#keep(state);
    for (const event of events) this.#pass(event);
    for (const { report, version, instance = "" } of events) {
      if (report?.away_since === undefined || version <= this.#welcomed) continue;
      this.#welcomed = version;
      const { boosts, timers } = state.instances[instance] ?? {};
      const over = Object.keys(report.expired).filter((id) => !boosts?.[id] && !timers?.[id]);
      this.#listeners.emit("welcome", { ...report, away_since: report.away_since, instance, over });
    }
  }

  async readState(): Promise<State | undefined> {
    const before = this.held;
    const state = await fetchState(this.changes, performance.now() + this.#patience);
    // A read shows all that was acknowledged before it, so a lower version means a restored backup.
    if (before && before === this.held && (state?.version ?? 0) < before.state.version) {
      this.held = undefined;
      this.#seen = this.#welcomed = state?.version ?? 0;
    }
    if (state) this.#keep(state);
    return state;
  }

  async readRules(): Promise<Rules> {
    const rules = await fetchRules(this.#link, this.#cache, performance.now() + this.#patience);
    if (rules.hash !== this.rules.hash) {
      this.rules = rules;
      this.#listeners.emit("rules", rules);
    }
    return rules;
  }

  #keep(state: State): void {
    const held = this.held?.state;
    if (held && (state.version - held.version || state.at - held.at) < 0) return;
    this.held = { state, arrived: performance.now() };
    this.#listeners.emit("state", state);
    void this.#sync();
  }

  #hear(text: string): void {
    try {
      const message = JSON.parse(text) as { type: string; version?: number };
      if (message.type === "tick") this.#listeners.emit("tick", message as Tick);
      else if (message.type === "notice") this.#listeners.emit("notice", message as Notice);
      else if (message.version !== undefined) this.#pass(decodeEvent(message));
    } catch (error) {
      this.#listeners.emit("error", error);
    }
  }

  #pass(event: GameEvent): void {
    if (event.type === "erased") {
      this.#missedLive = true;
    } else if (event.version <= this.#seen) {
      return;
    } else if (event.version > this.#seen + 1) {
      this.#listeners.emit("gap", { from: this.#seen + 1, to: event.version - 1 });
    }
    this.#seen = event.version;
    this.#listeners.emit("event", event);
    void this.#sync();
  }

  #stateIsBehind(): boolean {
    return this.#missedLive || this.#seen > (this.held?.state.version ?? 0);
  }

  #rulesAreBehind(): boolean {
    return this.held !== undefined && this.held.state.rules !== this.rules.hash;
  }

  /** Reads whatever is out of date, with one read under way at a time. */
  async #sync(): Promise<void> {
    if (this.#syncing) return;
    this.#syncing = true;
    for (let round = 0; this.#link.status === "online" && (this.#stateIsBehind() || this.#rulesAreBehind()); round++) {
      if (round > 0) await this.#link.rest(Math.min(100 * round, 5_000));
      // The reply to an action under way may bring the state anyway.
      await this.#settled();
      try {
        if (this.#stateIsBehind() || round > 0 && this.#rulesAreBehind()) {
          this.#missedLive = false;
          await this.readState();
        }
        if (this.#rulesAreBehind()) await this.readRules();
      } catch (error) {
        if (!this.#link.isClosed()) this.#listeners.emit("error", error);
        if (error instanceof Refusal) break;
        this.#missedLive = true;
      }
    }
    this.#syncing = false;
  }
}

async function fetchState(changes: Changes, deadline: number): Promise<State | undefined> {
  try {
    return decodeState((await changes.settle({ action: "state" }, deadline)).state);
  } catch (error) {
    if (error instanceof Refusal && error.code === "unknown_player") return undefined;
    throw error;
  }
}

async function fetchRules(link: Link, cache: RulesCache, deadline: number): Promise<Rules> {
  const { text } = await settle(link, { action: "rules" }, deadline);
  cache.put(text);
  return decodeRules(text);
}
