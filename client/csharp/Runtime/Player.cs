using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>
    /// One player on one device. Use it from one thread, and call <see cref="Update"/> in each frame: every event is
    /// raised, and every task completed, inside that call. Actions are carried out in the order of the calls.
    /// </summary>
    public sealed partial class Player : IDisposable
    {
        private readonly Link link;
        private readonly Replica replica;
        private readonly IStorage? storage;
        private readonly long patience;
        private readonly TaskCompletionSource<bool> ready = new TaskCompletionSource<bool>();

        /// <summary>
        /// The caller's code waits here until the client's own work is done, so it may call anything.
        /// </summary>
        private readonly Queue<Action> toRaise = new Queue<Action>();

        /// <summary>The instances whose last action was a pause.</summary>
        private readonly HashSet<string> paused = new HashSet<string>();
        private Outbox? outbox;
        private ActionQueue? queue;

        /// <summary>
        /// The state from before the request under way. A later one may or may not show what that request does.
        /// </summary>
        private Held? beforeRequest;

        /// <summary>It connects in <see cref="Update"/>, and again whenever it must, until it is disposed.</summary>
        public Player(PlayerOptions options)
        {
            _ = new Uri(options.Url);
            storage = options.Storage;
            patience = (long)options.Patience.TotalMilliseconds;
            link = new Link(options, new Clock());
            replica = new Replica(link, storage, patience);
            link.StatusChanged += status => Raise(() => StatusChanged?.Invoke(status));
            link.Failed += Report;
            replica.Failed += Report;
            replica.StateChanged += state => Raise(() => StateChanged?.Invoke(state));
            replica.RulesChanged += rules => Raise(() => RulesChanged?.Invoke(rules));
            replica.EventCame += e => Raise(() => EventCame?.Invoke(e));
            replica.EventsMissed += (from, to) => Raise(() => EventsMissed?.Invoke(from, to));
            replica.Welcome += report => Raise(() => Welcome?.Invoke(report));
            replica.Passing += message => Raise(() => (message.Text("type") == "tick" ? Tick : Notice)?.Invoke(message));
        }

        public event Action<Status>? StatusChanged;

        /// <summary>
        /// A newer state came. It is read again after a reconnect, and after any event that it does not cover.
        /// </summary>
        public event Action<State>? StateChanged;

        /// <summary>The rules are read, for the first time or after a change.</summary>
        public event Action<Rules>? RulesChanged;

        /// <summary>Events come in order, and at most once each.</summary>
        public event Action<GameEvent>? EventCame;

        /// <summary>The versions from and to will not come as events. The state still covers them.</summary>
        public event Action<long, long>? EventsMissed;

        /// <summary>One of this client's actions ended an absence.</summary>
        public event Action<Report>? Welcome;

        /// <summary>A continuous timer ticked.</summary>
        public event Action<JObject>? Tick;

        /// <summary>A studio's timer callback published this.</summary>
        public event Action<JObject>? Notice;

        public event Action? PendingChanged;

        /// <summary>Work in the background failed, or an action from the outbox was refused.</summary>
        public event Action<Exception>? Failed;

        internal event Action? Updating;

        /// <summary>It completes once the state and the rules are read, and fails if the outbox cannot be.</summary>
        public Task Ready => ready.Task;

        /// <summary>Actions may be sent, be the player online or not.</summary>
        public bool IsReady => queue != null;

        /// <summary>It is empty until the first token has come.</summary>
        public string Id => link.Player;

        public Status Status => link.Status;

        public Rules Rules => replica.Rules ?? throw NotReady();

        /// <summary>The newest state, or null before the player's first action.</summary>
        public State? State => replica.Held?.State;

        /// <summary>The actions that are not settled, oldest first, but for resume and pause.</summary>
        public IReadOnlyList<GameAction> Pending =>
            Entries.Where(entry => !entry.Action.IsPresence).Select(entry => entry.Action.Copy()).ToList();

        internal long Now => link.Clock.Now;

        private IEnumerable<Entry> Entries => queue?.Entries ?? Enumerable.Empty<Entry>();

        /// <summary>Does all that is due. It never blocks.</summary>
        public void Update()
        {
            link.Update();
            replica.Sync(queue);
            if (queue == null && replica.Rules != null && Status != Status.Closed)
            {
                OpenOutbox();
            }
            if (queue?.IsDue == true)
            {
                SendNext(queue);
            }
            Updating?.Invoke();
            RaiseAll();
        }

        /// <summary>
        /// Gives what to draw now: the state run up to this instant, with what pending actions will most likely do.
        /// </summary>
        public Estimate? Estimate()
        {
            var held = beforeRequest ?? replica.Held;
            if (held == null || !IsReady)
            {
                return null;
            }

            // What an earlier run of the app has sent may be in the state already.
            var unseen = Entries.Where(entry => !entry.IsRestored || entry.Sending == null);
            var actions = unseen.SelectMany(entry => entry.Action.Parts).ToList();
            return new Estimate(held.State, Rules, Now - held.Arrived, actions);
        }

        /// <summary>
        /// Sends any action. Its task fails with a <see cref="RefusalException"/> or an
        /// <see cref="UnsettledException"/>.
        /// </summary>
        public Task<Outcome> Send(GameAction action)
        {
            var open = queue ?? throw NotReady();
            var hasOwnId = action.Id != null;
            var own = action.Copy();
            own.Id ??= GameAction.NewId();
            return Promise<Outcome>((resolve, reject) =>
            {
                if (own.Id.Length == 0 || own.Instance?.Length == 0 || own.Rules?.Length == 0)
                {
                    reject(new RefusalException("bad_request", "an instance, id or hash of the rules is empty"));
                    return;
                }
                open.Entries.Add(new Entry(own, storage == null || own.IsPresence ? Now + patience : long.MaxValue)
                {
                    // With an id of the caller's it goes alone, as only then does a repeat get the first reply's events.
                    Sending = hasOwnId || own.IsPresence || own.Actions != null ? own.Id : null,
                    Resolve = done => resolve(new Outcome(done.Results, done.State, hasOwnId && done.Duplicate)),
                    Reject = reject,
                });
                SendNext(open);
            });
        }

        /// <summary>
        /// Disconnects for good, with no pause. Pending actions end as unsettled, and stay in the storage.
        /// </summary>
        public void Dispose()
        {
            link.Dispose();
            link.Update();
            foreach (var entry in Entries)
            {
                entry.Reject?.Invoke(new UnsettledException(entry.Action.Id));
            }
            queue?.Entries.Clear();
            Raise(() => ready.TrySetCanceled());
            RaiseAll();
        }

        /// <summary>A heartbeat must undo no pause, be it one that still waits.</summary>
        internal bool IsPaused(string instance) =>
            paused.Contains(instance) || Entries.Any(entry => entry.Action.Parts.Any(part => part.Name == "pause"));

        internal Content? ContentOf(string instance) =>
            Rules.Contents.Find(State?.Instances.Find(instance)?.Content ?? instance);

        internal void Report(Exception error)
        {
            if (Status != Status.Closed)
            {
                Raise(() => Failed?.Invoke(error));
            }
        }

        private static InvalidOperationException NotReady() =>
            new InvalidOperationException("the player is not ready; call Update in each frame, and wait for Ready");

        private void OpenOutbox()
        {
            try
            {
                outbox = new Outbox(storage, link.Game, link.Player);
            }
            catch (Exception error)
            {
                Report(error);
                Raise(() => ready.TrySetException(error));
                link.Dispose();
                return;
            }
            outbox.Found.ForEach(entry => entry.Reject = Report);
            queue = new ActionQueue(outbox.Found, IsTap, link.Clock);
            Raise(() => ready.TrySetResult(true));
            SendNext(queue);
        }

        private bool IsTap(GameAction action) =>
            action.Name == "redeem" && (action.Count ?? "1") == "1"
            && ContentOf(action.Instance ?? Rules.FirstContent)?.Offers.Find(action.Item ?? "")?.Charges > 1;

        private void NotePresence(Outcome outcome)
        {
            foreach (var e in outcome.Events.Where(e => e.Json["device"] != null && e.Instance != null))
            {
                _ = e.Type == "paused" ? paused.Add(e.Instance!) : paused.Remove(e.Instance!);
            }
        }

        /// <summary>Follows each change to the queue. The storage has a request before it is sent.</summary>
        private void SendNext(ActionQueue open)
        {
            var request = Status == Status.Closed ? null : open.Next();
            if (request != null || !open.IsBusy)
            {
                beforeRequest = request?.IsPresence == false ? replica.Held : null;
            }
            SaveOutbox(open);
            Raise(() => PendingChanged?.Invoke());
            if (request == null)
            {
                return;
            }
            void Conclude(Outcome outcome)
            {
                NotePresence(outcome);
                open.Conclude(outcome);
                SendNext(open);
            }
            void Fail(Exception error)
            {
                open.Fail(error);
                SendNext(open);
            }
            replica.Send(request.ToJson().With("device", outbox?.Device), open.Deadline, Conclude, Fail);
        }

        private void SaveOutbox(ActionQueue open)
        {
            try
            {
                if (Status != Status.Closed)
                {
                    outbox?.Save(open.Entries);
                }
            }
            catch (Exception error)
            {
                Report(error);
            }
        }

        private Task<T> Promise<T>(Action<Action<T>, Action<Exception>> start)
        {
            if (Status == Status.Closed)
            {
                throw new ObjectDisposedException(nameof(Player));
            }
            var source = new TaskCompletionSource<T>();
            start(value => Raise(() => source.SetResult(value)), error => Raise(() => source.SetException(error)));
            return source.Task;
        }

        private void Raise(Action callersCode) => toRaise.Enqueue(callersCode);

        /// <summary>What a listener throws comes out of this call. The next call raises the rest.</summary>
        private void RaiseAll()
        {
            while (toRaise.Count > 0)
            {
                toRaise.Dequeue()();
            }
        }
    }
}
