// Shows what pending actions will most likely do. The server's reply always replaces it.
import type { Action } from "./actions.js";
import { ONE, type Amount, type Amounts } from "./amount.js";
import { fit, project, type Frame, type InstanceFrame } from "./animate.js";
import { mapValues } from "./decode.js";
import type { Content, Rules } from "./rules.js";
import type { InstanceState, State } from "./state.js";

/** A larger count is left for the server to work out. */
const MOST_UNITS = 1_000;

export interface Estimate {
  /** It has the balances, which those of the state lag behind. */
  frame: Frame;
  /** Counts, levels, prices, boosts and timers are as they will be. */
  state: State;
}

/** Runs a state for `elapsed` milliseconds, and then makes those of the actions that seem sure to be accepted. */
export function estimate(state: State, rules: Rules, elapsed: number, actions: readonly Action[]): Estimate {
  const frame = project(state, rules, elapsed);
  if (actions.length === 0) return { frame, state };
  const instances = mapValues(state.instances, (instance) => ({
    ...instance, generators: copy(instance.generators), upgrades: copy(instance.upgrades),
    boosts: copy(instance.boosts), timers: copy(instance.timers), offers: copy(instance.offers),
  }));
  for (const { action, item = "", count = "1", instance = rules.firstContent } of actions) {
    const shown = instances[instance];
    const moving = frame.instances[instance];
    const content = rules.contents[shown?.content ?? ""];
    if (!shown || !moving || !content) continue;
    new Scene(shown, moving, content, frame).make(action, item, count);
  }
  return { frame, state: { ...state, instances } };
}

function copy<T>(entries: Record<string, T>): Record<string, T> {
  return mapValues(entries, (entry) => entry);
}

function times(amounts: Amounts, count: number): Amounts {
  return mapValues(amounts, (each) => each * BigInt(count));
}

/** One instance of an estimate. Its maps are its own, but their entries are the state's, and are only ever replaced. */
class Scene {
  constructor(
    private readonly shown: InstanceState,
    private readonly moving: InstanceFrame,
    private readonly content: Content,
    private readonly frame: Frame,
  ) {}

  make(action: string, item: string, count: string): void {
    const isMax = count === "max";
    const wanted = isMax ? MOST_UNITS : Number(count);
    if (!Number.isInteger(wanted) || wanted < 1 || wanted > MOST_UNITS) return;
    const least = isMax ? 1 : wanted;
    const isOnSale = !this.shown.locked[item] && !this.shown.at_limit?.includes(item);
    if (action === "buy" && isOnSale) this.#buy(item, least, wanted);
    else if (action === "redeem" && isOnSale && !isMax) this.#redeem(item, wanted);
    else if (action === "start" && isOnSale) this.#start(item);
    else if (action === "sell" && !isMax) this.#sell(item, wanted);
    else if (action === "collect") this.#collect(item);
    else if (action === "stop" || action === "finish" && this.#pay(this.shown.timers[item]?.finish)) this.#stop(item);
  }

  #buy(item: string, least: number, most: number): void {
    const generator = this.shown.generators[item];
    const upgrade = this.shown.upgrades[item];
    const boost = this.content.boosts[item];
    if (generator) {
      const { units, price } = this.#payForUnits(generator.price, this.content.generators[item]?.growth, least, most);
      this.shown.generators[item] = { ...generator, count: generator.count + BigInt(units) * ONE, price };
    } else if (upgrade) {
      const { growth, max_level: top = 1 } = this.content.upgrades[item] ?? {};
      const { units, price } = this.#payForUnits(upgrade.price, growth, least, Math.min(most, top - upgrade.level));
      this.shown.upgrades[item] = { level: upgrade.level + units, price: upgrade.level + units < top ? price : undefined };
    } else if (boost?.cost && this.#pay(this.#priceOf(item))) {
      const from = boost.stacking === "extend" ? this.shown.boosts[item]?.ends[0] : undefined;
      const others = boost.stacking === "stack" ? this.shown.boosts[item]?.ends : undefined;
      this.shown.boosts[item] = { ends: [...(others ?? []), (from ?? this.frame.at) + boost.duration] };
    }
  }

  /** Pays for as many units as it can, or for none if those are too few. It returns the price of the next. */
  #payForUnits(first: Amounts | undefined, growth: Amount = ONE, least: number, most: number): { units: number; price?: Amounts } {
    let total: Amounts = {};
    let price = first;
    let units = 0;
    for (; price && units < most; units++) {
      const before = total;
      const sum = mapValues(price, (each, id) => (units > 0 ? (before[id] ?? 0n) : 0n) + each);
      if (!this.#affords(sum)) break;
      total = sum;
      price = mapValues(price, (each) => (each * growth) / ONE);
    }
    if (units < least) return { units: 0, price: first };
    this.#pay(total);
    return { units, price };
  }

  #redeem(item: string, count: number): void {
    const rules = this.content.offers[item];
    const offer = this.shown.offers[item];
    if (!rules || !offer || rules.backend || offer.closed || (offer.left ?? count) < count) return;
    const charges = this.moving.charges?.[item];
    const isReady = charges === undefined ? (offer.ready ?? 0) <= this.frame.at : charges >= count;
    if (!isReady || !this.#pay(times(this.#priceOf(item), count))) return;
    this.#credit(times(this.shown.rewards?.[item] ?? rules.reward, count));
    if (this.moving.charges && charges !== undefined) this.moving.charges[item] = charges - count;
    this.shown.offers[item] = {
      ...offer,
      redeemed: (offer.redeemed ?? 0n) + BigInt(count) * ONE,
      left: offer.left === undefined ? undefined : offer.left - count,
      ready: charges === undefined && rules.cooldown ? this.frame.at + rules.cooldown : offer.ready,
    };
  }

  #start(item: string): void {
    const timer = this.content.timers[item];
    const generator = this.moving.generators[item];
    if (generator && this.shown.generators[item]?.count) generator.running = true;
    if (timer?.cost && !this.shown.timers[item] && this.#pay(this.#priceOf(item))) {
      this.shown.timers[item] = { ends: this.frame.at + timer.duration };
    }
  }

  #stop(item: string): void {
    const generator = this.moving.generators[item];
    const rules = this.content.generators[item];
    if (generator && (rules?.mode === "repeat" || rules?.stoppable)) generator.running = false;
    Reflect.deleteProperty(this.shown.timers, item);
  }

  #sell(item: string, count: number): void {
    const generator = this.shown.generators[item];
    if (!generator?.refund || generator.count < BigInt(count) * ONE) return;
    this.#credit(times(generator.refund, count));
    this.shown.generators[item] = { ...generator, count: generator.count - BigInt(count) * ONE };
  }

  #collect(item: string): void {
    const generator = this.moving.generators[item];
    if (!generator) return;
    this.#credit(generator.held);
    generator.held = mapValues({}, () => 0n);
  }

  #priceOf(item: string): Amounts {
    return this.shown.prices?.[item] ?? {};
  }

  /** Gives the balances that have a currency, or undefined for any other item. */
  #balancesWith(id: string): Amounts | undefined {
    return [this.moving.balances, this.frame.balances].find((balances) => id in balances);
  }

  #affords(price: Amounts): boolean {
    return Object.entries(price).every(([id, cost]) => (this.#balancesWith(id)?.[id] ?? cost) >= cost);
  }

  #pay(price: Amounts | undefined): boolean {
    if (!price || !this.#affords(price)) return false;
    for (const [id, cost] of Object.entries(price)) {
      const balances = this.#balancesWith(id);
      if (balances) balances[id] = (balances[id] ?? 0n) - cost;
    }
    return true;
  }

  #credit(amounts: Amounts): void {
    for (const [id, gain] of Object.entries(amounts)) {
      const balances = this.#balancesWith(id);
      if (balances) balances[id] = fit(balances[id] ?? 0n, gain, this.shown.max[id] ?? this.content.currencies[id]?.max);
    }
  }
}
