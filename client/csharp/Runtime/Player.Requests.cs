using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    // Each action by its name, and the reads. Send takes an action with any other option.
    public sealed partial class Player
    {
        /// <summary>Makes the player present.</summary>
        public Task<Outcome> Resume(string? instance = null) => Send("resume", null, null, instance);

        /// <summary>Makes the player away, unless they are playing on another device.</summary>
        public Task<Outcome> Pause(string? instance = null) => Send("pause", null, null, instance);

        /// <summary>Buys units of a generator, levels of an upgrade, or one boost.</summary>
        public Task<Outcome> Buy(string item, long count = 1, string? instance = null) =>
            Send("buy", item, Digits(count), instance);

        /// <summary>Buys as many as the player can afford.</summary>
        public Task<Outcome> BuyMax(string item, string? instance = null) => Send("buy", item, "max", instance);

        /// <summary>Sells units of a generator that has a refund.</summary>
        public Task<Outcome> Sell(string item, long count = 1, string? instance = null) =>
            Send("sell", item, Digits(count), instance);

        /// <summary>Pays for an offer and takes its reward, so many times or not at all.</summary>
        public Task<Outcome> Redeem(string item, long count = 1, string? instance = null) =>
            Send("redeem", item, Digits(count), instance);

        /// <summary>Starts a timer or a generator.</summary>
        public Task<Outcome> Start(string item, string? instance = null) => Send("start", item, null, instance);

        /// <summary>Cancels a timer, or stops a generator.</summary>
        public Task<Outcome> Stop(string item, string? instance = null) => Send("stop", item, null, instance);

        /// <summary>Credits what a generator holds.</summary>
        public Task<Outcome> Collect(string item, string? instance = null) => Send("collect", item, null, instance);

        /// <summary>Pays to end a running timer now.</summary>
        public Task<Outcome> Finish(string item, string? instance = null) => Send("finish", item, null, instance);

        /// <summary>Resets the instance for its prestige currency.</summary>
        public Task<Outcome> Prestige(string? instance = null) => Send("prestige", null, null, instance);

        /// <summary>Sends a custom action, which a studio's own code decides. See <see cref="Outcome.Returned"/>.</summary>
        public Task<Outcome> Call(string name, JObject? args = null, string? instance = null) =>
            Send(new GameAction("call") { Custom = name, Args = args, Instance = instance });

        /// <summary>Writes keys of the player's data, such as "name". A null removes one.</summary>
        public Task<Outcome> Set(JObject data) => Send(new GameAction("set") { Data = data });

        /// <summary>Has up to 100 actions decided at one instant. The outcome has a result for each.</summary>
        public Task<Outcome> Batch(IEnumerable<GameAction> actions) =>
            Send(new GameAction("batch") { Actions = actions.ToList() });

        /// <summary>Is a batch in which one refusal refuses all.</summary>
        public Task<Outcome> AtomicBatch(IEnumerable<GameAction> actions) =>
            Send(new GameAction("batch") { Actions = actions.ToList(), Atomic = true });

        /// <summary>Reads the state, which is null before the player's first action.</summary>
        public Task<State?> ReadState() => IsReady ? Promise<State?>(replica.ReadState) : throw NotReady();

        public Task<Rules> ReadRules() => IsReady ? Promise<Rules>(replica.ReadRules) : throw NotReady();

        /// <summary>
        /// Reads when an item will be affordable, a currency full or a goal reached, if the player does nothing.
        /// <paramref name="present"/> assumes that they never go away.
        /// </summary>
        public Task<Forecast> Forecast(
            string item, long count = 1, string? when = null, bool present = false, string? instance = null)
        {
            var request = new GameAction("forecast", item) { Count = Digits(count), Instance = instance }.ToJson();
            request.With("when", when).With("present", present);
            return Read(request, reply => new Forecast(reply["forecast"]!));
        }

        /// <summary>
        /// Reads the top of a leaderboard, and the rows around the player's own. <paramref name="back"/> is how many
        /// rounds before the latest, and <paramref name="group"/> is one other than the player's.
        /// </summary>
        public Task<Board> Board(string name, int top = 10, int around = 3, int back = 0, int? group = null)
        {
            var request = new JObject().With("action", "board").With("name", name).With("top", top)
                .With("around", around).With("back", back).With("group", group);
            return Read(request, reply => new Board(reply["board"]!));
        }

        private Task<T> Read<T>(JObject request, Func<JObject, T> decode) => Promise<T>((resolve, reject) =>
            link.Begin(new Exchange(link, request, Now + patience, reply => resolve(decode(reply)), reject)));

        private static string? Digits(long count) => count == 1 ? null : count.ToString(CultureInfo.InvariantCulture);

        private Task<Outcome> Send(string name, string? item, string? count, string? instance) =>
            Send(new GameAction(name, item) { Count = count, Instance = instance });
    }
}
