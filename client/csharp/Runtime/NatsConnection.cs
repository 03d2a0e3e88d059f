using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>The part of the NATS protocol that a player needs.</summary>
    internal sealed class NatsConnection : IDisposable
    {
        private const int LineEnd = 2;

        private readonly ITransport transport;
        private readonly string? token;
        private readonly Action<string, byte[]?> deliver;
        private readonly List<byte> unread = new List<byte>();
        private bool hasGreeted;

        /// <summary>
        /// <paramref name="deliver"/> gets a subject and a body, which is null if nobody serves a request.
        /// </summary>
        public NatsConnection(ITransport transport, string? token, Action<string, byte[]?> deliver)
        {
            this.transport = transport;
            this.token = token;
            this.deliver = deliver;
        }

        /// <summary>The server has let the client in.</summary>
        public bool IsOpen { get; private set; }

        public bool HasRefusedToken { get; private set; }

        public void Ping() => SendText("PING\r\n");

        public void Subscribe(string subject, string id) => SendText($"SUB {subject} {id}\r\n");

        public void Publish(string subject, string replyTo, string body)
        {
            var size = Encoding.UTF8.GetByteCount(body).ToString(CultureInfo.InvariantCulture);
            SendText($"PUB {subject} {replyTo} {size}\r\n{body}\r\n");
        }

        /// <summary>
        /// Handles all that has come, and reports whether anything has. It throws if the connection has ended.
        /// </summary>
        public bool Read()
        {
            var hasHeard = false;
            for (var data = transport.Receive(); data != null; data = transport.Receive())
            {
                hasHeard = true;
                unread.AddRange(data);
                var start = 0;
                for (var length = ReadOne(start); length > 0; length = ReadOne(start))
                {
                    start += length;
                }
                unread.RemoveRange(0, start);
            }
            return hasHeard;
        }

        public void Dispose() => transport.Dispose();

        /// <summary>Handles one message, and gives its length, or 0 if it has not come whole.</summary>
        private int ReadOne(int start)
        {
            var body = unread.IndexOf((byte)'\n', start) + 1;
            if (body == 0)
            {
                return 0;
            }
            var line = Encoding.UTF8.GetString(Slice(start, body - start)).TrimEnd();
            var words = line.Split(' ');
            if (words[0] != "MSG" && words[0] != "HMSG")
            {
                Obey(words[0], line);
                return body - start;
            }
            var size = int.Parse(words.Last(), CultureInfo.InvariantCulture);
            if (unread.Count < body + size + LineEnd)
            {
                return 0;
            }
            // The only message with headers that a player gets is the broker's, that no worker listens.
            deliver(words[1], words[0] == "MSG" ? Slice(body, size) : null);
            return body + size + LineEnd - start;
        }

        private void Obey(string verb, string line)
        {
            switch (verb)
            {
                case "INFO" when !hasGreeted:
                    hasGreeted = true;
                    var options = new JObject { ["verbose"] = false, ["headers"] = true, ["no_responders"] = true };
                    SendText($"CONNECT {options.With("auth_token", token).Write()}\r\nPING\r\n");
                    break;
                case "PING":
                    SendText("PONG\r\n");
                    break;
                case "PONG":
                    IsOpen = true;
                    break;
                case "-ERR":
                    HasRefusedToken = line.Contains("Authorization Violation") || line.Contains("Authentication Expired");
                    throw new IOException("the server said " + line);
            }
        }

        private byte[] Slice(int start, int length)
        {
            var bytes = new byte[length];
            unread.CopyTo(start, bytes, 0, length);
            return bytes;
        }

        private void SendText(string text) => transport.Send(Encoding.UTF8.GetBytes(text));
    }
}
