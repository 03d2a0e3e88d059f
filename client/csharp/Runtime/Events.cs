using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>One stored thing that happened to a player.</summary>
    public sealed class GameEvent
    {
        internal GameEvent(JToken json)
        {
            Json = (JObject)json;
            Report = json["report"] is JObject report ? new Report(report, Instance ?? "") : null;
        }

        /// <summary>All of its fields.</summary>
        public JObject Json { get; }

        /// <summary>Such as "bought". Later releases may add types.</summary>
        public string Type => Json.Text("type");

        public long Version => Json.Number("version");

        public long At => Json.Number("at");

        public string? Instance => (string?)Json["instance"];

        public string? Item => (string?)Json["item"];

        /// <summary>That of a custom action, a gift, a notice or a board.</summary>
        public string? Name => (string?)Json["name"];

        /// <summary>The timer that made this action for the player.</summary>
        public string? By => (string?)Json["by"];

        public Amount Count => Json.Amount("count");

        public Amounts Spent => Json.Amounts("spent");

        public Amounts Gained => Json.Amounts("gained");

        /// <summary>The reward of an offer with "earns".</summary>
        public Amounts Earned => Json.Amounts("earned");

        public Amounts Lost => Json.Amounts("lost");

        /// <summary>What it gave besides currency.</summary>
        public Amounts Items => Json.Amounts("items");

        public Report? Report { get; }
    }

    /// <summary>What happened in an instance since its last activity.</summary>
    public sealed class Report
    {
        internal Report(JObject json, string instance)
        {
            Json = json;
            Instance = instance;
        }

        /// <summary>All of its fields.</summary>
        public JObject Json { get; }

        public string Instance { get; }

        public long From => Json.Number("from");

        /// <summary>Null if the instance was not away, as at a heartbeat.</summary>
        public long? AwaySince => (long?)Json["away_since"];

        public long To => Json.Number("to");

        /// <summary>The absence was shorter than the content's "offline.after".</summary>
        public bool Brief => Json.Flag("brief");

        public Amounts Earned => Json.Amounts("earned");

        /// <summary>The part of <see cref="Earned"/> that came while away.</summary>
        public Amounts EarnedAway => Json.Amounts("earned_away");

        /// <summary>How often each boost and timer ended. A repeating timer still runs.</summary>
        public Amounts Expired => Json.Amounts("expired");

        /// <summary>
        /// Those of <see cref="Expired"/> that no longer run. It is set only for <see cref="Player.Welcome"/>.
        /// </summary>
        public IReadOnlyList<string> Over { get; internal set; } = new List<string>();

        public Amounts Gained => Json.Amounts("gained");

        public Amounts Lost => Json.Amounts("lost");

        /// <summary>The units that chains made.</summary>
        public Amounts Made => Json.Amounts("made");

        /// <summary>What flows and repeat generators used up.</summary>
        public Amounts Consumed => Json.Amounts("consumed");

        /// <summary>What timers bought.</summary>
        public Amounts Bought => Json.Amounts("bought");

        /// <summary>The backend's last 32 actions, prizes and gifts among them. <see cref="Gained"/> has them too.</summary>
        public IReadOnlyList<Grant> Grants => Json.List("grants", grant => new Grant(grant));

        public IReadOnlyList<string> Goals => Json.Ids("goals");

        /// <summary>The limited-time events that ended.</summary>
        public IReadOnlyList<string> Ended => Json.Ids("ended");

        /// <summary>When each currency reached its max, and each generator what it holds.</summary>
        public IReadOnlyDictionary<string, long> Filled => Json.Times("filled");

        /// <summary>When each currency first fell short.</summary>
        public IReadOnlyDictionary<string, long> RanOut => Json.Times("ran_out");

        /// <summary>When each repeat generator stopped for that reason.</summary>
        public IReadOnlyDictionary<string, long> Halted => Json.Times("halted");

        /// <summary>When the offline cap stopped the generators.</summary>
        public long? CappedSince => (long?)Json["capped_since"];
    }

    /// <summary>A grant, an award, a revoke or a gift, as a report lists it.</summary>
    public sealed class Grant
    {
        internal Grant(JToken json) => Json = (JObject)json;

        /// <summary>All of its fields.</summary>
        public JObject Json { get; }

        /// <summary>"granted", "awarded", "revoked" or "gifted".</summary>
        public string Type => Json.Text("type");

        public Amounts Gained => Json.Amounts("gained");

        public Amounts Lost => Json.Amounts("lost");

        public string? Reason => (string?)Json["reason"];

        /// <summary>That of a gift to every player.</summary>
        public string? Name => (string?)Json["name"];

        /// <summary>For a prize, the board that it was won on.</summary>
        public string? Board => (string?)Json["prize"]?["board"];

        public long? Rank => (long?)Json["prize"]?["rank"];
    }
}
