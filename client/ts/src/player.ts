import { nuid } from "@nats-io/nats-core";
import {
  actionsOf, isPresence, type Action, type BatchOutcome, type CallOutcome, type Outcome, type PendingAction,
} from "./actions.js";
import { decodeBoard, type Board, type BoardOptions } from "./board.js";
import { list } from "./decode.js";
import { Emitter } from "./emitter.js";
import { Refusal } from "./errors.js";
import { estimate, type Estimate } from "./estimate.js";
import { decodeEvent, type GameEvent, type Notice, type Report, type Tick } from "./events.js";
import { Queue, type Entry } from "./queue.js";
import { Link, type ConnectOptions, type Status } from "./link.js";
import { Replica, type Held } from "./replica.js";
import { newDevice, Outbox } from "./outbox.js";
import { refusalOf, settle } from "./request.js";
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

export interface PlayerEvents {
  state: State;
  rules: Rules;
  /** In order, and at most once each. */
  event: GameEvent;
  /** These versions will not come as events. The state is read again. */
  gap: { from: number; to: number };
  /** One of this client's actions ended an absence. */
  welcome: Report & { away_since: number; instance: string };
  /** The actions that are not settled have changed. */
  pending: readonly PendingAction[];
  tick: Tick;
  notice: Notice;
  status: Status;
  /** Work in the background failed, or an action from the outbox was refused. */
  error: unknown;
}

/** One player's side of the protocol. Actions are carried out in the order of the calls. */
export class Player extends Emitter<PlayerEvents> {
  readonly #link: Link;
  readonly #patience: number;
  readonly #replica: Replica;
  readonly #outbox: Outbox | undefined;
  readonly #device: string;
  readonly #queue = new Queue({
    send: (request, deadline) => this.#send(request, deadline),
    isTap: (request) => this.#isTap(request),
    note: (entries) => this.#notePending(entries),
    turn: (next) => (this.#beforeRequest = next && !isPresence(next) ? this.#replica.held : undefined),
  });
  /** The instances whose last action was a pause. */
  readonly #paused = new Set<string>();
  /** The state from before the request under way. A later one may or may not show what that request does. */
  #beforeRequest: Held | undefined;

  /** Connects, and reads the rules and the state. It sends no action, but those that the outbox holds. */
  static async connect(options: ConnectOptions): Promise<Player> {
    const link = new Link(options);
    const patience = options.patience ?? PATIENCE;
    try {
      await link.open();
      const replica = await Replica.open(link, patience, options.storage);
      const outbox = options.storage && await Outbox.open(options.storage, link.game, link.player);
      return new Player(link, patience, replica, outbox);
    } catch (error) {
      await link.close();
      throw error;
    }
  }

  private constructor(link: Link, patience: number, replica: Replica, outbox: Outbox | undefined) {
    super();
    this.#link = link;
    this.#patience = patience;
    this.#replica = replica;
    this.#outbox = outbox;
    this.#device = outbox?.device ?? newDevice();
    link.on("error", (error) => this.emit("error", error));
    link.on("status", (status) => this.emit("status", status));
    replica.follow(this, () => this.#queue.settled);
    this.#queue.restore((outbox?.found ?? []).map((stored) => ({
      ...stored, deadline: Infinity, isRestored: true,
      resolve: () => undefined,
      reject: (error) => link.isClosed() || this.emit("error", error),
    })));
    // The caller gets to add listeners first.
    if (this.#queue.entries.length > 0) setTimeout(() => this.#queue.go());
  }

  get id(): string {
    return this.#link.player;
  }

  get status(): Status {
    return this.#link.status;
  }

  get rules(): Rules {
    return this.#replica.rules;
  }

  /** The newest state, or undefined before the player's first action. */
  get state(): State | undefined {
    return this.#replica.held?.state;
  }

  /** The milliseconds since `state` arrived. */
  get stateAge(): number {
    return performance.now() - (this.#replica.held?.arrived ?? 0);
  }

  /** The actions that are not settled, oldest first, but for `resume` and `pause`. */
  get pending(): readonly PendingAction[] {
    return this.#queue.entries.map((entry) => entry.request).filter((request) => !isPresence(request));
  }

  /** Gives what to draw now: the state run up to this instant, with what the pending actions will most likely do. */
  estimate(): Estimate | undefined {
    const held = this.#beforeRequest ?? this.#replica.held;
    // What an earlier run of the app has sent may be in the state already.
    const unseen = this.#queue.entries.filter((entry) => !entry.isRestored || entry.sending === undefined);
    const actions = unseen.flatMap((entry) => actionsOf(entry.request));
    return held && estimate(held.state, this.rules, performance.now() - held.arrived, actions);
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

  /** Sends a custom action, which a studio's own code decides. */
  async call(name: string, args?: object, options?: ActionOptions): Promise<CallOutcome> {
    const outcome = await this.#act({ action: "call", name, args: args && frozen(args) }, options);
    return { ...outcome, result: outcome.events.find((event) => event.call)?.call?.result };
  }

  /** Writes keys of the player's data, such as `name`. null removes one. It does not make them present. */
  async set(data: Record<string, unknown>, options?: Omit<ActionOptions, "instance">): Promise<Outcome> {
    return this.#act({ action: "set", data: frozen(data) }, options);
  }

  /** Has up to 100 actions decided at one instant. With `atomic`, one refusal refuses them all. */
  async batch(
    actions: (Omit<Action, "count"> & { count?: Count | string })[], { id, atomic }: { id?: string; atomic?: boolean } = {},
  ): Promise<BatchOutcome> {
    const counted = actions.map((action) => ({ ...action, count: action.count?.toString() }));
    return (await this.#enqueue({ action: "batch", actions: counted, atomic }, id)) as BatchOutcome;
  }

  /** Sends a `resume`, unless the instance is paused. It looks only when its turn comes, so it never undoes a pause. */
  async beat(instance = this.rules.firstContent): Promise<Outcome | undefined> {
    const outcome = await new Promise<BatchOutcome | undefined>((resolve, reject) => this.#queue.add({
      request: { id: nuid.next(), action: "resume", instance },
      deadline: this.#deadline(Math.min(BEAT_PATIENCE, this.#patience)),
      isWanted: () => !this.#paused.has(instance), resolve, reject,
    }));
    return outcome && single({ ...outcome, duplicate: false });
  }

  /** Reads the state, which is undefined before the player's first action. */
  readState(): Promise<State | undefined> {
    return this.#replica.readState();
  }

  readRules(): Promise<Rules> {
    return this.#replica.readRules();
  }

  /** Reads when an item will be affordable, a currency full or a goal reached, if the player does nothing. */
  async forecast(item: string, { instance, count, when, present }: ForecastOptions = {}): Promise<Forecast> {
    const request = { action: "forecast", item, instance, count: count?.toString(), when, present, quiet: true };
    return (await settle(this.#link, request, this.#deadline())).forecast as Forecast;
  }

  /** Reads the top of a leaderboard, and the rows around the player's own. */
  async board(name: string, { top, around, back, group }: BoardOptions = {}): Promise<Board> {
    const request = { action: "board", name, top, around, back, group };
    return decodeBoard((await settle(this.#link, request, this.#deadline())).board);
  }

  /** Disconnects for good, with no pause. Pending actions end as `Unsettled`, and stay in the outbox. */
  close(): Promise<void> {
    const closed = this.#link.close();
    this.#outbox?.close();
    return closed;
  }

  #deadline(patience = this.#patience): number {
    return performance.now() + patience;
  }

  async #act(action: Action, { instance, id, rules }: ActionOptions = {}): Promise<Outcome> {
    return single((await this.#enqueue({ ...action, instance, rules }, id)) as BatchOutcome);
  }

  async #enqueue(action: Omit<PendingAction, "id">, id: string | undefined): Promise<BatchOutcome | undefined> {
    if ([action.instance, id, action.rules].includes("")) {
      throw new Refusal("bad_request", "an instance, id or hash of the rules is empty");
    }
    const request = { ...action, id: id ?? nuid.next() };
    const deadline = this.#outbox && !isPresence(request) ? Infinity : this.#deadline();
    // With an id of the caller's it goes alone, as only then does a repeat get the first reply's events.
    const outcome = await new Promise<BatchOutcome | undefined>((resolve, reject) => {
      this.#queue.add({ request, sending: id, deadline, resolve, reject });
    });
    return outcome && { ...outcome, duplicate: id !== undefined && outcome.duplicate };
  }

  #isTap({ action, item = "", count = "1", instance = this.rules.firstContent }: Action): boolean {
    const content = this.rules.contents[this.state?.instances[instance]?.content ?? instance];
    return action === "redeem" && count === "1" && (content?.offers[item]?.charges ?? 0) > 1;
  }

  #notePending(entries: readonly Entry[]): void {
    try {
      if (!this.#link.isClosed()) this.#outbox?.save(entries.filter((entry) => !isPresence(entry.request)));
    } catch (error) {
      this.emit("error", error);
    }
    this.emit("pending", this.pending);
  }

  async #send(request: PendingAction, deadline: number): Promise<BatchOutcome> {
    const instanceOf = (action: Action) => action.instance ?? this.rules.firstContent;
    // A pause counts even if it is never answered.
    if (request.action === "pause") this.#paused.add(instanceOf(request));
    const reply = await this.#replica.changes.settle({ ...request, device: this.#device }, deadline);
    const state = reply.state === undefined ? undefined : decodeState(reply.state);
    const results = (reply.results ?? [reply]).map(({ events, error }) => ({
      events: list(decodeEvent)(events), error: error && refusalOf(error),
    }));
    actionsOf(request).forEach((action, i) => {
      if (results[i]?.error || action.action === "set") return;
      if (action.action === "pause") this.#paused.add(instanceOf(action));
      else if (!state?.instances[instanceOf(action)]?.away) this.#paused.delete(instanceOf(action));
    });
    if (state) this.#replica.take(state, results.flatMap((result) => result.events));
    return { results, state, duplicate: reply.duplicate === true };
  }
}

/** Copies a caller's object as JSON, as an action may wait, and every sending of it must be the same. */
function frozen<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

/** Gives the outcome of an action that was accepted. */
function single({ results, state, duplicate }: BatchOutcome): Outcome {
  const events = results[0]?.events ?? [];
  return { events, state: state as State, report: events.find((event) => event.report)?.report, duplicate };
}
