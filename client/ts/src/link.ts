// Keeps one player connected. It redials by itself, as the NATS client cannot wait for a new token.
import {
  AuthorizationError, UserAuthenticationExpiredError, wsconnect,
  type ConnectionOptions, type NatsConnection, type WsConnectionOptions,
} from "@nats-io/nats-core";
import { Emitter } from "./emitter.js";
import type { DeviceStorage } from "./storage.js";
import { readClaims } from "./token.js";
import { Watchdog } from "./watchdog.js";

const FIRST_REDIAL = 100;
const LONGEST_REDIAL = 5_000;
// It outlasts the time for which a server keeps a sign-in waiting.
const DIAL_TIMEOUT = 40_000;
// A server refuses a bad token at once. One that is too busy to check it gives the same refusal, but after its timeout.
const SLOW_FAILURE = 4_000;
const LONGEST_BUSY_REDIAL = 20_000;
// On a slow network every refusal is slow, so a token is replaced after this many all the same.
const SLOW_FAILURES_PER_TOKEN = 4;

/** Gives a new token. It is called at the start, and whenever the last one has expired or was refused. */
export type TokenSource = () => string | Promise<string>;

export type Status = "online" | "reconnecting" | "closed";

interface Transport {
  /** The server's WebSocket address, such as `wss://play.example.com`. */
  url: string;
  /** Makes a W3C WebSocket, where there is no global one. */
  webSocket?: (url: string) => object;
  /** Replaces the NATS client's `wsconnect`, as for TCP. It must pass the options on. */
  connect?: (options: ConnectionOptions) => Promise<NatsConnection>;
  /** For how many milliseconds a request is retried. The default is 30,000. */
  patience?: number;
  /** Keeps the rules, and unsettled actions, which are then retried until they are answered. Pass `localStorage`. */
  storage?: DeviceStorage;
}

/** A token names the game and the player. For a server without sign-in, name them instead. */
export type ConnectOptions = Transport & ({ token: TokenSource } | { game: string; player: string });

export class Link extends Emitter<{ status: Status; live: string; error: unknown }> {
  status: Status = "reconnecting";
  game = "";
  player = "";
  readonly #options: ConnectOptions;
  readonly #watchdog = new Watchdog();
  #connection: NatsConnection | undefined;
  #token: string | undefined;
  /** How many dials in a row have failed slowly. */
  #slowFailures = 0;

  constructor(options: ConnectOptions) {
    super();
    this.#options = options;
  }

  get inboxPrefix(): string {
    return `_INBOX.${this.game}.${this.player}`;
  }

  subject(kind: "act" | "live"): string {
    return `idlewell.${this.game}.${kind}.${this.player}`;
  }

  get connection(): NatsConnection | undefined {
    return this.#connection;
  }

  isClosed(): boolean {
    return this.status === "closed";
  }

  /** The first dial is tried once, so that a wrong address or key shows at once. */
  async open(): Promise<void> {
    await this.#dial();
    void this.#keepUp();
  }

  async close(): Promise<void> {
    if (this.isClosed()) return;
    const connection = this.#connection;
    this.#connection = undefined;
    this.#become("closed");
    await connection?.close();
  }

  /** Hears that a message has come. */
  noteLife(): void {
    this.#watchdog.noteLife();
  }

  /** Finds out whether the connection is alive, and dials again if it is not. */
  probe(): void {
    this.#watchdog.probe();
  }

  /** Waits for about that long, or until the status changes. */
  rest(milliseconds: number): Promise<void> {
    if (this.isClosed()) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        off();
        resolve();
      };
      const timer = setTimeout(wake, milliseconds * (0.5 + Math.random() / 2));
      const off = this.on("status", wake);
    });
  }

  #become(status: Status): void {
    this.status = status;
    this.emit("status", status);
  }

  async #keepUp(): Promise<void> {
    while (this.#connection) {
      this.#dropTokenAfter(await this.#watchdog.watch(this.#connection));
      this.#connection = undefined;
      if (this.isClosed()) return;
      this.#become("reconnecting");
      for (let pause = FIRST_REDIAL; this.status === "reconnecting"; pause = Math.min(2 * pause, LONGEST_REDIAL)) {
        await this.rest(Math.max(pause, Math.min(this.#slowFailures * LONGEST_REDIAL, LONGEST_BUSY_REDIAL)));
        if (this.isClosed()) return;
        await this.#dial().catch((error: unknown) => {
          // A crowd that is kept waiting must not all ask for new tokens too.
          if (this.#slowFailures % SLOW_FAILURES_PER_TOKEN === 0) this.#dropTokenAfter(error);
          this.emit("error", error);
        });
      }
    }
  }

  // The server's word on a token counts, as the device's clock may be wrong.
  #dropTokenAfter(error: unknown): void {
    if (error instanceof AuthorizationError || error instanceof UserAuthenticationExpiredError) this.#token = undefined;
  }

  async #signIn(): Promise<void> {
    if (!("token" in this.#options)) {
      this.#identify(this.#options);
    } else if (this.#token === undefined || readClaims(this.#token).expires <= Date.now()) {
      const token = await this.#options.token();
      this.#identify(readClaims(token));
      this.#token = token;
    }
  }

  #identify({ game, player }: { game: string; player: string }): void {
    for (const id of [game, player]) {
      if (typeof id !== "string" || !/^[\w-]{1,64}$/.test(id)) {
        throw new TypeError(`the id ${JSON.stringify(id)} is not 1 to 64 of A-Z a-z 0-9 _ -`);
      }
    }
    if (this.player && (game !== this.game || player !== this.player)) {
      throw new Error(`the new token is for ${player} in ${game}, not ${this.player} in ${this.game}`);
    }
    this.game = game;
    this.player = player;
  }

  async #dial(): Promise<void> {
    await this.#signIn();
    const { url, webSocket, connect = wsconnect } = this.#options;
    const options: WsConnectionOptions = {
      servers: url, inboxPrefix: this.inboxPrefix,
      reconnect: false, ignoreClusterUpdates: true, timeout: DIAL_TIMEOUT,
    };
    if (this.#token !== undefined) options.token = this.#token;
    if (webSocket) {
      options.wsFactory = (to) => Promise.resolve({ socket: webSocket(to) as WebSocket, encrypted: to.startsWith("wss:") });
    } else if (connect === wsconnect && typeof WebSocket === "undefined") {
      throw new TypeError("there is no global WebSocket: pass the option webSocket or connect");
    }
    const began = performance.now();
    let connection: NatsConnection;
    try {
      connection = await connect(options);
    } catch (error) {
      this.#slowFailures = performance.now() - began >= SLOW_FAILURE ? this.#slowFailures + 1 : 0;
      throw error;
    }
    this.#slowFailures = 0;
    if (this.isClosed()) return connection.close();
    connection.subscribe(this.subject("live"), {
      callback: (error, message) => {
        this.noteLife();
        if (error) this.emit("error", error);
        else this.emit("live", message.string());
      },
    });
    this.#connection = connection;
    this.#become("online");
  }
}
