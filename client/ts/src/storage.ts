/** The part of `localStorage` that the client uses. */
export interface DeviceStorage {
  getItem(key: string): string | null;
  setItem(key: string, value: string): void;
}

/** Keeps one game's rules, so that they are downloaded once for each change. It is only a cache, so it never fails. */
export class RulesCache {
  readonly #storage: DeviceStorage | undefined;
  readonly #key: string;

  constructor(storage: DeviceStorage | undefined, game: string) {
    this.#storage = storage;
    this.#key = `idlewell.rules.${game}`;
  }

  /** Gives what `decode` makes of the reply that was kept, if those rules have this hash. */
  get<T extends { hash: string }>(hash: string | undefined, decode: (text: string) => T): T | undefined {
    try {
      const rules = decode(this.#storage?.getItem(this.#key) ?? "");
      return rules.hash === hash ? rules : undefined;
    } catch {
      return undefined;
    }
  }

  put(text: string): void {
    try {
      this.#storage?.setItem(this.#key, text);
    } catch {
      // The storage is full or blocked.
    }
  }
}
