using System;

namespace Idlewell
{
    /// <summary>Notices a socket that has died in silence, as after a change of network.</summary>
    internal sealed class Watchdog
    {
        private const long QuietTime = 5_000;
        private const long FirstPongWait = 3_000;
        private const long LongestPongWait = 24_000;

        private readonly Clock clock;
        private long lastLife;
        private long? pinged;

        /// <summary>It grows until a pong comes, as on a slow link one may wait behind a long reply.</summary>
        private long pongWait = FirstPongWait;

        public Watchdog(Clock clock) => this.clock = clock;

        public void NoteLife()
        {
            if (pinged != null)
            {
                pongWait = FirstPongWait;
            }
            lastLife = clock.Now;
            pinged = null;
        }

        /// <summary>Asks the server for a sign of life.</summary>
        public void Probe(NatsConnection connection)
        {
            if (pinged == null)
            {
                pinged = clock.Now;
                connection.Ping();
            }
        }

        public bool IsDead(NatsConnection connection)
        {
            if (clock.Now - lastLife >= QuietTime)
            {
                Probe(connection);
            }
            if (pinged == null || clock.Now - pinged < pongWait)
            {
                return false;
            }
            pinged = null;
            pongWait = Math.Min(2 * pongWait, LongestPongWait);
            return true;
        }
    }
}
