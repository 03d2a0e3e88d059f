using System;
using System.Threading.Tasks;

namespace Idlewell
{
    /// <summary>
    /// Resumes while the app is in front, pauses when it is not, and sends the heartbeat. Listen for
    /// <see cref="Player.Welcome"/> first, and make one for each instance that is on screen.
    /// </summary>
    public sealed class Presence : IDisposable
    {
        private const long LongestInterval = 60_000;

        private readonly Player player;
        private readonly string? instance;
        private bool isVisible = true;

        /// <summary>
        /// The latest change, until it is answered. It keeps its id, so that a report outlives an outage.
        /// </summary>
        private GameAction? change;
        private Task<Outcome>? underWay;
        private long nextBeat;

        /// <summary>The player need not be ready yet.</summary>
        public Presence(Player player, string? instance = null)
        {
            this.player = player;
            this.instance = instance;
            change = NewChange();
            player.Updating += Update;
            player.StatusChanged += BeatSoon;
            player.EventCame += Hear;
        }

        /// <summary>Set it when the app comes to the front or leaves it. The action is sent at once.</summary>
        public bool IsVisible
        {
            get => isVisible;
            set
            {
                if (value != isVisible)
                {
                    isVisible = value;
                    (change, underWay) = (NewChange(), null);
                    Update();
                }
            }
        }

        private string Instance => instance ?? player.Rules.FirstContent;

        public void Dispose()
        {
            player.Updating -= Update;
            player.StatusChanged -= BeatSoon;
            player.EventCame -= Hear;
        }

        private GameAction NewChange() =>
            new GameAction(isVisible ? "resume" : "pause") { Instance = instance, Id = GameAction.NewId() };

        private void Update()
        {
            if (!player.IsReady || player.Status == Status.Closed || underWay?.IsCompleted == false)
            {
                return;
            }
            if (underWay != null)
            {
                Conclude(underWay.Exception?.GetBaseException());
            }
            if (change == null && isVisible && player.Now >= nextBeat && !player.IsPaused(Instance))
            {
                change = NewChange();
            }
            underWay = change == null ? null : player.Send(change);
        }

        private void Conclude(Exception? error)
        {
            if (error != null)
            {
                player.Report(error);
            }
            if (!(error is UnsettledException))
            {
                change = null;
            }
            var after = player.ContentOf(Instance)?.OfflineAfter ?? long.MaxValue;
            nextBeat = player.Now + Math.Min(after / 3, LongestInterval);
        }

        private void BeatSoon(Status status) => nextBeat = 0;

        /// <summary>A client that names no device pauses the player on all of them.</summary>
        private void Hear(GameEvent e)
        {
            if (e.Type == "paused" && !e.Json.Flag("elsewhere") && e.Instance == Instance)
            {
                nextBeat = 0;
            }
        }
    }
}
