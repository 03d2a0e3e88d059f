using System;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>
    /// An action as the protocol has it, such as <c>new GameAction("buy", "stand") { Count = "10" }</c>.
    /// </summary>
    public sealed class GameAction
    {
        public GameAction(string name, string? item = null)
        {
            Name = name;
            Item = item;
        }

        public string Name { get; }

        public string? Item { get; }

        /// <summary>A whole number, or "max".</summary>
        public string? Count { get; set; }

        /// <summary>The default is the first content's.</summary>
        public string? Instance { get; set; }

        /// <summary>A hash. The action is refused as "stale_rules" if the player's rules are others.</summary>
        public string? Rules { get; set; }

        /// <summary>An id of the caller's, such as that of an <see cref="UnsettledException"/>.</summary>
        public string? Id { get; set; }

        /// <summary>For "call": the name of the custom action.</summary>
        public string? Custom { get; set; }

        /// <summary>For "call": what its code gets.</summary>
        public JObject? Args { get; set; }

        /// <summary>For "set": keys of the player's data. A null removes one.</summary>
        public JObject? Data { get; set; }

        /// <summary>The actions of a batch, or else this one alone.</summary>
        public IReadOnlyList<GameAction> Parts => Actions ?? new List<GameAction> { this };

        internal List<GameAction>? Actions { get; set; }

        internal bool Atomic { get; set; }

        /// <summary>Presence is about now. It is sent alone, and not kept for the next start of the app.</summary>
        internal bool IsPresence => Name == "resume" || Name == "pause";

        internal static string NewId() => Convert.ToBase64String(Guid.NewGuid().ToByteArray()).TrimEnd('=');

        internal static GameAction FromJson(JToken json) => new GameAction(json.Text("action"), (string?)json["item"])
        {
            Id = (string?)json["id"],
            Count = (string?)json["count"],
            Instance = (string?)json["instance"],
            Rules = (string?)json["rules"],
            Custom = (string?)json["name"],
            Args = json["args"] as JObject,
            Data = json["data"] as JObject,
            Actions = json["actions"] == null ? null : json.List("actions", FromJson),
            Atomic = json.Flag("atomic"),
        };

        internal GameAction Copy() => FromJson(ToJson());

        internal JObject ToJson()
        {
            var json = new JObject().With("id", Id).With("action", Name).With("item", Item).With("count", Count)
                .With("instance", Instance).With("rules", Rules).With("name", Custom)
                .With("args", Args?.DeepClone()).With("data", Data?.DeepClone());
            if (Actions != null)
            {
                json["actions"] = new JArray(Actions.Select(action => action.ToJson()));
            }
            return json.With("atomic", Atomic ? true : (bool?)null);
        }
    }

    /// <summary>What came of one action.</summary>
    public sealed class Result
    {
        internal Result(JToken json)
        {
            Events = json.List("events", e => new GameEvent(e));
            Refusal = json["error"] is JObject error ? new RefusalException(error) : null;
        }

        public IReadOnlyList<GameEvent> Events { get; }

        public RefusalException? Refusal { get; }
    }

    /// <summary>What came of an action or a batch.</summary>
    public sealed class Outcome
    {
        internal Outcome(IReadOnlyList<Result> results, State? state, bool duplicate)
        {
            Results = results;
            State = state;
            Duplicate = duplicate;
        }

        /// <summary>One for each action.</summary>
        public IReadOnlyList<Result> Results { get; }

        /// <summary>Taps that were counted together share their events.</summary>
        public IEnumerable<GameEvent> Events => Results.SelectMany(result => result.Events);

        public Report? Report => Events.Select(e => e.Report).FirstOrDefault(report => report != null);

        /// <summary>What the code of a custom action gave back, if anything.</summary>
        public JToken? Returned => Events.Select(e => e.Json["call"]?["result"]).FirstOrDefault(found => found != null);

        /// <summary>Null only after a new player's batch of which nothing was accepted.</summary>
        public State? State { get; }

        /// <summary>An earlier call with the caller's id did it.</summary>
        public bool Duplicate { get; }
    }

    public sealed class Forecast
    {
        internal Forecast(JToken json)
        {
            When = json.Text("when");
            At = (long?)json["at"];
        }

        /// <summary>"affordable", "full" or "reached".</summary>
        public string When { get; }

        /// <summary>On the player's clock, or null if it is not within 100 years.</summary>
        public long? At { get; }
    }
}
