using Newtonsoft.Json.Linq;

namespace Idlewell
{
    public sealed class GeneratorState
    {
        internal GeneratorState(JToken json)
        {
            Count = json.Amount("count");
            Price = json.AmountsOrNull("price");
            Payout = json.Amounts("payout");
            Speed = json.Amount("speed");
            Cycle = json.Number("cycle");
            Progress = json.Amount("progress");
            Running = json.Flag("running");
            Automated = json.Flag("automated");
            Held = json.Amounts("held");
            Refund = json.AmountsOrNull("refund");
            Uses = json.Amounts("uses");
            Share = json.Amount("share");
        }

        public Amount Count { get; private set; }

        /// <summary>That of one more, or null if there is none to buy.</summary>
        public Amounts? Price { get; private set; }

        /// <summary>What a cycle that ended now would pay.</summary>
        public Amounts Payout { get; }

        public Amount Speed { get; }

        public long Cycle { get; }

        /// <summary>Milliseconds of the cycle.</summary>
        public Amount Progress { get; }

        public bool Running { get; }

        public bool Automated { get; }

        public Amounts Held { get; }

        /// <summary>What selling one would give, or null if there is none to sell.</summary>
        public Amounts? Refund { get; }

        /// <summary>What a cycle of a flow or a repeat generator would use up.</summary>
        public Amounts Uses { get; }

        /// <summary>How much of its work a running flow does, from 0 to 1.</summary>
        public Amount Share { get; }

        internal GeneratorState With(Amount count, Amounts? price)
        {
            var copy = (GeneratorState)MemberwiseClone();
            copy.Count = count;
            copy.Price = price;
            return copy;
        }
    }

    public sealed class UpgradeState
    {
        internal UpgradeState(long level, Amounts? price)
        {
            Level = level;
            Price = price;
        }

        public long Level { get; }

        /// <summary>That of the next level: null if there is none to buy, and empty if it is free.</summary>
        public Amounts? Price { get; }
    }

    public sealed class TimerState
    {
        internal TimerState(long ends, Amounts? finish)
        {
            Ends = ends;
            Finish = finish;
        }

        public long Ends { get; }

        /// <summary>The price of ending it now, if it has one.</summary>
        public Amounts? Finish { get; }
    }

    public sealed class OfferState
    {
        internal OfferState(JToken json)
        {
            Ready = (long?)json["ready"];
            Left = (long?)json["left"];
            Resets = (long?)json["resets"];
            Redeemed = json.Amount("redeemed");
            Streak = json.Number("streak");
            Charges = (long?)json["charges"];
            Recharges = (long?)json["recharges"];
            Closed = json.Flag("closed");
            Closes = (long?)json["closes"];
        }

        /// <summary>When its cooldown, limit and schedule next allow it, unless that is now or never.</summary>
        public long? Ready { get; private set; }

        /// <summary>The redemptions that its limit still allows.</summary>
        public long? Left { get; private set; }

        public long? Resets { get; }

        public Amount Redeemed { get; private set; }

        public long Streak { get; }

        /// <summary>How many it holds, if it can hold several.</summary>
        public long? Charges { get; }

        public long? Recharges { get; }

        /// <summary>It is outside its schedule.</summary>
        public bool Closed { get; }

        public long? Closes { get; }

        internal OfferState AfterRedeeming(long count, long? ready)
        {
            var copy = (OfferState)MemberwiseClone();
            copy.Redeemed += count;
            copy.Left -= count;
            copy.Ready = ready ?? Ready;
            return copy;
        }
    }
}
