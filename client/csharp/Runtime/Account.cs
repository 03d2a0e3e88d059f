using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>
    /// Who plays on this device: its guest, until a provider's account signs in. After a refusal that is "unavailable"
    /// or "rate_limited", or any other exception, the same call may be repeated.
    /// </summary>
    public sealed class Account
    {
        private const string RefreshKey = "idlewell.refresh";

        private readonly string url;
        private readonly IStorage storage;
        private readonly Poster post;
        private readonly object gate = new object();
        private Session? last;

        // Counts how often the device has changed who it plays as.
        private int changes;

        /// <summary>
        /// Takes the URL of a server's --http. The storage keeps the guest's secret and the refresh token.
        /// A WebGL build has no HttpClient, and uses UnityPlatform's account.
        /// </summary>
        public Account(string url, IStorage storage)
            : this(url, storage, Http.Post)
        {
        }

        internal Account(string url, IStorage storage, Poster post)
        {
            this.url = url.TrimEnd('/');
            this.storage = storage;
            this.post = post;
        }

        /// <summary>Is a <see cref="PlayerOptions.Token"/>.</summary>
        public async Task<string> Token() => (await Session()).Token;

        /// <summary>Gives a new one. "unauthorized" means that the account must sign in again.</summary>
        public async Task<Session> Session()
        {
            int before;
            JObject given;
            lock (gate)
            {
                before = changes;
                var refresh = storage.Load(RefreshKey);
                given = string.IsNullOrEmpty(refresh)
                    ? new JObject { ["secret"] = Guest.Secret(storage) }
                    : new JObject { ["refresh_token"] = refresh };
            }
            var answer = await Post("session", null, given);
            lock (gate)
            {
                // A renewal must not undo a sign-in or a sign-out that has overtaken it.
                return changes == before ? Keep(answer) : new Session(answer);
            }
        }

        /// <summary>Has the device play as the player of a provider's account, who is new if it has none.</summary>
        public async Task<Session> SignIn(string idToken) =>
            Change(await Post("session", null, new JObject { ["id_token"] = idToken }));

        /// <summary>Has the device play as its guest again.</summary>
        public void SignOut()
        {
            lock (gate)
            {
                changes++;
                last = null;
                storage.Save(RefreshKey, "");
            }
        }

        /// <summary>
        /// Signs out, and has the device play as a new guest. The old one is lost, unless they are linked.
        /// </summary>
        public void StartOver()
        {
            Guest.NewSecret(storage);
            SignOut();
        }

        /// <summary>
        /// Gives this player to a provider's account. If that has another, whom <paramref name="replace"/> does not
        /// name, the refusal has a <see cref="RefusalException.Conflict"/>.
        /// </summary>
        public async Task<Session> Link(string idToken, string? replace = null) =>
            Change(await PostAsPlayer("link/", new JObject { ["id_token"] = idToken }.With("replace", replace)));

        /// <summary>
        /// Hands in Apple's signed transaction or Google Play's purchase token, for the store "apple" or "google".
        /// Finish it with the store only once this has succeeded.
        /// </summary>
        public Task<Outcome> Purchase(string store, string product, string token) =>
            HandIn(PurchaseOf(store, product, token));

        /// <summary>Is <see cref="Purchase"/>, but moves a non-consumable here if another player has it.</summary>
        public Task<Outcome> Restore(string store, string product, string token) =>
            HandIn(PurchaseOf(store, product, token).With("restore", true));

        private static JObject PurchaseOf(string store, string product, string token) =>
            new JObject { ["store"] = store, ["product"] = product, ["token"] = token };

        private static JObject Read(HttpAnswer answer)
        {
            if (answer.Status == Http.Ok)
            {
                return JsonReading.Parse(answer.Body);
            }
            try
            {
                var json = JsonReading.Parse(answer.Body);
                if (json["error"] is JObject error)
                {
                    throw new RefusalException(error) { Conflict = json["linked"] == null ? null : new Conflict(json) };
                }
            }
            catch (JsonException)
            {
                // A proxy's page has no refusal.
            }
            throw new RefusalException("unavailable", $"the answer has status {answer.Status}");
        }

        private async Task<Outcome> HandIn(JObject purchase)
        {
            var reply = await PostAsPlayer("purchase/", purchase);
            var state = reply["state"] is JObject json ? new State(json) : null;
            return new Outcome(new[] { new Result(reply) }, state, reply.Flag("duplicate"));
        }

        private Session Change(JObject json)
        {
            lock (gate)
            {
                changes++;
                return Keep(json);
            }
        }

        private Session Keep(JObject json)
        {
            if ((string?)json["refresh_token"] is string refresh)
            {
                storage.Save(RefreshKey, refresh);
            }
            last = new Session(json);
            return last;
        }

        private async Task<JObject> PostAsPlayer(string route, JObject body)
        {
            try
            {
                if (last is Session known)
                {
                    return await Post(route + known.Player, known.Token, body);
                }
            }
            catch (RefusalException refusal) when (refusal.Code == "unauthorized")
            {
                // The server's word on a token counts, as the device's clock may be wrong.
            }
            var session = await Session();
            return await Post(route + session.Player, session.Token, body);
        }

        private async Task<JObject> Post(string route, string? token, JObject body) =>
            Read(await post($"{url}/v1/{route}", token, body.Write()));
    }

    /// <summary>A player who is signed in.</summary>
    public sealed class Session
    {
        internal Session(JToken json)
        {
            Game = json.Text("game");
            Player = json.Text("player");
            Token = json.Text("token");
        }

        public string Game { get; }

        public string Player { get; }

        public string Token { get; }
    }

    /// <summary>The two players to choose from, when an account has one already. Nothing has changed.</summary>
    public sealed class Conflict
    {
        internal Conflict(JToken json)
        {
            Current = new PlayerProgress(json["current"]!);
            Linked = new PlayerProgress(json["linked"]!);
        }

        /// <summary>This device's.</summary>
        public PlayerProgress Current { get; }

        /// <summary>The account's.</summary>
        public PlayerProgress Linked { get; }
    }

    public sealed class PlayerProgress
    {
        internal PlayerProgress(JToken json)
        {
            Player = json.Text("player");
            State = json["state"] is JObject state ? new State(state) : null;
        }

        public string Player { get; }

        /// <summary>Null if they have not acted yet.</summary>
        public State? State { get; }
    }
}
