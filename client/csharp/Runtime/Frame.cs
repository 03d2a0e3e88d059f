using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Idlewell
{
    /// <summary>What moves between replies. It is an estimate, which the next state replaces.</summary>
    public sealed class Frame
    {
        /// <summary>
        /// Runs a state's generators and continuous timers for so many milliseconds, at its present rates. It counts no
        /// drop, no unit that is made, and no action of a timer.
        /// </summary>
        public Frame(State state, Rules rules, long elapsed)
        {
            At = state.At + Math.Max(elapsed, 0);
            Balances = state.Balances.Copy();
            Instances = state.Instances.ToDictionary(
                entry => entry.Key, entry => new InstanceFrame(this, entry.Value, rules, state.At));
        }

        /// <summary>The player's clock. Subtract it from an end for a countdown.</summary>
        public long At { get; }

        /// <summary>The shared currencies.</summary>
        public Amounts Balances { get; }

        public IReadOnlyDictionary<string, InstanceFrame> Instances { get; }
    }

    public sealed class GeneratorFrame
    {
        internal GeneratorFrame(double progress, bool running, Amounts held)
        {
            Progress = progress;
            Running = running;
            Held = held;
        }

        /// <summary>From 0 to 1.</summary>
        public double Progress { get; private set; }

        public bool Running { get; internal set; }

        public Amounts Held { get; internal set; }

        internal void Halt() => (Progress, Running) = (0, false);
    }

    public sealed class InstanceFrame
    {
        private readonly Frame frame;
        private readonly InstanceState state;
        private readonly Content? content;

        internal InstanceFrame(Frame frame, InstanceState state, Rules rules, long from)
        {
            this.frame = frame;
            this.state = state;
            content = rules.Contents.Find(state.Content);
            Balances = state.Balances.Copy();
            var span = Math.Max(0, Math.Min(frame.At, SteadyUntil()) - from);
            Generators = state.Generators.ToDictionary(
                entry => entry.Key, entry => Run(entry.Value, content?.Generators.Find(entry.Key), span));
            var flowTicks = ((from + span) / rules.Tick) - (from / rules.Tick);
            Credit(Flows.Run(state.Generators.Values, Balances, flowTicks * rules.Tick));
            RunTimers(from, rules.Tick);
            OwnCharges = state.Offers.Where(entry => entry.Value.Charges != null).ToDictionary(
                entry => entry.Key, entry => ChargesOf(entry.Value, content?.Offers.Find(entry.Key)));
        }

        public Amounts Balances { get; }

        public IReadOnlyDictionary<string, GeneratorFrame> Generators { get; }

        /// <summary>How many each offer with charges holds. The fraction is how far the next one is.</summary>
        public IReadOnlyDictionary<string, double> Charges => OwnCharges;

        internal Dictionary<string, double> OwnCharges { get; }

        /// <summary>Reports whether the instance's currencies and the shared ones cover a price.</summary>
        public bool Affords(Amounts price) =>
            price.All(cost => (BalancesWith(cost.Key)?[cost.Key] ?? cost.Value) >= cost.Value);

        internal bool Pay(Amounts? price)
        {
            if (price == null || !Affords(price))
            {
                return false;
            }
            Credit(price.Times(-1));
            return true;
        }

        internal void Credit(Amounts amounts)
        {
            foreach (var (id, gain) in amounts)
            {
                var balances = BalancesWith(id);
                var max = state.Max.Lists(id) ? state.Max[id] : content?.Currencies.Find(id)?.Max;
                if (balances != null)
                {
                    balances[id] = Fit(balances[id], gain, max);
                }
            }
        }

        private static Amount Fit(Amount balance, Amount gain, Amount? max)
        {
            if (max == null || gain < 0 || balance + gain <= max)
            {
                return balance + gain;
            }
            return balance > max ? balance : max.Value;
        }

        private static long FloorDivide(long a, long b) => (a / b) - (a % b < 0 ? 1 : 0);

        private static void Hold(GeneratorFrame moving, GeneratorState generator, ItemRules rules, BigInteger cycles)
        {
            // The state does not count the cycles held, so they are taken to have paid what one does now.
            var (currency, each) = generator.Payout.FirstOrDefault(entry => entry.Value > 0);
            var held = currency == null ? 0 : generator.Held[currency].Millionths / each.Millionths;
            var room = BigInteger.Max(rules.Holds.Units - held, 1);
            moving.Held = generator.Held.Plus(generator.Payout.Times(BigInteger.Min(cycles, room)));
            if (cycles >= room)
            {
                moving.Halt();
            }
        }

        /// <summary>Gives the balances that have a currency, or null for any other item.</summary>
        private Amounts? BalancesWith(string id) =>
            Balances.Lists(id) ? Balances : frame.Balances.Lists(id) ? frame.Balances : null;

        /// <summary>
        /// Rates may fall when a boost ends or the player is away, so generators wait there for the next state.
        /// </summary>
        private long SteadyUntil()
        {
            var away = state.Away ? 0 : state.LastActivity + (content?.OfflineAfter ?? 0);
            return state.Boosts.Values.SelectMany(ends => ends).Append(away).Append(state.Ends ?? away).Min();
        }

        private GeneratorFrame Run(GeneratorState generator, ItemRules? rules, long span)
        {
            if (rules?.Mode == "flow")
            {
                return new GeneratorFrame(0, generator.Running, generator.Held);
            }
            var work = generator.Progress + generator.Speed.Times(generator.Running ? span : 0);
            var cycles = BigInteger.DivRem(work.Millionths, ((Amount)generator.Cycle).Millionths, out var rest);
            var progress = (double)Amount.FromMillionths(rest) / generator.Cycle;
            var moving = new GeneratorFrame(progress, generator.Running, generator.Held);
            if (cycles.IsZero || !generator.Running)
            {
                return moving;
            }
            if (rules?.Mode == "repeat")
            {
                Repeat(moving, generator, cycles);
            }
            else if (generator.Automated)
            {
                Credit(generator.Payout.Times(cycles));
            }
            else if (rules?.Mode == "collect")
            {
                Hold(moving, generator, rules, cycles);
            }
            else
            {
                Credit(generator.Payout);
                moving.Halt();
            }
            return moving;
        }

        /// <summary>Runs a repeat generator until what it uses runs out.</summary>
        private void Repeat(GeneratorFrame moving, GeneratorState generator, BigInteger due)
        {
            var covered = generator.Uses.Where(use => use.Value > 0)
                .Select(use => Balances[use.Key].Millionths / use.Value.Millionths);
            var paid = covered.Aggregate(due, BigInteger.Min);
            Credit(generator.Uses.Times(-paid));
            Credit(generator.Payout.Times(paid));
            if (paid < due)
            {
                moving.Halt();
            }
        }

        private void RunTimers(long from, long tick)
        {
            foreach (var (id, timer) in state.Timers)
            {
                var rules = content?.Timers.Find(id);
                if (rules?.Json.Flag("continuous") == true)
                {
                    var end = rules.Json.Flag("repeat") ? frame.At : Math.Min(frame.At, timer.Ends);
                    var until = Math.Min(end, state.Ends ?? end);
                    var ticks = FloorDivide(until - timer.Ends, tick) - FloorDivide(from - timer.Ends, tick);
                    Credit(rules.Reward.Times(Math.Max(ticks, 0)));
                }
            }
        }

        private double ChargesOf(OfferState offer, ItemRules? rules)
        {
            double held = offer.Charges ?? 0;
            if (offer.Recharges == null || rules == null || rules.Cooldown == 0)
            {
                return held;
            }
            var come = 1 + ((double)(frame.At - offer.Recharges.Value) / rules.Cooldown);
            return Math.Max(held, Math.Min(held + come, rules.Charges));
        }
    }
}
