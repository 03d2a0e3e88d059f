import { Refusal } from "./errors.js";
import { decodeEvent, type GameEvent } from "./events.js";
import { deviceSecret, newSecret, SECRET_KEY } from "./guest.js";
import { decodeState, type State } from "./state.js";
import type { DeviceStorage } from "./storage.js";

const REFRESH_KEY = "idlewell.refresh";
// It outlasts the time for which a server tries a store.
const TIMEOUT = 30_000;

/** A player who is signed in. */
export interface Session {
  game: string;
  player: string;
  token: string;
  expires: number;
  /** A guest has none. */
  refresh_token?: string;
}

export interface StorePurchase {
  store: "apple" | "google";
  /** Apple's signed transaction, or Google Play's purchase token. */
  token: string;
  /** It may be left out for Apple. */
  product?: string;
  /** Moves a non-consumable here, if another player has it. */
  restore?: boolean;
}

export interface Payment {
  events: GameEvent[];
  /** It had been paid before. */
  duplicate: boolean;
}

/** A player to choose. They have no state if they have not acted yet. */
export interface Progress {
  player: string;
  state: State | undefined;
}

/** The account has another player. Nothing has changed. */
export class LinkConflict extends Refusal {
  override name = "LinkConflict";

  constructor(message: string, readonly current: Progress, readonly linked: Progress) {
    super("already_linked", message);
  }
}

interface Refused {
  error?: { code: string; message: string };
  current?: { player: string; state?: unknown };
  linked?: { player: string; state?: unknown };
}

/**
 * Who plays on this device: its guest, until a provider's account signs in.
 * After `unavailable`, `rate_limited` or an error that is no `Refusal`, the same call may be repeated.
 */
export class Account {
  readonly #url: string;
  readonly #storage: DeviceStorage;
  #last: Session | undefined;
  /** Counts how often the device has changed who it plays as. */
  #changes = 0;

  /** Takes the URL of a server's `--http`. The storage keeps the guest's secret and the refresh token. */
  constructor(url: string | URL, storage: DeviceStorage = localStorage) {
    this.#url = String(url).replace(/\/$/, "");
    this.#storage = storage;
  }

  /** The `token` for `Player.connect`. */
  readonly token = async (): Promise<string> => (await this.session()).token;

  /** Gives a new one. `unauthorized` means that the account must sign in again. */
  async session(): Promise<Session> {
    const changes = this.#changes;
    const refresh = this.#storage.getItem(REFRESH_KEY);
    const given = refresh ? { refresh_token: refresh } : { secret: deviceSecret(this.#storage) };
    const session = (await this.#post("session", given)) as Session;
    // A renewal must not undo a sign-in or a sign-out that has overtaken it.
    return this.#changes === changes ? this.#keep(session) : session;
  }

  /** Has the device play as the player of a provider's account, who is new if it has none. */
  async signIn(idToken: string): Promise<Session> {
    return this.#change(await this.#post("session", { id_token: idToken }));
  }

  /** Has the device play as its guest again. */
  signOut(): void {
    this.#changes++;
    this.#last = undefined;
    this.#storage.setItem(REFRESH_KEY, "");
  }

  /** Signs out, and has the device play as a new guest. The old one is lost, unless they are linked. */
  startOver(): void {
    this.#storage.setItem(SECRET_KEY, newSecret());
    this.signOut();
  }

  /** Gives this player to a provider's account. It throws a `LinkConflict` if that has another, unless `replace` names them. */
  async link(idToken: string, { replace }: { replace?: string } = {}): Promise<Session> {
    return this.#change(await this.#postAsPlayer("link", { id_token: idToken, replace }));
  }

  /** Hands in one from a store. Finish it with the store only once this has succeeded. */
  async purchase({ store, token, product, restore }: StorePurchase): Promise<Payment> {
    const reply = await this.#postAsPlayer("purchase", { store, token, product, restore });
    const { events = [], duplicate = false } = reply as { events?: unknown[]; duplicate?: boolean };
    return { events: events.map(decodeEvent), duplicate };
  }

  #change(answer: unknown): Session {
    this.#changes++;
    return this.#keep(answer as Session);
  }

  #keep(session: Session): Session {
    if (session.refresh_token) this.#storage.setItem(REFRESH_KEY, session.refresh_token);
    this.#last = session;
    return session;
  }

  // The server's word on a token counts, as the device's clock may be wrong.
  async #postAsPlayer(route: string, body: object): Promise<unknown> {
    const post = ({ player, token }: Session) => this.#post(`${route}/${player}`, body, { Authorization: `Bearer ${token}` });
    try {
      if (this.#last) return await post(this.#last);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "unauthorized")) throw error;
    }
    return post(await this.session());
  }

  async #post(route: string, body: object, headers: Record<string, string> = {}): Promise<unknown> {
    const response = await fetch(`${this.#url}/v1/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT),
    });
    if (response.ok) return response.json();
    // A proxy's page has no refusal.
    throw refusalOf(response.status, (await response.json().catch(() => ({}))) as Refused);
  }
}

function refusalOf(status: number, { error, current, linked }: Refused): Refusal {
  if (!error?.code) return new Refusal("unavailable", `the answer has status ${status}`);
  if (!current || !linked) return new Refusal(error.code, error.message);
  const progress = ({ player, state }: typeof current) => ({ player, state: state ? decodeState(state) : undefined });
  return new LinkConflict(error.message, progress(current), progress(linked));
}
