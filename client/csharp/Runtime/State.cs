using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>A player at one instant. Times are Unix milliseconds on the player's clock.</summary>
    public sealed class State
    {
        internal State(JObject json)
        {
            Json = json;
            Player = json.Text("player");
            Version = json.Number("version");
            At = json.Number("at");
            Rules = json.Text("rules");
            Banned = json.Flag("banned");
            Balances = json.Amounts("balances");
            Instances = json.Map("instances", instance => new InstanceState(instance));
        }

        /// <summary>The whole state as the server has it. It must not be changed.</summary>
        public JObject Json { get; }

        public string Player { get; }

        public long Version { get; }

        public long At { get; }

        /// <summary>The hash of the rules in force.</summary>
        public string Rules { get; }

        public bool Banned { get; }

        /// <summary>The keys of the game file's data that have a value. They must not be changed.</summary>
        public IReadOnlyDictionary<string, JToken> Data => Json.Map("data", value => value);

        /// <summary>Null unless the player takes part in one.</summary>
        public string? Experiment => (string?)Json["experiment"];

        public string? Variant => (string?)Json["variant"];

        /// <summary>The shared currencies.</summary>
        public Amounts Balances { get; }

        public IReadOnlyDictionary<string, InstanceState> Instances { get; private set; }

        internal State Copy()
        {
            var copy = (State)MemberwiseClone();
            copy.Instances = Instances.ToDictionary(entry => entry.Key, entry => entry.Value.Copy());
            return copy;
        }
    }

    /// <summary>A running copy of a content.</summary>
    public sealed class InstanceState
    {
        internal InstanceState(JToken json)
        {
            Content = json.Text("content");
            LastActivity = json.Number("last_activity");
            Away = json.Flag("away");
            Ends = (long?)json["ends"];
            Balances = json.Amounts("balances");
            Earned = json.Amounts("earned");
            Max = json.Amounts("max");
            Net = json.Amounts("net");
            LastAbsence = json.Amounts("last_absence");
            PrestigeGain = json.Amount("prestige_gain");
            Goals = json.Ids("goals");
            ActiveGoals = json.Map("active_goals", goal => goal.Amount("progress"));
            AtLimit = json.Ids("at_limit");
            Locked = json.Map("locked", JsonReading.ToAmounts);
            Prices = json.Map("prices", JsonReading.ToAmounts);
            Rewards = json.Map("rewards", JsonReading.ToAmounts);
            OwnGenerators = json.Map("generators", generator => new GeneratorState(generator));
            OwnUpgrades = json.Map(
                "upgrades", upgrade => new UpgradeState(upgrade.Number("level"), upgrade.AmountsOrNull("price")));
            OwnBoosts = json.Map<IReadOnlyList<long>>("boosts", boost => boost.List("ends", end => (long)end));
            OwnTimers = json.Map("timers", timer => new TimerState(timer.Number("ends"), timer.AmountsOrNull("finish")));
            OwnOffers = json.Map("offers", offer => new OfferState(offer));
        }

        public string Content { get; }

        public long LastActivity { get; }

        public bool Away { get; }

        /// <summary>The end of a limited-time event.</summary>
        public long? Ends { get; }

        public Amounts Balances { get; }

        public Amounts Earned { get; }

        /// <summary>The currencies whose max an effect has raised.</summary>
        public Amounts Max { get; }

        /// <summary>How each balance now changes in a second, where there are flows or repeat generators.</summary>
        public Amounts Net { get; }

        /// <summary>What doubling would give.</summary>
        public Amounts LastAbsence { get; }

        public Amount PrestigeGain { get; }

        /// <summary>Those that are reached.</summary>
        public IReadOnlyList<string> Goals { get; }

        /// <summary>The progress, from 0 to 1, of each goal that can be reached.</summary>
        public IReadOnlyDictionary<string, Amount> ActiveGoals { get; }

        /// <summary>The timers and offers that would give nothing now, or are used up for good.</summary>
        public IReadOnlyList<string> AtLimit { get; }

        /// <summary>What each locked item is missing.</summary>
        public IReadOnlyDictionary<string, Amounts> Locked { get; }

        /// <summary>What each boost, timer and offer that is not free would cost now.</summary>
        public IReadOnlyDictionary<string, Amounts> Prices { get; }

        /// <summary>What each timer and offer whose reward has a formula would give now.</summary>
        public IReadOnlyDictionary<string, Amounts> Rewards { get; }

        public IReadOnlyDictionary<string, GeneratorState> Generators => OwnGenerators;

        public IReadOnlyDictionary<string, UpgradeState> Upgrades => OwnUpgrades;

        /// <summary>The end of each copy of each active boost, earliest first.</summary>
        public IReadOnlyDictionary<string, IReadOnlyList<long>> Boosts => OwnBoosts;

        /// <summary>Only those that run.</summary>
        public IReadOnlyDictionary<string, TimerState> Timers => OwnTimers;

        public IReadOnlyDictionary<string, OfferState> Offers => OwnOffers;

        // An estimate replaces entries of these in its copy.
        internal Dictionary<string, GeneratorState> OwnGenerators { get; private set; }

        internal Dictionary<string, UpgradeState> OwnUpgrades { get; private set; }

        internal Dictionary<string, IReadOnlyList<long>> OwnBoosts { get; private set; }

        internal Dictionary<string, TimerState> OwnTimers { get; private set; }

        internal Dictionary<string, OfferState> OwnOffers { get; private set; }

        internal InstanceState Copy()
        {
            var copy = (InstanceState)MemberwiseClone();
            copy.OwnGenerators = new Dictionary<string, GeneratorState>(OwnGenerators);
            copy.OwnUpgrades = new Dictionary<string, UpgradeState>(OwnUpgrades);
            copy.OwnBoosts = new Dictionary<string, IReadOnlyList<long>>(OwnBoosts);
            copy.OwnTimers = new Dictionary<string, TimerState>(OwnTimers);
            copy.OwnOffers = new Dictionary<string, OfferState>(OwnOffers);
            return copy;
        }
    }
}
