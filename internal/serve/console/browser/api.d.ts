// The JSON of the console's API, as far as the pages read it. docs/client/protocol.md describes most of it.

declare const uPlot: typeof import("uplot");

/** What the router hands to a page. The signal ends when the page is left. */
interface Visit { root: HTMLElement; signal: AbortSignal; info: GameInfo; id: string; query: URLSearchParams; reload: () => void }
interface GameInfo { game: string; allow_skip: boolean }

type Amounts = Record<string, string>;

/** A reply has only the fields that answer its request. */
interface Reply { events: GameEvent[]; state: State; rules: string; game: Game; board: Ranking; gifts?: Gift[] }

type Answer = Pick<Reply, "events" | "state">;
/** A request of the Play page. A prestige has the item "". */
interface Move { action: string; item: string; count?: string }
interface Outlook { instances: Record<string, { offline: Offline; firsts: Record<string, GeneratorState> }>; closed: Record<string, Closure> }
interface Closure { code: string; opens?: number; lacks?: Amounts }
interface Offline { after: number; rate: string; cap?: number }
/** By the version of an event. */
type Receipts = Record<number, string | undefined>;

type Kind = "currencies" | "generators" | "upgrades" | "boosts" | "timers" | "offers" | "goals" | "tables";

interface Game {
  name?: string; currencies?: Record<string, Item>; contents: Record<string, Content>;
  data?: Record<string, { write: "player" | "backend" }>; experiment?: { id: string; variants: Record<string, unknown> };
}
interface Content extends Partial<Record<Kind, Record<string, Item>>> {
  boards?: Record<string, BoardRules>;
  name?: string;
  offline: Offline;
  effects?: Effect[];
  prestige?: { currency: string; from: string };
  requires?: Amounts;
  schedule?: { duration: number };
}
interface Item extends Partial<Record<"cost" | "pays" | "reward" | "earned" | "count", Amounts>> {
  effects?: Effect[]; max?: string; mode?: string; stacking?: string;
  max_level?: number; duration?: number; cooldown?: number; warp?: number;
  repeat?: boolean; continuous?: boolean; backend?: boolean; double?: boolean;
  name?: string; when?: string; every?: string; charges?: number; reset?: string[]; limit?: { per?: string };
  reward_formulas?: Record<string, string>; since?: Partial<Record<"earned" | "spent" | "done", Amounts>>; requires?: Amounts;
  start?: string; refund?: string; daily_limit?: number; finish?: object; cost_formulas?: Record<string, string>;
  uses?: Amounts; stoppable?: boolean; do?: { action: string; item?: string; count?: string };
  drops?: { one_in: number; reward: Amounts }[]; entries?: (Item & { odds: string; within?: number })[];
}
interface Effect {
  target?: string[]; payout: string; bonus: string; speed: string; automate: boolean;
  cost?: string; max?: Amounts; offline_cap?: number; offline_rate?: string;
  payout_formula?: string; bonus_formula?: string; speed_formula?: string;
}

interface BoardRules {
  name?: string; earned?: string; has?: string; every?: string; schedule?: unknown; groups_of?: number;
  prizes?: { from: number; to: number; reward: Amounts }[];
}
interface Ranking { round: number; ends: number; final?: boolean; earlier?: number; group?: number; groups?: number; players: number; top: Row[]; own?: Row; around?: Row[] }
interface Row { rank: number; player: string; name?: string; score: string }
interface Prize { board: string; rank: number }
interface Gift { name: string; items: Amounts; expires: number; reason?: string }
interface Imported { new: number; existing: number; problem?: string; mistakes?: string[] }

interface State {
  player: string; version: number; at: number; rules: string; balances: Amounts; instances: Record<string, Instance>;
  data?: Record<string, unknown>; experiment?: string; variant?: string;
}
interface Instance {
  content: string; last_activity: number; away: boolean; ends?: number; prestige_gain: string; goals?: string[];
  balances: Amounts; earned?: Amounts; max?: Amounts; last_absence?: Amounts; locked?: Record<string, Amounts>;
  prices?: Record<string, Amounts>; at_limit?: string[]; rewards?: Record<string, Amounts>;
  net?: Amounts;
  active_goals?: Record<string, { progress: string }>; goal_resets?: Record<string, number>;
  tables?: Record<string, { draws: number; within?: number[] }>;
  generators?: Record<string, GeneratorState>;
  upgrades?: Record<string, { level: number; price?: Amounts }>;
  boosts?: Record<string, { ends: number[] }>;
  timers?: Record<string, { ends: number; finish?: Amounts }>;
  offers?: Record<string, { ready?: number; left?: number; charges?: number; streak?: number; closed?: boolean }>;
}
interface GeneratorState {
  count: string; speed: string; cycle: number; progress: string; running: boolean; automated: boolean;
  price?: Amounts; payout?: Amounts; held?: Amounts; refund?: Amounts; uses?: Amounts; share?: string;
}

interface GameEvent extends Partial<Record<"spent" | "gained" | "earned" | "lost" | "items" | "taken" | "shortfall", Amounts>> {
  type: string; version: number; at: number; instance?: string; item?: string; count?: string; reason?: string;
  duration?: number; warp?: number; doubled?: boolean; revision?: number;
  produced?: Record<string, Amounts>; consumed?: Record<string, Amounts>; drawn?: Record<string, number[]>; by?: string;
  callback?: { failed?: string };
  transaction?: string; purchase?: { store: string; product: string; order?: string; price?: string; currency?: string };
  name?: string; variant?: string; data?: Record<string, unknown>; call?: { data?: Record<string, unknown>; result?: unknown };
  standing?: { score: string; group?: number }; prize?: Prize;
  report?: AbsenceReport;
}
interface AbsenceReport {
  from: number; away_since?: number; to: number; earned?: Amounts; earned_away?: Amounts; expired?: Amounts;
  gained?: Amounts; lost?: Amounts; made?: Amounts; goals?: string[]; ended?: string[]; idle?: string[];
  grants?: { reason?: string; name?: string; prize?: Prize }[]; filled?: Record<string, number>; capped_since?: number;
  consumed?: Amounts; bought?: Amounts; ran_out?: Record<string, number>; halted?: Record<string, number>; tries?: number; out_of_tries?: boolean;
}

interface Interval { instance: string; from: number; away_since: number; to: number; version: number }
interface PlayerHistory { points: { at: number; balances: Amounts }[]; boosts: { item: string; from: number; to: number }[]; absences: Interval[] }
interface Absence extends Interval { earned: Amounts; consumed?: Amounts; steps: Step[]; receipts: Receipts }
interface Step extends Partial<Record<"running" | "full" | "filled" | "ran_out", string[]>> {
  from: number; to: number; away: boolean; capped: boolean; boosts: Record<string, number> | null;
  earned?: Amounts; consumed?: Amounts; per_hour?: Amounts; then: GameEvent[] | null;
}

interface Thing { content: string; kind: string; item?: string; level?: number }
interface BotVisit { after: number; income: Amounts; saving?: { item: string; wait: number } }
interface Progress {
  reached: (Thing & { after: number })[]; never: Thing[]; visits: BotVisit[];
  walls: { from: number; to: number; until?: Thing }[]; not_worth: (Thing & { payback: number })[];
}

interface Economy { ready: boolean; events_read: number; report: EconomyReport | null; boards: Board[]; problem?: string }
interface Board { instance: string; currency: string; leaders: { player: string; earned: string }[] }
interface Name { content?: string; id: string }
interface Day { date: string; players: number; new: number }
interface Lengths { count: number; median: number; p90: number; max: number }
interface Stage extends Name, Lengths { kind: string }
interface Flow { cause: string; amount: string }
interface EconomyReport {
  players: number; events: number; sessions: Lengths; absences: Lengths; days: Day[] | null;
  retention: { day: number; cohort: number; returned: number }[] | null;
  currencies: (Name & { sources: Flow[] | null; sinks: Flow[] | null; away_share?: number })[] | null;
  boosts: (Name & { players: number; bought: string; given: string })[] | null;
  funnel: Stage[];
  experiments?: Experiment[];
}
interface Experiment { id: string; variants: { id: string; players: number }[]; metrics: Metric[] }
interface Metric { name: string; share?: boolean; estimates: Estimate[] }
interface Figure { value: number; interval?: [number, number] }
interface Estimate extends Figure { players: number; difference?: Figure }

interface Revision {
  revision: number; hash: string; at: number; source: string;
  status: "past" | "in force" | "scheduled" | "withdrawn";
  differences: { path: string; old?: string; new?: string }[] | null;
}

interface Status { revision: number; partitions: number; processes: Process[]; streams: Stream[] | null; problems: string[]; warnings?: string[] }
interface Stream { name: string; messages: number; bytes: number; max_bytes?: number; unknown?: boolean; leader?: string; replicas?: Replica[] }
interface Replica { name: string; current: boolean; lag: number; down?: boolean }
type Totals = Partial<Record<"answered" | "refused" | "answer_microseconds" | "timers_fired" | "timer_late_microseconds", number>>;
interface Process extends Totals {
  id: string; host: string; version: string; revision: number; unfit?: string;
  worker_partitions: number; timer_partitions: number; cached_players: number; pending_timers: number; timer_lag: number;
}
