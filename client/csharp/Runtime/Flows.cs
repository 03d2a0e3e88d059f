using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Idlewell
{
    /// <summary>Estimates what flows do between replies.</summary>
    internal static class Flows
    {
        private const int Second = 1000;

        /// <summary>
        /// Gives what the flows change at their present shares in so many milliseconds, or until a store is empty, as the
        /// shares then change.
        /// </summary>
        public static Amounts Run(IEnumerable<GeneratorState> generators, Amounts balances, long span)
        {
            var perSecond = new Amounts();
            foreach (var flow in generators.Where(generator => generator.Share > 0))
            {
                var pace = flow.Speed.Millionths * flow.Share.Millionths * Second;
                var cycle = Amount.One.Millionths * Amount.One.Millionths * flow.Cycle;
                Amount Rate(Amount each) => Amount.FromMillionths(each.Millionths * pace / cycle);
                perSecond = perSecond.Plus(flow.Payout.Map(Rate)).Plus(flow.Uses.Map(Rate).Times(-1));
            }
            BigInteger length = span;
            foreach (var (id, rate) in perSecond.Where(entry => entry.Value < 0).ToList())
            {
                // A store that is empty already has set the shares. Only their rounding makes it seem to fall.
                if (balances[id] > 0)
                {
                    length = BigInteger.Min(length, balances[id].Millionths * Second / -rate.Millionths);
                }
                else
                {
                    perSecond[id] = 0;
                }
            }
            return perSecond.Map(rate => Amount.FromMillionths(rate.Millionths * length / Second));
        }
    }
}
