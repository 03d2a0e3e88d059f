// Sends actions in order, one request at a time. Those that have waited meanwhile go together.
import { nuid } from "@nats-io/nats-core";
import { isPresence, type BatchOutcome, type PendingAction } from "./actions.js";
import { Refusal, Unsettled } from "./errors.js";
import type { StoredAction } from "./outbox.js";

/** The server remembers 64 ids, and each action of a batch has one. */
const MOST_IN_A_BATCH = 32;
const MOST_TAPS = 100;
/** Requests that have only taps are this far apart. The estimate shows each tap at once all the same. */
const TAP_INTERVAL = 250;

export interface Entry extends StoredAction {
  deadline: number;
  /** It is asked when the entry's turn comes. If it says no, the entry ends with no outcome. */
  isWanted?: () => boolean;
  /** It has been refused as part of a count. */
  isSplit?: boolean;
  /** It is from an earlier run of the app. */
  isRestored?: boolean;
  resolve(outcome: BatchOutcome | undefined): void;
  reject(error: unknown): void;
}

export interface Sender {
  /** The outcome of a single action has one result. */
  send(request: PendingAction, deadline: number): Promise<BatchOutcome>;
  isTap(request: PendingAction): boolean;
  /** Hears of each change to the queue, before anything that it causes is sent. */
  note(entries: readonly Entry[]): void;
  /** Hears that no request is under way, and which action goes next, if any. */
  turn(next: PendingAction | undefined): void;
}

/** The entries of one action: several, if they are taps. */
type Group = [Entry, ...Entry[]];

export class Queue {
  readonly #sender: Sender;
  #entries: Entry[] = [];
  #underWay: Promise<void> | undefined;
  /** It runs for the interval after a request that ended with a tap. */
  #tapTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(sender: Sender) {
    this.#sender = sender;
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  /** It ends when the request that is now under way, if any, is settled. */
  get settled(): Promise<void> {
    return this.#underWay ?? Promise.resolve();
  }

  /** Puts in what the outbox held. Nothing is sent before `go` or `add`. */
  restore(entries: Entry[]): void {
    this.#entries.push(...entries);
  }

  add(entry: Entry): void {
    if (isPresence(entry.request) || entry.request.actions) entry.sending = entry.request.id;
    this.#entries.push(entry);
    if (this.#underWay) this.#sender.note(this.#entries);
    else this.go();
  }

  go(): void {
    if (this.#underWay) return;
    while (this.#entries[0]?.isWanted?.() === false) this.#entries.shift()?.resolve(undefined);
    const isGathering = this.#tapTimer !== undefined && this.#entries.every((entry) => this.#isNewTap(entry));
    const groups = isGathering ? [] : this.#nextGroups();
    if (groups.length > 0) this.#pace(groups);
    this.#sender.turn(groups[0]?.[0].request);
    // It starts once this call has returned, so a listener that acts finds the queue busy.
    if (groups.length > 0) this.#underWay = Promise.resolve().then(() => this.#sendGroups(groups));
    this.#sender.note(this.#entries);
  }

  #isNewTap(entry: Entry): boolean {
    return entry.sending === undefined && !entry.isSplit && this.#sender.isTap(entry.request);
  }

  #pace(groups: Group[]): void {
    clearTimeout(this.#tapTimer);
    this.#tapTimer = undefined;
    if (!groups.slice(-1).every(([last]) => this.#sender.isTap(last.request))) return;
    this.#tapTimer = setTimeout(() => {
      this.#tapTimer = undefined;
      if (this.#entries.length > 0) this.go();
    }, TAP_INTERVAL);
  }

  #nextGroups(): Group[] {
    if (this.#entries[0]?.sending === undefined) this.#seal();
    const groups: Group[] = [];
    for (const entry of this.#entries) {
      if (entry.sending !== this.#entries[0]?.sending || groups.length > 0 && entry.sending === entry.request.id) break;
      if (entry.joins) groups.at(-1)?.push(entry);
      else groups.push([entry]);
    }
    return groups;
  }

  /**
   * Chooses the entries of the next request. Only taps at its end are counted together: a count is all or nothing, and
   * if it is refused they go again one by one, which nothing may have overtaken.
   */
  #seal(): void {
    const firstSealed = this.#entries.findIndex((entry) => entry.sending !== undefined);
    const waiting = firstSealed < 0 ? this.#entries : this.#entries.slice(0, firstSealed);
    let size = Math.min(waiting.length, MOST_IN_A_BATCH);
    let lastAction = size - 1;
    while (lastAction > 0 && this.#areEqualTaps(waiting[lastAction - 1], waiting[lastAction])) lastAction--;
    while (size - lastAction < MOST_TAPS && this.#areEqualTaps(waiting[lastAction], waiting[size])) size++;
    const sending = lastAction === 0 ? waiting[0]?.request.id : nuid.next();
    waiting.slice(0, size).forEach((entry, i) => Object.assign(entry, { sending, joins: i > lastAction }));
  }

  #areEqualTaps(a: Entry | undefined, b: Entry | undefined): boolean {
    if (!a || !b || a.isSplit || b.isSplit) return false;
    const isSame = (["item", "instance", "rules"] as const).every((field) => a.request[field] === b.request[field]);
    return isSame && this.#sender.isTap(a.request) && this.#sender.isTap(b.request);
  }

  async #sendGroups(groups: Group[]): Promise<void> {
    const actions = groups.map(([{ request }, ...more]) => (more.length > 0 ? { ...request, count: String(more.length + 1) } : request));
    const [first] = actions;
    const request = first && actions.length === 1 ? first : { id: groups[0]?.[0].sending ?? "", action: "batch", actions };
    try {
      const outcome = await this.#sender.send(request, Math.max(...groups.flat().map((entry) => entry.deadline)));
      groups.forEach((group, i) => this.#conclude(group, request === first ? outcome : { ...outcome, results: outcome.results.slice(i, i + 1) }));
    } catch (error) {
      // One malformed action has a whole batch refused. Sent alone, each gets its own answer.
      if (error instanceof Refusal && request !== first) groups.flat().forEach(sendAlone);
      else for (const group of groups) this.#fail(group, error);
    }
    this.#underWay = undefined;
    this.go();
  }

  #conclude(group: Group, outcome: BatchOutcome): void {
    const error = group[0].request.actions ? undefined : outcome.results[0]?.error;
    if (error?.code === "rate_limited") group.forEach(unseal);
    else if (error) this.#fail(group, error);
    else for (const entry of this.#remove(group)) entry.resolve(outcome);
  }

  #fail(group: Group, error: unknown): void {
    if (error instanceof Refusal && group.length > 1) {
      for (const entry of group) unseal(Object.assign(entry, { isSplit: true }));
      return;
    }
    const own = error instanceof Unsettled ? new Unsettled(group[0].request.id, error.cause) : error;
    for (const entry of this.#remove(group)) entry.reject(own);
  }

  #remove(group: Group): Group {
    this.#entries = this.#entries.filter((entry) => !group.includes(entry));
    return group;
  }
}

function unseal(entry: Entry): void {
  Object.assign(entry, { sending: undefined, joins: false });
}

function sendAlone(entry: Entry): void {
  Object.assign(entry, { sending: entry.request.id, joins: false });
}
