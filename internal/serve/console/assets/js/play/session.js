// One player's connection to the game: their latest state, their clock and their actions.
import { hasCode, read, send } from "../api.js";
import { entries } from "../dom.js";

/** Shorter absences are not worth a welcome. */
const briefAbsence = 10_000;

export class Session {
  #queue = Promise.resolve();
  #received = performance.now();
  /** @type {(returns: GameEvent[]) => void} */
  onReturn = () => {};
  onChange = () => {};

  /** @param {string} player @param {Reply} rules @param {State} state */
  constructor(player, rules, state) {
    this.player = player;
    this.game = rules.game;
    this.hash = rules.rules;
    this.state = state;
  }

  /** The player's clock, run on since the last reply. */
  now() {
    return this.state.at + performance.now() - this.#received;
  }

  /** Runs tasks one after another, so that replies come in order. @param {() => Promise<GameEvent[]>} task */
  #run(task) {
    const result = this.#queue.then(task).then((events) => {
      this.onChange();
      this.welcome(events);
      return events;
    });
    this.#queue = result.then(() => {}, () => {}); // the caller gets the error
    return result;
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

  /** @param {object} request @param {"act" | "admin"} [subject] */
  act(request, subject = "act") {
    return this.#run(async () => this.#take(await send(this.player, subject, { ...request, rules: this.hash })));
  }

  /** Reads the state, and sends a heartbeat where one is due. */
  refresh() {
    return this.#run(async () => {
      await this.#take(await read(this.player, "state"));
      return this.#toEach("resume", (instance) => {
        const after = this.game.contents[instance.content]?.offline.after ?? Infinity;
        return this.state.at - instance.last_activity > Math.max(after / 2, 2000) || (instance.away && after > 2000);
      });
    });
  }

  /** Leaves, moves the player's clock on, and comes back. @param {number} duration */
  goAway(duration) {
    return this.#run(async () => {
      await this.#toEach("pause");
      await this.#take(await send(this.player, "admin", { action: "skip", duration }));
      return this.#toEach("resume");
    });
  }
}
