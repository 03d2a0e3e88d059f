import { formatShort, ONE, type Amounts, type Frame, type InstanceFrame, type InstanceState, type Player, type State } from "@idlewell/client";
import { addCard, type CardView } from "./card.js";
import { add, byId, setText } from "./dom.js";
import { amounts, duration, effects, name } from "./words.js";

/** The first content's instance, in one frame. */
interface Scene {
  at: number;
  state: InstanceState;
  moving: InstanceFrame;
  balances: Amounts;
}

/** Lays the page out from the player's rules, and returns the function that draws a frame. */
export function buildShop(player: Player, fail: (error: unknown) => void): (frame: Frame, state: State) => void {
  const { rules } = player;
  const content = rules.contents[rules.firstContent];
  if (!content) throw new Error("the game has no content");
  // Nobody pays a price that they did not see.
  const seen = { rules: rules.hash };
  const painters: ((scene: Scene) => void)[] = [];

  setText(byId("title"), (document.title = name(rules.game)));
  byId("balances").replaceChildren();
  byId("shop").replaceChildren();

  for (const id of Object.keys({ ...content.currencies, ...rules.currencies })) {
    const entry = add(byId("balances"), "div");
    add(entry, "dt", name(id));
    const value = add(entry, "dd");
    value.dataset.currency = id;
    painters.push(({ balances }) => setText(value, formatShort(balances[id] ?? 0n)));
  }

  function section<T>(title: string, items: Record<string, T>, view: (id: string, item: T, scene: Scene) => CardView): void {
    if (Object.keys(items).length === 0) return;
    add(byId("shop"), "h2", title);
    const cards = add(byId("shop"), "div", "", "cards");
    for (const [id, item] of Object.entries(items)) {
      const update = addCard(cards, id, {
        start: () => void player.start(id, seen).catch(fail),
        collect: () => void player.collect(id, seen).catch(fail),
        buy: () => void player.buy(id, 1, seen).catch(fail),
        prestige: () => {
          if (confirm("Start over? You lose your businesses and upgrades.")) player.prestige(seen).catch(fail);
        },
      });
      painters.push((scene) => update(view(id, item, scene)));
    }
  }

  section("Businesses", content.generators, (id, generator, scene) => {
    const { count = 0n, payout = {}, speed = ONE, automated = false, price } = scene.state.generators[id] ?? {};
    const { progress = 0, running = false, held = {} } = scene.moving.generators[id] ?? {};
    const cycle = (generator.cycle * Number(ONE)) / Number(speed || 1n);
    const byHand = count > 0n && !automated ? generator.mode : "auto";
    return {
      badge: `×${formatShort(count)}`,
      detail: `${amounts(count > 0n ? payout : generator.pays).join(", ")} every ${duration(cycle)}`,
      progress: running && cycle < 100 ? 1 : progress,
      buttons: {
        start: byHand === "start" ? { label: "Run", enabled: !running } : undefined,
        collect: byHand === "collect" ? { label: "Collect", enabled: Object.keys(held).length > 0 } : undefined,
        buy: priced("Buy", id, price, scene),
      },
    };
  });

  section("Boosts and timers", { ...content.boosts, ...content.timers }, (id, item, scene) => {
    const isBoost = "stacking" in item;
    const ends = isBoost ? scene.state.boosts[id]?.ends.at(-1) : scene.state.timers[id]?.ends;
    const left = Math.max(0, (ends ?? 0) - scene.at);
    return {
      badge: left > 0 ? duration(left) : "",
      detail: isBoost
        ? `${effects(item.effects)} for ${duration(item.duration)}`
        : `${amounts(item.reward).join(", ")} ${item.continuous ? "a tick for" : item.repeat ? "every" : "after"} ${duration(item.duration)}`,
      progress: Math.min(1, left / item.duration),
      buttons: isBoost ? { buy: priced("Buy", id, item.cost, scene) } : { start: left > 0 ? undefined : priced("Start", id, item.cost, scene) },
    };
  });

  section("Upgrades", content.upgrades, (id, upgrade, scene) => {
    const { level = 0, price } = scene.state.upgrades[id] ?? {};
    return {
      badge: level === 0 ? "" : upgrade.max_level === 1 ? "Owned" : `Level ${level}`,
      detail: effects(upgrade.effects),
      buttons: { buy: priced("Buy", id, price, scene) },
    };
  });

  section("Prestige", content.prestige ? { start_over: content.prestige } : {}, (_, { currency }, { state }) => ({
    badge: "",
    detail: `Sell everything for ${currency}`,
    buttons: { prestige: { label: `Gain ${formatShort(state.prestige_gain)} ${currency}`, enabled: state.prestige_gain > 0n } },
  }));

  return (frame, { instances }) => {
    const state = instances[rules.firstContent];
    const moving = frame.instances[rules.firstContent];
    if (!state || !moving) return;
    const scene = { at: frame.at, state, moving, balances: { ...frame.balances, ...moving.balances } };
    for (const paint of painters) paint(scene);
  };
}

function priced(verb: string, id: string, price: Amounts | undefined, { state, balances }: Scene): CardView["buttons"][string] {
  return price && {
    label: `${verb} · ${amounts(price).join(", ") || "free"}`,
    enabled: !state.locked[id] && Object.entries(price).every(([currency, cost]) => (balances[currency] ?? 0n) >= cost),
  };
}
