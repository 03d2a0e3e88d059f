import { formatShort, ONE, type Amounts, type Content, type Effect, type Label, type Rules } from "@idlewell/client";

/** Gives the name in the game file, or else one made of the id. */
export function title(id: string, label?: Label): string {
  return label?.name ?? id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ");
}

export function duration(milliseconds: number): string {
  if (milliseconds > 0 && milliseconds < 1000) return `${Math.floor(milliseconds / 10) / 100}s`;
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  if (minutes === 0) return `${seconds}s`;
  return seconds % 60 ? `${minutes}m ${seconds % 60}s` : `${minutes}m`;
}

/** Joins those of the parts that say something. */
export function phrase(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** Speaks of the items of one content. */
export class Words {
  readonly #kinds: Record<string, Label>[];

  constructor(rules: Rules, content?: Content) {
    const { currencies, generators, upgrades, boosts, timers, offers, goals, tables } = content ?? {};
    this.#kinds = [rules.currencies, currencies, generators, upgrades, boosts, timers, offers, goals, tables].map((kind) => kind ?? {});
  }

  name(id: string): string {
    return title(id, this.#label(id));
  }

  names(ids: string[]): string {
    return ids.map((id) => this.name(id)).join(", ");
  }

  /** Gives "5 cash" for each. */
  list(amounts: Amounts): string[] {
    return Object.entries(amounts).map(([id, amount]) => `${formatShort(amount)} ${this.#label(id)?.name ?? id.replaceAll("_", " ")}`);
  }

  amounts(amounts: Amounts = {}): string {
    return this.list(amounts).join(", ");
  }

  /** Gives "Shaft ×2, Felling", which reads well for any name. */
  counted(amounts: Amounts): string {
    return Object.entries(amounts).map(([id, amount]) => this.name(id) + (amount === ONE ? "" : ` ×${formatShort(amount)}`)).join(", ");
  }

  effects(effects: Effect[]): string {
    return phrase(...effects.map((effect) => {
      const targets = effect.target && effect.target.length <= 3 ? this.names(effect.target) : undefined;
      const changes = [
        effect.automate && "runs by itself",
        effect.speed !== ONE && `speed ×${formatShort(effect.speed)}`,
        effect.payout !== ONE && `payout ×${formatShort(effect.payout)}`,
        effect.bonus > 0n && `payout +${formatShort(effect.bonus * 100n)}%`,
        (effect.payout_formula ?? effect.bonus_formula) && "a payout that grows as you play",
        effect.speed_formula && "a speed that grows as you play",
        effect.cost !== undefined && `prices ×${formatShort(effect.cost)}`,
        Object.keys(effect.max).length > 0 && `room for ${this.amounts(effect.max)} more`,
        (effect.offline_cap ?? effect.offline_rate) !== undefined && "more while you are away",
      ].filter(Boolean).join(", ");
      return targets ? `${targets}: ${changes}` : changes;
    }));
  }

  #label(id: string): Label | undefined {
    return this.#kinds.find((kind) => Object.hasOwn(kind, id))?.[id];
  }
}
