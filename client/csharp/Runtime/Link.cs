using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

namespace Idlewell
{
    /// <summary>Keeps one player connected, and has their requests sent.</summary>
    internal sealed class Link : IDisposable
    {
        private const long FirstRedial = 100;
        private const long LongestRedial = 5_000;

        // It outlasts the time for which a server keeps a sign-in waiting.
        private const long DialTimeout = 40_000;

        // A server refuses a bad token at once. One that is too busy gives the same refusal, but after its timeout.
        private const long SlowFailure = 4_000;
        private const long LongestBusyRedial = 20_000;

        // On a slow network every refusal is slow, so a token is replaced after this many all the same.
        private const int SlowFailuresPerToken = 4;

        private readonly PlayerOptions options;
        private readonly Watchdog watchdog;
        private readonly List<Exchange> exchanges = new List<Exchange>();
        private readonly string session = Guid.NewGuid().ToString("N").Substring(0, 12);
        private NatsConnection? connection;
        private Task<string>? tokenRequest;
        private Token? token;
        private long nextDial;
        private long dialled;
        private long redial = FirstRedial;
        private int slowFailures;
        private long sendings;

        public Link(PlayerOptions options, Clock clock)
        {
            this.options = options;
            Clock = clock;
            watchdog = new Watchdog(clock);
            if (options.Token == null)
            {
                Game = Token.CheckId(options.Game);
                Player = Token.CheckId(options.Player);
            }
        }

        public event Action<Status>? StatusChanged;

        public event Action<string>? Live;

        public event Action<Exception>? Failed;

        public Clock Clock { get; }

        public Status Status { get; private set; }

        public string Game { get; private set; } = "";

        public string Player { get; private set; } = "";

        private string Inbox => $"_INBOX.{Game}.{Player}.{session}.";

        private string LiveSubject => $"idlewell.{Game}.live.{Player}";

        public void Update()
        {
            if (connection != null)
            {
                Serve(connection);
            }
            else if (Status == Status.Connecting && Clock.Now >= nextDial)
            {
                Dial();
            }
            exchanges.RemoveAll(exchange => exchange.IsOver);
            foreach (var exchange in exchanges.ToArray())
            {
                exchange.Update();
            }
        }

        /// <summary>Sends at once if it can. The exchange ends in a later <see cref="Update"/>.</summary>
        public void Begin(Exchange exchange)
        {
            exchanges.Add(exchange);
            exchange.SendIfDue();
        }

        /// <summary>Gives the subject that the reply will come on.</summary>
        public string Publish(string body)
        {
            var replyTo = FormattableString.Invariant($"{Inbox}{++sendings}");
            connection?.Publish($"idlewell.{Game}.act.{Player}", replyTo, body);
            return replyTo;
        }

        /// <summary>Finds out whether the connection is alive, and dials again if it is not.</summary>
        public void Probe()
        {
            if (connection != null && Status == Status.Online)
            {
                watchdog.Probe(connection);
            }
        }

        public void Dispose()
        {
            connection?.Dispose();
            connection = null;
            Become(Status.Closed);
        }

        private void Dial()
        {
            try
            {
                if (options.Token == null || HasToken(options.Token))
                {
                    dialled = Clock.Now;
                    connection = new NatsConnection(options.Transport(options.Url), token?.Text, Deliver);
                }
            }
            catch (Exception error)
            {
                tokenRequest = null;
                Retry(error);
            }
        }

        private bool HasToken(Func<Task<string>> source)
        {
            if (token != null && !token.HasExpired)
            {
                return true;
            }
            tokenRequest ??= source();
            if (!tokenRequest.IsCompleted)
            {
                return false;
            }
            var fresh = new Token(tokenRequest.GetAwaiter().GetResult());
            if (Player.Length > 0 && (fresh.Game != Game || fresh.Player != Player))
            {
                throw new InvalidOperationException(
                    $"the new token is for {fresh.Player} in {fresh.Game}, not {Player} in {Game}");
            }
            (token, tokenRequest) = (fresh, null);
            (Game, Player) = (fresh.Game, fresh.Player);
            return true;
        }

        private void Serve(NatsConnection open)
        {
            try
            {
                if (open.Read())
                {
                    watchdog.NoteLife();
                }
                if (Status == Status.Online ? watchdog.IsDead(open) : Clock.Now - dialled > DialTimeout)
                {
                    throw new IOException("the server does not answer");
                }
            }
            catch (IOException error)
            {
                Drop(open, error);
                return;
            }
            if (Status == Status.Connecting && open.IsOpen)
            {
                open.Subscribe(Inbox + "*", "1");
                open.Subscribe(LiveSubject, "2");
                (redial, slowFailures) = (FirstRedial, 0);
                Become(Status.Online);
            }
        }

        private void Drop(NatsConnection ended, Exception error)
        {
            ended.Dispose();
            connection = null;
            slowFailures = Status == Status.Connecting && Clock.Now - dialled >= SlowFailure ? slowFailures + 1 : 0;
            // The server's word on a token counts, as the device's clock may be wrong. But a crowd that is kept
            // waiting must not all ask for new tokens too.
            if (ended.HasRefusedToken && slowFailures % SlowFailuresPerToken == 0)
            {
                token = null;
            }
            Retry(error);
            Become(Status.Connecting);
        }

        private void Retry(Exception error)
        {
            nextDial = Clock.AfterAbout(Math.Max(redial, Math.Min(slowFailures * LongestRedial, LongestBusyRedial)));
            redial = Math.Min(2 * redial, LongestRedial);
            if (Status == Status.Connecting)
            {
                Failed?.Invoke(error);
            }
        }

        private void Become(Status status)
        {
            if (Status == status)
            {
                return;
            }
            Status = status;
            foreach (var exchange in exchanges)
            {
                exchange.Restart();
            }
            StatusChanged?.Invoke(status);
        }

        private void Deliver(string subject, byte[]? body)
        {
            if (subject == LiveSubject && body != null)
            {
                Live?.Invoke(Encoding.UTF8.GetString(body));
            }
            else
            {
                exchanges.FirstOrDefault(exchange => exchange.Awaits(subject))?.Hear(subject, body);
            }
        }
    }
}
