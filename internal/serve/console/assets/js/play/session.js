// One player's connection to the game: their latest state, their clock and their actions.
import { ApiError, get, hasCode, playerPath, read, send, soon } from "../api.js";
import { entries } from "../dom.js";

/** Shorter absences are not worth a welcome. */
const briefAbsence = 10_000;

export class Session {
  #queue = Promise.resolve();
  #received = performance.now();
  /** @type {(returns: GameEvent[]) => void} */
  onReturn = () => {};
  /** @type {() => void} */
  onChange = () => {};
  /** The actions that have no answer yet, in order. @type {{label: string, since: number, isSent: boolean}[]} */
  pending = [];
  /** @type {Outlook} */
  outlook = { instances: {}, closed: {} };
  /** The version and the time of the state when the outlook was read. */
  #lookedAhead = { version: 0, at: 0 };
  #signal;

  /** @param {string} player @param {Reply} rules @param {State} state @param {AbortSignal} signal ends it */
  constructor(player, rules, state, signal) {
    this.#signal = signal;
    this.player = player;
    this.game = rules.game;
    this.hash = rules.rules;
    this.state = state;
  }

  /** The player's clock, run on since the last reply. */
  now() {
    return this.state.at + performance.now() - this.#received;
  }

  /** @param {string} label */
  isPending(label) {
    return this.pending.some((action) => action.label === label);
  }

  /** Drops the actions that have not been sent. */
  cancel() {
    this.pending = this.pending.filter((action) => action.isSent);
  }

  /**
   * Runs tasks one after another, so that replies come in order. One with a label is pending until it ends.
   * @param {() => Promise<GameEvent[]>} task @param {string} [label]
   */
  #run(task, label) {
    const action = { label: label ?? "", since: performance.now(), isSent: false };
    if (label) this.pending.push(action);
    const result = this.#queue.then(() => {
      if (this.#signal.aborted || (label && !this.pending.includes(action))) throw new ApiError("cancelled", "It was not sent.");
      action.isSent = true;
      return task();
    }).finally(() => {
      this.pending = this.pending.filter((other) => other !== action);
      this.onChange();
    }).then((events) => {
      this.welcome(events);
      return { events, state: this.state };
    });
    this.#queue = result.then(() => {}, () => {}); // the caller gets the error
    if (label) this.onChange();
    return result;
  }

  /** Reads the outlook again after an event, and now and then, as events open with time alone. */
  async lookAhead() {
    const { version, at } = this.state;
    if (version === this.#lookedAhead.version && at - this.#lookedAhead.at < 5000) return;
    this.outlook = await get(playerPath(this.player, "outlook"), undefined, soon());
    this.#lookedAhead = { version, at };
  }

  /** @param {GameEvent[]} events */
  welcome(events) {
    const returns = events.filter(({ report }) => report?.away_since !== undefined && report.to - report.away_since >= briefAbsence);
    if (returns.length) this.onReturn(returns);
  }

  /** @param {Reply} reply */
  async #take({ state, events }) {
    const received = performance.now();
    if (state.rules !== this.hash) ({ game: this.game, rules: this.hash } = await read(this.player, "rules"));
    [this.state, this.#received] = [state, received];
    return events ?? [];
  }

  /** @param {"pause" | "resume"} action @param {(instance: Instance) => boolean} [needs] */
  async #toEach(action, needs = () => true) {
    const events = [];
    for (const [instance] of entries(this.state.instances).filter(([, i]) => needs(i))) {
      try {
        events.push(...await this.#take(await send(this.player, "act", { action, instance })));
      } catch (error) {
        if (!hasCode(error, "not_open", "unknown_instance")) throw error; // else it has just ended
      }
    }
    return events;
  }

  /** @param {object} request @param {string} label @param {"act" | "admin"} [subject] */
  act(request, label, subject = "act") {
    return this.#run(async () => this.#take(await send(this.player, subject, { ...request, rules: this.hash })), label);
  }

  /** Reads the state, and sends a heartbeat where one is due. */
  refresh() {
    return this.#run(async () => {
      await this.#take(await read(this.player, "state"));
      await this.lookAhead();
      return this.#toEach("resume", (instance) => {
        const after = this.game.contents[instance.content]?.offline.after ?? Infinity;
        return this.state.at - instance.last_activity > Math.max(after / 2, 2000) || (instance.away && after > 2000);
      });
    });
  }

  /** Leaves, moves the player's clock on, and comes back. @param {number} duration @param {string} label */
  goAway(duration, label) {
    return this.#run(async () => {
      await this.#toEach("pause");
      await this.#take(await send(this.player, "admin", { action: "skip", duration }));
      const events = await this.#toEach("resume");
      await this.lookAhead().catch(() => {}); // the next refresh tries again, and reports it
      return events;
    }, label);
  }
}
