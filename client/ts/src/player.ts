import { nuid } from "@nats-io/nats-core";
import { decodeRules } from "./decode-rules.js";
import { list } from "./decode.js";
import { Emitter } from "./emitter.js";
import { Refusal } from "./errors.js";
import { decodeEvent, type GameEvent, type Notice, type Report, type Tick } from "./events.js";
import { Link, type ConnectOptions, type Status } from "./link.js";
import { settle, type Request } from "./request.js";
import type { Rules } from "./rules.js";
import { decodeState, type State } from "./state.js";

const PATIENCE = 30_000;
const BEAT_PATIENCE = 6_000;

/** Whole units, not millionths. */
export type Count = number | bigint;

export interface ActionOptions {
  /** The default is the first content's. */
  instance?: string;
  /** An id of the caller's, such as that of an `Unsettled` action. */
  id?: string;
  /** A hash. The action is refused as `stale_rules` if the player's rules are others. */
  rules?: string;
}

export interface ForecastOptions {
  instance?: string;
  count?: Count;
  when?: Forecast["when"];
  /** Assume that the player never goes away. */
  present?: boolean;
}

export interface Forecast {
  when: "affordable" | "full" | "reached";
  /** On the player's clock, or null if it is not within 100 years. */
  at: number | null;
}

export interface Outcome {
  events: GameEvent[];
  state: State;
  report: Report | undefined;
  /** An earlier call with the caller's `id` did it. */
  duplicate: boolean;
}

export interface PlayerEvents {
  state: State;
  rules: Rules;
  /** In order, and at most once each. */
  event: GameEvent;
  /** These versions will not come as events. The state is read again. */
  gap: { from: number; to: number };
  /** One of this client's actions ended an absence. */
  welcome: Report & { away_since: number; instance: string };
  tick: Tick;
  notice: Notice;
  status: Status;
  /** Work in the background failed. */
  error: unknown;
}

/** One player's side of the protocol. Actions are sent one at a time, in the order of the calls. */
export class Player extends Emitter<PlayerEvents> {
  readonly #link: Link;
  readonly #patience: number;
  #rules: Rules;
  #state: State | undefined;
  #receivedAt = 0;
  #line: Promise<unknown> = Promise.resolve();
  /** The instances whose last action was a pause. */
  readonly #paused = new Set<string>();
  /** The versions of the last event passed on, and of the last welcome. */
  #seen = 0;
  #welcomed = 0;
  #syncing = false;
  #missedLive = false;

  /** Connects, and reads the rules and the state. It sends no action. */
  static async connect(options: ConnectOptions): Promise<Player> {
    const link = new Link(options);
    const patience = options.patience ?? PATIENCE;
    try {
      await link.open();
      const rules = await settle(link, { action: "rules" }, performance.now() + patience);
      const player = new Player(link, decodeRules(rules.text), patience);
      await player.readState();
      player.#seen = Math.max(player.#seen, player.state?.version ?? 0);
      return player;
    } catch (error) {
      await link.close();
      throw error;
    }
  }

  private constructor(link: Link, rules: Rules, patience: number) {
    super();
    this.#link = link;
    this.#rules = rules;
    this.#patience = patience;
    link.on("live", (text) => this.#hear(text));
    link.on("error", (error) => this.emit("error", error));
    link.on("status", (status) => {
      this.#missedLive = true;
      this.emit("status", status);
      void this.#sync();
    });
  }

  get id(): string {
    return this.#link.player;
  }

  get status(): Status {
    return this.#link.status;
  }

  get rules(): Rules {
    return this.#rules;
  }

  /** The newest state, or undefined before the player's first action. */
  get state(): State | undefined {
    return this.#state;
  }

  /** The milliseconds since `state` arrived. */
  get stateAge(): number {
    return performance.now() - this.#receivedAt;
  }

  /** Makes the player present. */
  resume(options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "resume" }, options);
  }

  /** Makes the player away. */
  pause(options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "pause" }, options);
  }

  /** Buys units of a generator, levels of an upgrade, or one boost. */
  buy(item: string, count: Count | "max" = 1, options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "buy", item, count: String(count) }, options);
  }

  /** Starts a timer, or one cycle of a generator. */
  start(item: string, options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "start", item }, options);
  }

  /** Cancels a timer. */
  stop(item: string, options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "stop", item }, options);
  }

  /** Credits what a generator holds. */
  collect(item: string, options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "collect", item }, options);
  }

  /** Resets the instance for its prestige currency. */
  prestige(options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "prestige" }, options);
  }

  /** Sells units of a generator that has a refund. */
  sell(item: string, count: Count | "max" = 1, options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "sell", item, count: String(count) }, options);
  }

  /** Pays for an offer and takes its reward, `count` times or not at all. The options may stand in place of the count. */
  redeem(item: string, count?: Count | "max" | ActionOptions, options?: ActionOptions): Promise<Outcome> {
    if (count === undefined || typeof count === "object") return this.#act({ action: "redeem", item }, count ?? options);
    return this.#act({ action: "redeem", item, count: String(count) }, options);
  }

  /** Pays to end a running timer now. */
  finish(item: string, options?: ActionOptions): Promise<Outcome> {
    return this.#act({ action: "finish", item }, options);
  }

  /** Sends a `resume`, unless the instance is paused. It looks only when its turn comes, so it never undoes a pause. */
  beat(instance = this.#rules.firstContent): Promise<Outcome | undefined> {
    return this.#inTurn(async () => {
      if (this.#paused.has(instance)) return undefined;
      return this.#send({ action: "resume", instance }, this.#deadline(Math.min(BEAT_PATIENCE, this.#patience)));
    });
  }

  /** Reads the state, which is undefined before the player's first action. */
  async readState(): Promise<State | undefined> {
    const before = this.#state;
    try {
      const state = decodeState((await settle(this.#link, { action: "state" }, this.#deadline())).state);
      // A read shows all that was acknowledged before it, so a lower version means a restored backup.
      if (before && before === this.#state && state.version < before.version) {
        this.#state = undefined;
        this.#seen = this.#welcomed = state.version;
      }
      this.#keep(state);
      return state;
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "unknown_player")) throw error;
      if (before && before === this.#state) {
        this.#state = undefined;
        this.#seen = this.#welcomed = 0;
      }
      return undefined;
    }
  }

  async readRules(): Promise<Rules> {
    const rules = decodeRules((await settle(this.#link, { action: "rules" }, this.#deadline())).text);
    if (rules.hash !== this.#rules.hash) {
      this.#rules = rules;
      this.emit("rules", rules);
    }
    return rules;
  }

  /** Reads when an item will be affordable, a currency full or a goal reached, if the player does nothing. */
  async forecast(item: string, { instance, count, when, present }: ForecastOptions = {}): Promise<Forecast> {
    const request = { action: "forecast", item, instance, count: count?.toString(), when, present, quiet: true };
    return (await settle(this.#link, request, this.#deadline())).forecast as Forecast;
  }

  /** Disconnects for good, with no pause. Requests under way end as `Unsettled`. */
  close(): Promise<void> {
    return this.#link.close();
  }

  #deadline(patience = this.#patience): number {
    return performance.now() + patience;
  }

  // The server remembers only so many ids, so one action is settled before the next is sent.
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#line.then(work);
    this.#line = result.catch(() => undefined);
    return result;
  }

  #act(request: Request, { instance, id, rules }: ActionOptions = {}): Promise<Outcome> {
    if ([instance, id, rules].includes("")) {
      return Promise.reject(new Refusal("bad_request", "an instance, id or hash of the rules is empty"));
    }
    const deadline = this.#deadline();
    const target = instance ?? this.#rules.firstContent;
    return this.#inTurn(async () => {
      // A pause counts even if it is never answered.
      if (request.action === "pause") this.#paused.add(target);
      const outcome = await this.#send({ ...request, instance, id, rules }, deadline);
      if (request.action !== "pause" && !outcome.state.instances[target]?.away) this.#paused.delete(target);
      return outcome;
    });
  }

  async #send(request: Request, deadline: number): Promise<Outcome> {
    const reply = await settle(this.#link, { ...request, id: request.id ?? nuid.next() }, deadline);
    const events = list(decodeEvent)(reply.events);
    const state = decodeState(reply.state);
    this.#keep(state);
    for (const event of events) this.#pass(event);
    const { report, version = 0, instance = "" } = events.find((event) => event.report) ?? {};
    if (report?.away_since !== undefined && version > this.#welcomed) {
      this.#welcomed = version;
      this.emit("welcome", { ...report, away_since: report.away_since, instance });
    }
    return { events, state, report, duplicate: request.id !== undefined && reply.duplicate === true };
  }

  #keep(state: State): void {
    const held = this.#state;
    if (held && (state.version - held.version || state.at - held.at) < 0) return;
    this.#state = state;
    this.#receivedAt = performance.now();
    this.emit("state", state);
    void this.#sync();
  }

  #hear(text: string): void {
    try {
      const message = JSON.parse(text) as { type: string; version?: number };
      if (message.type === "tick") this.emit("tick", message as Tick);
      else if (message.type === "notice") this.emit("notice", message as Notice);
      else if (message.version !== undefined) this.#pass(decodeEvent(message));
    } catch (error) {
      this.emit("error", error);
    }
  }

  #pass(event: GameEvent): void {
    if (event.type === "erased") {
      this.#missedLive = true;
    } else if (event.version <= this.#seen) {
      return;
    } else if (event.version > this.#seen + 1) {
      this.emit("gap", { from: this.#seen + 1, to: event.version - 1 });
    }
    this.#seen = event.version;
    this.emit("event", event);
    void this.#sync();
  }

  #stateIsBehind(): boolean {
    return this.#missedLive || this.#seen > (this.#state?.version ?? 0);
  }

  #rulesAreBehind(): boolean {
    return this.#state !== undefined && this.#state.rules !== this.#rules.hash;
  }

  /** Reads whatever is out of date, with one read under way at a time. */
  async #sync(): Promise<void> {
    if (this.#syncing) return;
    this.#syncing = true;
    for (let round = 0; this.status === "online" && (this.#stateIsBehind() || this.#rulesAreBehind()); round++) {
      if (round > 0) await this.#link.rest(Math.min(100 * round, 5_000));
      // The reply to an action under way may bring the state anyway.
      await this.#line;
      try {
        if (this.#stateIsBehind() || round > 0) {
          this.#missedLive = false;
          await this.readState();
        }
        if (this.#rulesAreBehind()) await this.readRules();
      } catch (error) {
        if (!this.#link.isClosed()) this.emit("error", error);
        if (error instanceof Refusal) break;
        this.#missedLive = true;
      }
    }
    this.#syncing = false;
  }
}
