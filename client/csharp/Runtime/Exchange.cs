using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>Sends one request until it is answered, and hears the replies to all of its sendings.</summary>
    internal sealed class Exchange
    {
        // The wait for one reply starts short, so that a lost request costs little, and grows.
        private const long FirstWait = 1_000;
        private const long LongestWait = 6_000;
        private const long FirstPause = 20;
        private const long LongestPause = 1_000;
        private const int MaxRequest = 16 * 1024;

        private readonly Link link;
        private readonly string? id;
        private readonly string body;
        private readonly long deadline;
        private readonly Action<JObject> answered;
        private readonly Action<Exception> failed;

        /// <summary>Each sending has an inbox of its own, so that the parts of two replies cannot mix.</summary>
        private readonly Dictionary<string, Parts> inboxes = new Dictionary<string, Parts>();
        private string? latest;
        private long nextSending;
        private long wait = FirstWait;
        private long pause = FirstPause;
        private JObject? reply;

        /// <summary>
        /// The server remembers no refusal, so a later sending may yet be accepted. That of an earlier one counts only if
        /// the latest stays unanswered.
        /// </summary>
        private JObject? earlierRefusal;

        public Exchange(Link link, JObject request, long deadline, Action<JObject> answered, Action<Exception> failed)
        {
            this.link = link;
            this.deadline = deadline;
            this.answered = answered;
            this.failed = failed;
            id = (string?)request["id"];
            body = request.Write();
            if (Encoding.UTF8.GetByteCount(body) > MaxRequest)
            {
                reply = Refusal("bad_request", "the request is above the limit of 16 KiB");
            }
        }

        public bool IsOver { get; private set; }

        private long Now => link.Clock.Now;

        public bool Awaits(string inbox) => !IsOver && inboxes.ContainsKey(inbox);

        public void Update()
        {
            if (IsOver)
            {
                return;
            }
            if (latest != null && Now >= nextSending)
            {
                link.Probe();
                reply ??= earlierRefusal;
            }
            IsOver = reply != null || Now >= deadline || link.Status == Status.Closed;
            if (reply?["error"] is JObject error)
            {
                failed(new RefusalException(error));
            }
            else if (reply != null)
            {
                answered(reply);
            }
            else if (IsOver)
            {
                failed(new UnsettledException(id));
            }
            else
            {
                SendIfDue();
            }
        }

        public void SendIfDue()
        {
            if (reply == null && link.Status == Status.Online && Now >= nextSending && Now < deadline)
            {
                latest = link.Publish(body);
                inboxes[latest] = new Parts();
                nextSending = Now + wait;
                wait = Math.Min(2 * wait, LongestWait);
            }
        }

        /// <summary>Hears that the connection is another, or none.</summary>
        public void Restart()
        {
            inboxes.Clear();
            (latest, earlierRefusal, nextSending) = (null, null, 0);
        }

        public void Hear(string inbox, byte[]? message)
        {
            var heard = message == null
                ? Refusal("unavailable", "no worker serves this game")
                : inboxes[inbox].Add(message);
            if (heard == null)
            {
                nextSending = Now + LongestWait;
                return;
            }
            inboxes.Remove(inbox);
            var code = heard["error"]?.Text("code");
            var isPassing = code == "unavailable" || code == "rate_limited";
            var isRefused = code != null || (heard["results"]?.All(result => result["error"] != null) ?? false);
            if (!isRefused || (inbox == latest && !isPassing))
            {
                reply = isRefused ? reply ?? heard : heard;
            }
            else if (inbox == latest)
            {
                (latest, earlierRefusal, nextSending) = (null, null, link.Clock.AfterAbout(pause));
                pause = Math.Min(2 * pause, LongestPause);
            }
            else if (!isPassing && latest != null)
            {
                (earlierRefusal, nextSending) = (heard, Now + LongestWait);
            }
        }

        private static JObject Refusal(string code, string message) =>
            new JObject { ["error"] = new JObject { ["code"] = code, ["message"] = message } };

        /// <summary>Joins a reply that is too large for one message.</summary>
        private sealed class Parts
        {
            private readonly List<byte> joined = new List<byte>();
            private long left;

            /// <summary>Gives the reply with its last part, and null before.</summary>
            public JObject? Add(byte[] message)
            {
                if (left > 0)
                {
                    joined.AddRange(message);
                    return --left > 0 ? null : Parse(joined.ToArray());
                }
                var first = Parse(message);
                left = first.Number("parts");
                return left > 0 ? null : first;
            }

            private static JObject Parse(byte[] text)
            {
                try
                {
                    return JsonReading.Parse(Encoding.UTF8.GetString(text));
                }
                catch (JsonException)
                {
                    return Refusal("unavailable", "a part of the reply was lost");
                }
            }
        }
    }
}
