using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Idlewell
{
    /// <summary>
    /// A state run up to now, with what pending actions will most likely do. The server's reply replaces it.
    /// </summary>
    public sealed class Estimate
    {
        // A larger count is left for the server to work out.
        private const long MostUnits = 1_000;

        internal Estimate(State state, Rules rules, long elapsed, List<GameAction> actions)
        {
            Frame = new Frame(state, rules, elapsed);
            State = actions.Count == 0 ? state : state.Copy();
            foreach (var action in actions)
            {
                var instance = action.Instance ?? rules.FirstContent;
                var shown = State.Instances.Find(instance);
                var content = rules.Contents.Find(shown?.Content ?? "");
                if (shown != null && content != null)
                {
                    new Scene(shown, Frame.Instances[instance], content, Frame.At).Make(action);
                }
            }
        }

        /// <summary>It has the balances, which those of the state lag behind.</summary>
        public Frame Frame { get; }

        /// <summary>Counts, levels, prices, boosts and timers are as they will be.</summary>
        public State State { get; }

        /// <summary>One instance of an estimate. It makes only those actions that seem sure to be accepted.</summary>
        private sealed class Scene
        {
            private readonly InstanceState shown;
            private readonly InstanceFrame moving;
            private readonly Content content;
            private readonly long now;

            public Scene(InstanceState shown, InstanceFrame moving, Content content, long now)
            {
                this.shown = shown;
                this.moving = moving;
                this.content = content;
                this.now = now;
            }

            public void Make(GameAction action)
            {
                var item = action.Item ?? "";
                var isMax = action.Count == "max";
                var digits = action.Count ?? "1";
                var isCounted = long.TryParse(digits, NumberStyles.None, CultureInfo.InvariantCulture, out var count);
                if (!isMax && (!isCounted || count < 1 || count > MostUnits))
                {
                    return;
                }
                var isOnSale = !shown.Locked.ContainsKey(item) && !shown.AtLimit.Contains(item);
                switch (action.Name)
                {
                    case "buy" when isOnSale:
                        Buy(item, isMax ? 1 : count, isMax ? MostUnits : count);
                        break;
                    case "redeem" when isOnSale && !isMax:
                        Redeem(item, count);
                        break;
                    case "start" when isOnSale:
                        Start(item);
                        break;
                    case "sell" when !isMax:
                        Sell(item, count);
                        break;
                    case "collect":
                        Collect(item);
                        break;
                    case "stop":
                    case "finish" when moving.Pay(shown.Timers.Find(item)?.Finish):
                        Stop(item);
                        break;
                }
            }

            private void Buy(string item, long least, long most)
            {
                if (shown.Generators.Find(item) is { } generator && content.Generators.Find(item) is { } generatorRules)
                {
                    var (units, price) = PayForUnits(generator.Price, generatorRules.Growth, least, most);
                    shown.OwnGenerators[item] = generator.With(generator.Count + units, price);
                }
                else if (shown.Upgrades.Find(item) is { } upgrade && content.Upgrades.Find(item) is { } rules)
                {
                    var room = Math.Min(most, rules.MaxLevel - upgrade.Level);
                    var (units, price) = PayForUnits(upgrade.Price, rules.Growth, least, room);
                    var level = upgrade.Level + units;
                    shown.OwnUpgrades[item] = new UpgradeState(level, level < rules.MaxLevel ? price : null);
                }
                else if (content.Boosts.Find(item) is { Cost: { } } boost && moving.Pay(PriceOf(item)))
                {
                    var ends = shown.Boosts.Find(item) ?? Array.Empty<long>();
                    var stacking = boost.Json.Text("stacking");
                    var from = stacking == "extend" && ends.Count > 0 ? ends[0] : now;
                    shown.OwnBoosts[item] = ends.Where(_ => stacking == "stack").Append(from + boost.Duration).ToList();
                }
            }

            /// <summary>
            /// Pays for as many units as it can, or for none if those are too few. It gives the price of the next.
            /// </summary>
            private (long Units, Amounts? Price) PayForUnits(Amounts? first, Amount growth, long least, long most)
            {
                var total = new Amounts();
                var price = first;
                long units = 0;
                for (; price != null && units < most && moving.Affords(total.Plus(price)); units++)
                {
                    total = total.Plus(price);
                    price = price.Map(each => each * growth);
                }
                return units >= least && moving.Pay(total) ? (units, price) : (0, first);
            }

            private void Redeem(string item, long count)
            {
                var rules = content.Offers.Find(item);
                var offer = shown.Offers.Find(item);
                if (rules == null || offer == null || rules.Json.Flag("backend") || offer.Closed || offer.Left < count)
                {
                    return;
                }
                var hasCharges = moving.Charges.TryGetValue(item, out var charges);
                var isReady = hasCharges ? charges >= count : (offer.Ready ?? 0) <= now;
                if (!isReady || !moving.Pay(PriceOf(item).Times(count)))
                {
                    return;
                }
                moving.Credit((shown.Rewards.Find(item) ?? rules.Reward).Times(count));
                if (hasCharges)
                {
                    moving.OwnCharges[item] -= count;
                }
                var ready = hasCharges || rules.Cooldown == 0 ? (long?)null : now + rules.Cooldown;
                shown.OwnOffers[item] = offer.AfterRedeeming(count, ready);
            }

            private void Start(string item)
            {
                if (shown.Generators.Find(item)?.Count > 0)
                {
                    moving.Generators[item].Running = true;
                }
                var timer = content.Timers.Find(item);
                if (timer?.Cost != null && !shown.Timers.ContainsKey(item) && moving.Pay(PriceOf(item)))
                {
                    shown.OwnTimers[item] = new TimerState(now + timer.Duration, null);
                }
            }

            private void Stop(string item)
            {
                var rules = content.Generators.Find(item);
                var isStoppable = rules?.Mode == "repeat" || rules?.Json.Flag("stoppable") == true;
                if (isStoppable && moving.Generators.Find(item) is { } generator)
                {
                    generator.Running = false;
                }
                shown.OwnTimers.Remove(item);
            }

            private void Sell(string item, long count)
            {
                if (shown.Generators.Find(item) is { Refund: { } refund } generator && generator.Count >= count)
                {
                    moving.Credit(refund.Times(count));
                    shown.OwnGenerators[item] = generator.With(generator.Count - count, generator.Price);
                }
            }

            private void Collect(string item)
            {
                if (moving.Generators.Find(item) is { } generator)
                {
                    moving.Credit(generator.Held);
                    generator.Held = new Amounts();
                }
            }

            private Amounts PriceOf(string item) => shown.Prices.Find(item) ?? new Amounts();
        }
    }
}
