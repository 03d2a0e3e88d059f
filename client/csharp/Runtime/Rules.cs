using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>The game file in force, with its defaults filled in. Durations are milliseconds.</summary>
    public sealed class Rules
    {
        internal Rules(JObject reply)
        {
            Json = (JObject)reply["game"]!;
            Hash = reply.Text("rules");
            Game = Json.Text("game");
            Name = (string?)Json["name"];
            Tick = Json.Number("tick");
            Currencies = Json.Map("currencies", item => new ItemRules(item));
            Contents = Json.Map("contents", content => new Content(content));
            FirstContent = ((JObject)Json["contents"]!).Properties().First().Name;
        }

        /// <summary>The whole file. It must not be changed.</summary>
        public JObject Json { get; }

        public string Hash { get; }

        public string Game { get; }

        public string? Name { get; }

        public long Tick { get; }

        /// <summary>The default instance.</summary>
        public string FirstContent { get; }

        /// <summary>The shared currencies.</summary>
        public IReadOnlyDictionary<string, ItemRules> Currencies { get; }

        public IReadOnlyDictionary<string, Content> Contents { get; }
    }

    public sealed class Content
    {
        internal Content(JToken json)
        {
            Dictionary<string, ItemRules> Items(string kind) => json.Map(kind, item => new ItemRules(item));
            Name = (string?)json["name"];
            OfflineAfter = json["offline"]!.Number("after");
            Currencies = Items("currencies");
            Generators = Items("generators");
            Upgrades = Items("upgrades");
            Boosts = Items("boosts");
            Timers = Items("timers");
            Offers = Items("offers");
            Goals = Items("goals");
            Boards = Items("boards");
        }

        public string? Name { get; }

        /// <summary>How long after their last action a player is away.</summary>
        public long OfflineAfter { get; }

        public IReadOnlyDictionary<string, ItemRules> Currencies { get; }

        public IReadOnlyDictionary<string, ItemRules> Generators { get; }

        public IReadOnlyDictionary<string, ItemRules> Upgrades { get; }

        public IReadOnlyDictionary<string, ItemRules> Boosts { get; }

        public IReadOnlyDictionary<string, ItemRules> Timers { get; }

        public IReadOnlyDictionary<string, ItemRules> Offers { get; }

        public IReadOnlyDictionary<string, ItemRules> Goals { get; }

        /// <summary>Each has a name, and its other keys in its JSON.</summary>
        public IReadOnlyDictionary<string, ItemRules> Boards { get; }
    }

    /// <summary>An item of any kind. A key that its kind lacks is null, zero or empty.</summary>
    public sealed class ItemRules
    {
        internal ItemRules(JToken json)
        {
            Json = (JObject)json;
            Cost = json.AmountsOrNull("cost");
            Growth = json.Amount("growth");
            Pays = json.Amounts("pays");
            Reward = json.Amounts("reward");
            Max = json.Amount("max");
            Holds = json.Amount("holds");
        }

        /// <summary>All of its keys, "meta" and "effects" among them. It must not be changed.</summary>
        public JObject Json { get; }

        public string? Name => (string?)Json["name"];

        /// <summary>Null if it is not for sale. The state has the price.</summary>
        public Amounts? Cost { get; }

        public Amount Growth { get; }

        public Amounts Pays { get; }

        public Amounts Reward { get; }

        public Amount Max { get; }

        public Amount Holds { get; }

        /// <summary>For a generator: "auto", "start", "collect", "flow" or "repeat".</summary>
        public string Mode => Json.Text("mode");

        public long MaxLevel => Json.Number("max_level");

        public long Duration => Json.Number("duration");

        public long Cooldown => Json.Number("cooldown");

        public long Charges => Json.Number("charges");
    }
}
