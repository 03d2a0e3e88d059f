// Notices a socket that has died in silence, as after a change of network.
import type { NatsConnection } from "@nats-io/nats-core";

const QUIET_TIME = 5_000;
const FIRST_PONG_WAIT = 3_000;
const LONGEST_PONG_WAIT = 24_000;

export class Watchdog {
  #watched: { connection: NatsConnection; die: () => void } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isProbing = false;
  /** It grows until a pong comes, as on a slow link one may wait behind a long reply. */
  #pongWait = FIRST_PONG_WAIT;

  /** Gives the cause, if there is one, once the connection is closed or dead. */
  async watch(connection: NatsConnection): Promise<unknown> {
    const death = new Promise<void>((die) => (this.#watched = { connection, die }));
    this.#isProbing = false;
    this.noteLife();
    // Closing a dead socket can take minutes, so nothing waits for that.
    const cause = await Promise.race([connection.closed(), death]);
    this.#watched = undefined;
    clearTimeout(this.#timer);
    connection.close().catch(() => undefined);
    return cause;
  }

  /** Hears that a message has come. */
  noteLife(): void {
    if (!this.#watched) return;
    this.#isProbing = false;
    this.#after(QUIET_TIME, () => this.probe());
  }

  /** Asks the server for a sign of life. */
  probe(): void {
    const watched = this.#watched;
    if (!watched || this.#isProbing) return;
    this.#isProbing = true;
    this.#after(this.#pongWait, () => {
      this.#pongWait = Math.min(2 * this.#pongWait, LONGEST_PONG_WAIT);
      watched.die();
    });
    watched.connection.flush().then(() => {
      if (watched !== this.#watched) return;
      this.#pongWait = FIRST_PONG_WAIT;
      this.noteLife();
    }, () => undefined);
  }

  #after(milliseconds: number, work: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(work, milliseconds);
  }
}
