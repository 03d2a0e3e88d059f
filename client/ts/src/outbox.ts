// Keeps unsettled actions in the device's storage. Tabs share that, so each holds the lock of a slot of its own.
import { nuid } from "@nats-io/nats-core";
import type { PendingAction } from "./actions.js";
import type { DeviceStorage } from "./storage.js";

const FORMAT = 1;
/** So many slots are searched for what closed tabs have left. */
const SLOTS = 16;

export interface StoredAction {
  request: PendingAction;
  /** The id of the request that it goes in. Once that is set, it may have been sent, and must go in no other. */
  sending?: string;
  /** It is a tap that is counted with the one before. */
  joins?: boolean;
}

interface Slot {
  format: number;
  device?: string;
  actions: StoredAction[];
}

/** It is short, as each event has it, and need only differ from the player's other devices. */
export function newDevice(): string {
  return nuid.next().slice(-8);
}

export class Outbox {
  readonly device: string;
  /** What was unsettled when the app last ended. */
  readonly found: StoredAction[];
  readonly close: () => void;
  readonly #storage: DeviceStorage;
  readonly #key: string;

  /** It throws if the storage cannot be used, or holds the outbox of a later client. */
  static async open(storage: DeviceStorage, game: string, player: string): Promise<Outbox> {
    const keyOf = (slot: number) => `idlewell.outbox.${game}.${player}.${slot}`;
    let own = 0;
    let unlock = await tryLock(keyOf(own));
    while (!unlock) unlock = await tryLock(keyOf(++own));
    try {
      const outbox = new Outbox(storage, keyOf(own), unlock);
      for (let slot = own + 1; slot < SLOTS; slot++) await outbox.#adopt(keyOf(slot));
      outbox.save(outbox.found);
      return outbox;
    } catch (error) {
      unlock();
      throw error;
    }
  }

  private constructor(storage: DeviceStorage, key: string, unlock: () => void) {
    const slot = read(storage, key);
    const mayBeShared = typeof document !== "undefined" && !findLocks();
    this.device = (mayBeShared ? undefined : slot.device) ?? newDevice();
    this.found = slot.actions;
    this.close = unlock;
    this.#storage = storage;
    this.#key = key;
  }

  save(actions: StoredAction[]): void {
    const kept = actions.map(({ request, sending, joins }) => ({ request, sending, joins }));
    this.#storage.setItem(this.#key, JSON.stringify({ format: FORMAT, device: this.device, actions: kept }));
  }

  async #adopt(key: string): Promise<void> {
    if (this.#storage.getItem(key) === null) return;
    const unlock = await tryLock(key);
    if (!unlock) return;
    try {
      const slot = read(this.#storage, key);
      this.found.push(...slot.actions);
      this.save(this.found);
      this.#storage.setItem(key, JSON.stringify({ ...slot, actions: [] }));
    } finally {
      unlock();
    }
  }
}

function read(storage: DeviceStorage, key: string): Slot {
  const text = storage.getItem(key);
  const slot = parse(text ?? "");
  // No player could mend it, so it is set aside.
  if (text !== null && !slot) storage.setItem(`${key}.damaged`, text);
  if (slot && slot.format !== FORMAT) throw new Error(`${key} has the format ${slot.format}, which is of a later client`);
  return slot ?? { format: FORMAT, actions: [] };
}

function parse(text: string): Slot | undefined {
  try {
    const slot = JSON.parse(text) as Slot;
    return slot.format > 0 ? slot : undefined;
  } catch {
    return undefined;
  }
}

function findLocks(): LockManager | undefined {
  return typeof navigator === "undefined" ? undefined : navigator.locks;
}

/** Gives the function that unlocks, or undefined if another tab has the lock. Where there are no locks, it succeeds. */
function tryLock(name: string): Promise<(() => void) | undefined> {
  const locks = findLocks();
  if (!locks) return Promise.resolve(() => undefined);
  return new Promise((resolve, reject) => {
    locks.request(name, { ifAvailable: true }, (lock) => {
      if (!lock) resolve(undefined);
      return lock && new Promise<void>((unlock) => resolve(unlock));
    }).catch(reject);
  });
}
