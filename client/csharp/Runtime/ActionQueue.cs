using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Idlewell
{
    /// <summary>An action that is not settled.</summary>
    internal sealed class Entry
    {
        public Entry(GameAction action, long deadline)
        {
            Action = action;
            Deadline = deadline;
        }

        public GameAction Action { get; }

        public long Deadline { get; }

        /// <summary>
        /// The id of the request that it goes in. Once that is set, it may have been sent, and goes in no other.
        /// </summary>
        public string? Sending { get; set; }

        /// <summary>It is a tap that is counted with the one before.</summary>
        public bool Joins { get; set; }

        /// <summary>It has been refused as part of a count.</summary>
        public bool IsSplit { get; set; }

        /// <summary>It is from an earlier run of the app.</summary>
        public bool IsRestored { get; set; }

        public Action<Outcome>? Resolve { get; set; }

        public Action<Exception>? Reject { get; set; }
    }

    /// <summary>Says which actions go in the next request. Those that have waited go together.</summary>
    internal sealed class ActionQueue
    {
        // The server remembers 64 ids, and each action of a batch has one.
        private const int MostInABatch = 32;
        private const int MostTaps = 100;

        // Requests that have only taps are this far apart. The estimate shows each tap at once all the same.
        private const long TapInterval = 250;

        private readonly Func<GameAction, bool> isTap;
        private readonly Clock clock;

        /// <summary>The entries of each action of the request under way: several, if they are taps.</summary>
        private readonly List<List<Entry>> groups = new List<List<Entry>>();

        /// <summary>The end of the interval after a request that ended with a tap.</summary>
        private long gathersUntil;

        public ActionQueue(List<Entry> entries, Func<GameAction, bool> isTap, Clock clock)
        {
            Entries = entries;
            this.clock = clock;
            this.isTap = isTap;
        }

        public List<Entry> Entries { get; }

        public bool IsBusy => groups.Count > 0;

        /// <summary>There is something to send that should wait no longer.</summary>
        public bool IsDue =>
            !IsBusy && Entries.Any(e => clock.Now >= gathersUntil || e.Sending != null || e.IsSplit || !isTap(e.Action));

        public long Deadline => groups.SelectMany(group => group).Max(entry => entry.Deadline);

        /// <summary>Gives the next request, or null. The queue is then busy until Conclude or Fail.</summary>
        public GameAction? Next()
        {
            if (!IsDue)
            {
                return null;
            }
            if (Entries[0].Sending == null)
            {
                Seal();
            }
            var sending = Entries[0].Sending;
            foreach (var entry in Entries.TakeWhile((e, i) => e.Sending == sending && (i == 0 || e.Action.Id != sending)))
            {
                if (!entry.Joins || groups.Count == 0)
                {
                    groups.Add(new List<Entry>());
                }
                groups.Last().Add(entry);
            }
            gathersUntil = isTap(groups.Last()[0].Action) ? clock.Now + TapInterval : 0;
            var actions = groups.Select(ActionOf).ToList();
            return actions.Count == 1 ? actions[0] : new GameAction("batch") { Id = sending, Actions = actions };
        }

        public void Conclude(Outcome outcome)
        {
            for (var i = 0; i < groups.Count; i++)
            {
                var own = groups.Count == 1 ? outcome : new Outcome(new[] { outcome.Results[i] }, outcome.State, false);
                var refusal = groups[i][0].Action.Actions == null ? own.Results[0].Refusal : null;
                if (refusal?.Code == "rate_limited")
                {
                    groups[i].ForEach(entry => (entry.Sending, entry.Joins) = (null, false));
                }
                else if (refusal != null)
                {
                    Fail(groups[i], refusal);
                }
                else
                {
                    Remove(groups[i], entry => entry.Resolve?.Invoke(own));
                }
            }
            groups.Clear();
        }

        public void Fail(Exception error)
        {
            foreach (var group in groups)
            {
                // One malformed action has a whole batch refused. Sent alone, each gets its own answer.
                if (error is RefusalException && groups.Count > 1)
                {
                    group.ForEach(entry => (entry.Sending, entry.Joins) = (entry.Action.Id, false));
                }
                else
                {
                    Fail(group, error);
                }
            }
            groups.Clear();
        }

        private static GameAction ActionOf(List<Entry> group)
        {
            var action = group[0].Action.Copy();
            action.Count = group.Count > 1 ? group.Count.ToString(CultureInfo.InvariantCulture) : action.Count;
            return action;
        }

        /// <summary>
        /// Chooses the entries of the next request. Only taps at its end are counted together: a count is all or nothing,
        /// and if it is refused they go again one by one, which nothing may have overtaken.
        /// </summary>
        private void Seal()
        {
            var waiting = Entries.TakeWhile(entry => entry.Sending == null).ToList();
            var size = Math.Min(waiting.Count, MostInABatch);
            var lastAction = size - 1;
            while (lastAction > 0 && AreEqualTaps(waiting[lastAction - 1], waiting[lastAction]))
            {
                lastAction--;
            }
            while (size < waiting.Count && size - lastAction < MostTaps
                && AreEqualTaps(waiting[lastAction], waiting[size]))
            {
                size++;
            }
            var sending = lastAction == 0 ? waiting[0].Action.Id : GameAction.NewId();
            for (var i = 0; i < size; i++)
            {
                (waiting[i].Sending, waiting[i].Joins) = (sending, i > lastAction);
            }
        }

        private bool AreEqualTaps(Entry first, Entry second)
        {
            var (a, b) = (first.Action, second.Action);
            var isSame = a.Item == b.Item && a.Instance == b.Instance && a.Rules == b.Rules;
            return isSame && !first.IsSplit && !second.IsSplit && isTap(a) && isTap(b);
        }

        private void Fail(List<Entry> group, Exception error)
        {
            if (error is RefusalException && group.Count > 1)
            {
                group.ForEach(entry => (entry.Sending, entry.Joins, entry.IsSplit) = (null, false, true));
                return;
            }
            var own = error is UnsettledException ? new UnsettledException(group[0].Action.Id) : error;
            Remove(group, entry => entry.Reject?.Invoke(own));
        }

        private void Remove(List<Entry> group, Action<Entry> end)
        {
            Entries.RemoveAll(group.Contains);
            group.ForEach(end);
        }
    }
}
