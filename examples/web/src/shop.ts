import { formatShort, type Estimate, type Outcome, type Player } from "@idlewell/client";
import { addCard, type CardView } from "./card.js";
import { add, byId, setText } from "./dom.js";
import { showTrouble } from "./trouble.js";
import { boostView, generatorView, goalView, offerView, prestigeView, timerView, upgradeView, type Scene } from "./views.js";
import { title, Words } from "./words.js";

/** The header stays on screen, and must leave room on a phone. */
const MOST_IN_HEADER = 4;

export type Draw = (estimate: Estimate | undefined) => void;

/** Lays the page out for one instance from the player's rules, and returns the function that draws a frame. */
export function buildShop(player: Player, instance: string): Draw {
  const { rules } = player;
  const content = rules.contents[player.state?.instances[instance]?.content ?? instance];
  const words = new Words(rules, content);
  const painters: ((scene: Scene, pending: Set<string | undefined>) => void)[] = [];

  setText(byId("title"), (document.title = title(rules.game, rules)));
  byId("balances").replaceChildren();
  byId("more-balances").replaceChildren();
  byId("shop").replaceChildren();
  if (!content) return () => undefined;

  for (const [i, id] of Object.keys({ ...content.currencies, ...rules.currencies }).entries()) {
    const entry = add(byId(i < MOST_IN_HEADER ? "balances" : "more-balances"), "div");
    add(entry, "dt", words.name(id));
    const value = add(entry, "dd");
    value.dataset.currency = id;
    painters.push(({ balances }) => setText(value, formatShort(balances[id] ?? 0n)));
  }

  function send(action: string, id: string): Promise<Outcome> | undefined {
    // Nobody pays a price that they did not see.
    const options = { instance, rules: rules.hash };
    const startsOver = action === "prestige" || action === "redeem" && content?.offers[id]?.reset;
    if (startsOver && !confirm("Start over? You lose most of what you have built.")) return undefined;
    if (action === "prestige") return player.prestige(options);
    if (action === "buy" || action === "sell" || action === "redeem") return player[action](id, 1, options);
    return player[action as "start" | "stop" | "collect" | "finish"](id, options);
  }

  function section<T extends object>(
    heading: string, items: [string, T][], actions: string[], view: (id: string, item: T, scene: Scene) => CardView,
  ): void {
    if (items.length === 0) return;
    add(byId("shop"), "h2", heading);
    const cards = add(byId("shop"), "div", "", "cards");
    for (const [id, item] of items) {
      const card = addCard(cards, id, title(id, item), actions, (action) => void send(action, id)?.catch(showTrouble));
      painters.push((scene, pending) => card.update(view(id, item, scene), pending.has(id)));
    }
  }

  section("Offers", Object.entries(content.offers).filter(([, offer]) => !offer.backend), ["redeem"], offerView);
  section("Production", Object.entries(content.generators), ["start", "stop", "collect", "buy", "sell"], generatorView);
  section("Boosts", Object.entries(content.boosts), ["buy"], boostView);
  section("Timers", Object.entries(content.timers), ["start", "stop", "finish"], timerView);
  section("Upgrades", Object.entries(content.upgrades), ["buy"], upgradeView);
  section("Goals", Object.entries(content.goals), [], goalView);
  section("Prestige", content.prestige ? [["start_over", content.prestige]] : [], ["prestige"], prestigeView);

  return (estimate) => {
    const state = estimate?.state.instances[instance];
    const moving = estimate?.frame.instances[instance];
    byId("shop").hidden = !state;
    if (!estimate || !state || !moving) return;
    const scene = { at: estimate.frame.at, state, moving, balances: { ...estimate.frame.balances, ...moving.balances }, words };
    const pending = new Set(player.pending.filter((action) => action.instance === instance).map((action) => action.item));
    for (const paint of painters) paint(scene, pending);
  };
}
