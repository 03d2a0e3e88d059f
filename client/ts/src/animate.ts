// Estimates what to draw between replies. The server's next state always replaces it.
import { ONE, type Amount, type Amounts } from "./amount.js";
import { mapValues } from "./decode.js";
import { runFlows } from "./flows.js";
import type { Player } from "./player.js";
import type { Content, GeneratorRules, Rules } from "./rules.js";
import type { GeneratorState, InstanceState, State } from "./state.js";

const FRAME_WITHOUT_A_SCREEN = 50;

export interface Frame {
  /** The player's clock. Subtract it from an `ends` for a countdown. */
  at: number;
  balances: Amounts;
  instances: Record<string, InstanceFrame>;
}

export interface InstanceFrame {
  balances: Amounts;
  generators: Record<string, GeneratorFrame>;
  /** How many each offer with `charges` holds. The fraction is how far the next one is. */
  charges?: Record<string, number>;
}

export interface GeneratorFrame {
  /** From 0 to 1. */
  progress: number;
  running: boolean;
  held: Amounts;
}

/** Calls `draw` with the player's estimate for each frame of the screen, until the player is closed or the returned function is called. */
export function animate(player: Player, draw: (frame: Frame, state: State) => void): () => void {
  let stopped = false;
  const next = () => {
    if (typeof requestAnimationFrame === "function") requestAnimationFrame(step);
    else setTimeout(step, FRAME_WITHOUT_A_SCREEN);
  };
  const step = () => {
    if (stopped || player.status === "closed") return;
    next();
    const estimate = player.estimate();
    if (estimate) draw(estimate.frame, estimate.state);
  };
  next();
  return () => void (stopped = true);
}

/**
 * Runs a state's generators and continuous timers for `elapsed` milliseconds, at its present rates.
 * It counts no drop, no unit that is made, and no action of a timer.
 */
export function project(state: State, rules: Rules, elapsed: number): Frame {
  const at = state.at + Math.max(0, Math.floor(elapsed));
  const shared = mapValues(state.balances, (balance) => balance);
  const instances = mapValues(state.instances, (instance): InstanceFrame => {
    const content = rules.contents[instance.content];
    const balances = mapValues(instance.balances, (balance) => balance);
    const credit = (payout: Amounts, times: bigint) => {
      for (const [id, each] of Object.entries(payout)) {
        const own = balances[id];
        if (own !== undefined) balances[id] = fit(own, each * times, instance.max[id] ?? content?.currencies[id]?.max);
        else if (shared[id] !== undefined) shared[id] += each * times;
      }
    };
    const span = BigInt(Math.max(0, Math.min(at, steadyUntil(instance, content)) - state.at));
    const generators = mapValues(instance.generators, (generator, id) => {
      const generatorRules = content?.generators[id];
      if (generatorRules?.mode === "flow") return { progress: 0, running: generator.running, held: generator.held };
      if (generatorRules?.mode === "repeat") return repeat(generator, span, balances, credit);
      return run(generator, generatorRules, span, credit);
    });
    const flowTicks = Math.floor((state.at + Number(span)) / rules.tick) - Math.floor(state.at / rules.tick);
    if (content) credit(runFlows(instance, content, balances, BigInt(flowTicks * rules.tick)), 1n);
    for (const [id, { ends }] of Object.entries(instance.timers)) {
      const timer = content?.timers[id];
      if (!timer?.continuous) continue;
      const ticks = (time: number) => Math.floor((time - ends) / rules.tick);
      const until = Math.min(at, timer.repeat ? Infinity : ends, instance.ends ?? Infinity);
      credit(timer.reward, BigInt(Math.max(0, ticks(until) - ticks(state.at))));
    }
    return { balances, generators, charges: charges(instance, content, at) };
  });
  return { at, balances: shared, instances };
}

function charges(instance: InstanceState, content: Content | undefined, at: number): Record<string, number> {
  const held = Object.entries(instance.offers).filter(([, offer]) => offer.charges !== undefined);
  return mapValues(Object.fromEntries(held), ({ charges = 0, recharges }, id) => {
    const { cooldown, charges: most = charges } = content?.offers[id] ?? {};
    if (recharges === undefined || cooldown === undefined) return charges;
    return Math.max(charges, Math.min(charges + 1 + (at - recharges) / cooldown, most));
  });
}

/** Rates may fall when a boost ends or the player is away, so generators wait there for the next state. */
function steadyUntil(instance: InstanceState, content: Content | undefined): number {
  const boostEnds = Object.values(instance.boosts).flatMap((boost) => boost.ends);
  const away = instance.away ? 0 : instance.last_activity + (content?.offline.after ?? 0);
  return Math.min(away, instance.ends ?? Infinity, ...boostEnds);
}

function run(
  generator: GeneratorState, rules: GeneratorRules | undefined, span: bigint, credit: (payout: Amounts, times: bigint) => void,
): GeneratorFrame {
  const { payout, running, held } = generator;
  const cycle = BigInt(generator.cycle) * ONE;
  const work = generator.progress + (running ? generator.speed * span : 0n);
  const cycles = running ? work / cycle : 0n;
  const frame = { progress: Number(((work % cycle) * ONE) / cycle) / Number(ONE), running, held };
  if (cycles === 0n) return frame;
  if (generator.automated) {
    credit(payout, cycles);
    return frame;
  }
  if (rules?.mode !== "collect") {
    credit(payout, 1n);
    return { progress: 0, running: false, held };
  }
  // The state does not count the cycles held, so they are taken to have paid what one does now.
  const [currency, each] = Object.entries(payout).find(([, value]) => value > 0n) ?? ["", 1n];
  const free = rules.holds / ONE - (held[currency] ?? 0n) / each;
  const room = free > 1n ? free : 1n;
  const added = cycles < room ? cycles : room;
  const total = mapValues({ ...held, ...payout }, (_, id) => (held[id] ?? 0n) + (payout[id] ?? 0n) * added);
  return cycles < room ? { ...frame, held: total } : { progress: 0, running: false, held: total };
}

/** Runs a repeat generator until what it uses runs out. */
function repeat(
  generator: GeneratorState, span: bigint, balances: Amounts, credit: (payout: Amounts, times: bigint) => void,
): GeneratorFrame {
  const uses = Object.entries(generator.uses ?? {}).filter(([, each]) => each > 0n);
  let due = 0n;
  const frame = run({ ...generator, automated: true }, undefined, span, (_, cycles) => void (due = cycles));
  let paid = due;
  for (const [id, each] of uses) {
    const covered = (balances[id] ?? 0n) / each;
    if (covered < paid) paid = covered;
  }
  for (const [id, each] of uses) balances[id] = (balances[id] ?? 0n) - each * paid;
  credit(generator.payout, paid);
  return paid < due ? { ...frame, progress: 0, running: false } : frame;
}

/** Adds a gain to a balance, up to a max. */
export function fit(balance: Amount, gain: Amount, max: Amount | undefined): Amount {
  if (max === undefined || balance + gain <= max) return balance + gain;
  return balance > max ? balance : max;
}
