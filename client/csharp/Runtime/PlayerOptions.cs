using System;
using System.Threading.Tasks;

namespace Idlewell
{
    public enum Status
    {
        /// <summary>It is dialling, for the first time or again.</summary>
        Connecting,
        Online,
        Closed,
    }

    public sealed class PlayerOptions
    {
        /// <summary>The server's WebSocket address, such as wss://play.example.com.</summary>
        public string Url { get; set; } = "";

        /// <summary>
        /// Gives a token, which names the game and the player. It is called at the start, and whenever the last one
        /// has expired or was refused. Give its request a timeout.
        /// </summary>
        public Func<Task<string>>? Token { get; set; }

        /// <summary>In place of <see cref="Token"/>, for a server without sign-in.</summary>
        public string Game { get; set; } = "";

        /// <summary>In place of <see cref="Token"/>, for a server without sign-in.</summary>
        public string Player { get; set; } = "";

        /// <summary>Keeps the rules, and unsettled actions, which are then retried until they are answered.</summary>
        public IStorage? Storage { get; set; }

        /// <summary>Makes a connection to <see cref="Url"/>.</summary>
        public Func<string, ITransport> Transport { get; set; } = url => new WebSocketTransport(url);

        /// <summary>For how long a request that no <see cref="Storage"/> keeps is retried.</summary>
        public TimeSpan Patience { get; set; } = TimeSpan.FromSeconds(30);
    }
}
