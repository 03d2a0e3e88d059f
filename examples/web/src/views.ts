// Says what the card of each kind of item shows in one frame.
import {
  formatShort, ONE, type Amounts, type BoostRules, type Content, type GeneratorRules, type GoalRules, type InstanceFrame,
  type InstanceState, type OfferRules, type TimerRules, type UpgradeRules,
} from "@idlewell/client";
import type { ButtonView, CardView } from "./card.js";
import { duration, phrase, type Words } from "./words.js";

/** A bar that would fill faster than this is drawn full. */
const SHORTEST_BAR = 100;

/** One instance, in one frame. */
export interface Scene {
  at: number;
  state: InstanceState;
  moving: InstanceFrame;
  /** The instance's and the shared ones. */
  balances: Amounts;
  words: Words;
}

export function generatorView(id: string, rules: GeneratorRules, scene: Scene): CardView {
  const { words } = scene;
  const { count = 0n, payout = {}, uses, speed = ONE, automated = false, price, refund, share } = scene.state.generators[id] ?? {};
  const { progress = 0, running = false, held = {} } = scene.moving.generators[id] ?? {};
  const cycle = (rules.cycle * Number(ONE)) / Number(speed || 1n);
  const pays = words.amounts(count > 0n ? payout : rules.pays);
  const used = words.amounts(count > 0n ? uses : rules.uses);
  const isHeld = Object.keys(held).length > 0;
  const byHand = count > 0n && !automated ? rules.mode : "auto";
  const hasSwitch = count > 0n && (rules.mode === "repeat" || rules.stoppable === true);
  const run = { label: "Run", enabled: !running && !scene.state.locked[id] };
  return {
    badge: `×${formatShort(count)}`,
    detail: phrase(`${pays || "Works"} every ${duration(cycle)}`, used && `uses ${used}`, isHeld && `holds ${words.amounts(held)}`, needs(id, scene)),
    progress: rules.mode === "flow" ? fraction(share ?? 0n) : running && cycle < SHORTEST_BAR ? 1 : progress,
    buttons: {
      start: byHand === "start" || hasSwitch ? run : undefined,
      stop: hasSwitch ? { label: "Stop", enabled: running } : undefined,
      collect: byHand === "collect" ? { label: "Collect", enabled: isHeld } : undefined,
      buy: priced("Buy", id, price, scene),
      sell: refund && { label: `Sell · ${words.amounts(refund) || "for nothing"}`, enabled: true },
    },
  };
}

export function offerView(id: string, rules: OfferRules, scene: Scene): CardView {
  const { state, words } = scene;
  const { ready = 0, left, closed = false } = state.offers[id] ?? {};
  const charges = scene.moving.charges?.[id];
  const wait = charges !== undefined && left !== 0 && !closed ? 0 : Math.max(0, ready - scene.at);
  const hasNothingToDouble = rules.double === true && Object.keys(state.last_absence).length === 0;
  const isReady = wait === 0 && (charges ?? 1) >= 1 && (ready > 0 || left !== 0 && !closed) && !hasNothingToDouble;
  const button = priced("Take", id, state.prices?.[id] ?? {}, scene);
  return {
    badge: wait > 0 ? duration(wait) : phrase(charges !== undefined && `${Math.floor(charges)} ready`, left !== undefined && `${left} left`),
    detail: phrase(
      words.amounts(state.rewards?.[id] ?? rules.reward),
      rules.warp !== undefined && `${duration(rules.warp)} of work at once`,
      rules.double && "doubles your last absence",
      rules.reset && "starts you over",
      closed && "not on offer now",
      needs(id, scene),
    ),
    buttons: { redeem: button && { ...button, enabled: button.enabled && isReady } },
  };
}

export function boostView(id: string, rules: BoostRules, scene: Scene): CardView {
  return {
    ...countdown(scene.state.boosts[id]?.ends.at(-1), rules.duration, scene),
    detail: phrase(`${scene.words.effects(rules.effects)} for ${duration(rules.duration)}`, needs(id, scene)),
    buttons: { buy: rules.cost && priced("Buy", id, scene.state.prices?.[id] ?? {}, scene) },
  };
}

export function timerView(id: string, rules: TimerRules, scene: Scene): CardView {
  const { state, words } = scene;
  const timer = state.timers[id];
  const does = rules.do ? `Tries to ${rules.do.action} ${words.name(rules.do.item ?? "")}` : words.amounts(state.rewards?.[id] ?? rules.reward);
  const start = rules.cost && priced("Start", id, state.prices?.[id] ?? {}, scene);
  return {
    ...countdown(timer && nextEnd(timer.ends, rules, scene.at), rules.duration, scene),
    detail: phrase(`${does} ${rules.continuous ? "a tick for" : rules.repeat ? "every" : "after"} ${duration(rules.duration)}`, needs(id, scene)),
    buttons: {
      start: start && { ...start, enabled: start.enabled && !timer },
      stop: rules.cost && rules.repeat ? { label: "Stop", enabled: timer !== undefined } : undefined,
      finish: timer?.finish && { label: `Finish · ${words.amounts(timer.finish)}`, enabled: affords(timer.finish, scene) },
    },
  };
}

export function upgradeView(id: string, rules: UpgradeRules, scene: Scene): CardView {
  const { level = 0, price } = scene.state.upgrades[id] ?? {};
  return {
    badge: level === 0 ? "" : rules.max_level === 1 ? "Owned" : `Level ${level}`,
    detail: phrase(scene.words.effects(rules.effects), needs(id, scene)),
    buttons: { buy: priced("Buy", id, price, scene) },
  };
}

export function goalView(id: string, rules: GoalRules, { state, words }: Scene): CardView {
  const isReached = state.goals?.includes(id) === true;
  const wanted = [rules.earned, rules.count, rules.since?.earned, rules.since?.spent, rules.since?.done].map((part) => words.amounts(part));
  const reward = words.amounts(rules.reward);
  return {
    badge: isReached ? "Reached" : "",
    detail: phrase(...wanted, reward && `gives ${reward}`, words.effects(rules.effects)),
    progress: isReached ? 1 : fraction(state.active_goals?.[id]?.progress ?? 0n),
  };
}

export function prestigeView(_: string, { currency }: NonNullable<Content["prestige"]>, { state, words }: Scene): CardView {
  return {
    detail: `Give up all that you have built, for ${words.name(currency)}`,
    buttons: { prestige: { label: `Gain ${words.amounts({ [currency]: state.prestige_gain })}`, enabled: state.prestige_gain > 0n } },
  };
}

function fraction(amount: bigint): number {
  return Number(amount) / Number(ONE);
}

/** A quiet timer that repeats brings no new state at its ends. */
function nextEnd(ends: number, rules: TimerRules, now: number): number {
  return rules.repeat && ends < now ? ends + Math.ceil((now - ends) / rules.duration) * rules.duration : ends;
}

function countdown(ends: number | undefined, length: number, { at }: Scene): Pick<CardView, "badge" | "progress"> {
  const left = Math.max(0, (ends ?? 0) - at);
  return { badge: left > 0 ? duration(left) : "", progress: Math.min(1, left / length) };
}

function needs(id: string, { state, words }: Scene): string | undefined {
  const missing = state.locked[id];
  return missing && (Object.keys(missing).length > 0 ? `still needs ${words.counted(missing)}` : "locked");
}

function affords(price: Amounts, { state, balances }: Scene): boolean {
  const owned = (id: string) => balances[id] ?? state.generators[id]?.count ?? BigInt(state.upgrades[id]?.level ?? 0) * ONE;
  return Object.entries(price).every(([id, cost]) => owned(id) >= cost);
}

function priced(verb: string, id: string, price: Amounts | undefined, scene: Scene): ButtonView | undefined {
  const isBarred = scene.state.locked[id] !== undefined || scene.state.at_limit?.includes(id) === true;
  return price && { label: phrase(verb, scene.words.amounts(price)), enabled: !isBarred && affords(price, scene) };
}
