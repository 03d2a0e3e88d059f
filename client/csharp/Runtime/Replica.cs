using System;
using System.Linq;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>A state, and when it came.</summary>
    internal sealed class Held
    {
        public Held(State state, long arrived)
        {
            State = state;
            Arrived = arrived;
        }

        public State State { get; }

        public long Arrived { get; }
    }

    /// <summary>Keeps a player's state and rules up to date, and passes their events on in order.</summary>
    internal sealed class Replica
    {
        private const long PauseAfterFailure = 1_000;

        private readonly Link link;
        private readonly IStorage? storage;
        private readonly long patience;

        /// <summary>
        /// The state that came with the last accepted action. Only such a one is the same for all who name its version.
        /// </summary>
        private State? baseState;

        // The versions of the last event passed on, and of the last welcome.
        private long seen;
        private long welcomed;
        private bool mayHaveMissed = true;
        private bool isReading;
        private long nextRead;

        public Replica(Link link, IStorage? storage, long patience)
        {
            this.link = link;
            this.storage = storage;
            this.patience = patience;
            link.Live += text => ReportingFaults(() => Hear(text));

            // After an outage a version may stand for another state, as a backup may have been restored.
            link.StatusChanged += _ => (baseState, mayHaveMissed) = (null, true);
        }

        public event Action<State>? StateChanged;

        public event Action<Rules>? RulesChanged;

        public event Action<GameEvent>? EventCame;

        public event Action<long, long>? EventsMissed;

        public event Action<Report>? Welcome;

        public event Action<JObject>? Passing;

        public event Action<Exception>? Failed;

        public Held? Held { get; private set; }

        public Rules? Rules { get; private set; }

        private long Deadline => link.Clock.Now + patience;

        private string RulesKey => "idlewell.rules." + link.Game;

        /// <summary>
        /// Reads whatever is out of date. The reply to an action under way may bring the state anyway.
        /// </summary>
        public void Sync(ActionQueue? queue)
        {
            if (isReading || link.Status != Status.Online || link.Clock.Now < nextRead)
            {
                return;
            }
            if ((mayHaveMissed || seen > (Held?.State.Version ?? 0)) && queue?.IsBusy != true)
            {
                (isReading, mayHaveMissed) = (true, false);
                ReadState(_ => isReading = false, FailToSync);
            }
            else if ((Rules == null || (Held != null && Held.State.Rules != Rules.Hash)) && !TakeStoredRules())
            {
                isReading = true;
                ReadRules(FinishReadingRules, FailToSync);
            }
        }

        public void Send(JObject request, long deadline, Action<Outcome> answered, Action<Exception> failed)
        {
            Ask(request, deadline, failed, (reply, state) =>
            {
                var answers = reply["results"]?.ToArray() ?? new JToken[] { reply };
                var results = answers.Select(answer => new Result(answer)).ToList();
                var outcome = new Outcome(results, state, reply.Flag("duplicate"));
                if (outcome.Events.Any() && !outcome.Duplicate)
                {
                    baseState = state;
                }
                Keep(state);
                foreach (var e in outcome.Events)
                {
                    Pass(e);
                    Greet(e);
                }
                answered(outcome);
            });
        }

        public void ReadState(Action<State?> answered, Action<Exception> failed)
        {
            var before = Held;
            void Take(State? state)
            {
                // A read shows all that was acknowledged before it, so a lower version means a restored backup.
                if (Rules == null || (before == Held && (state?.Version ?? 0) < before?.State.Version))
                {
                    Held = null;
                    seen = welcomed = state?.Version ?? 0;
                }
                Keep(state);
                answered(state);
            }
            void Fail(Exception error)
            {
                if (error is RefusalException { Code: "unknown_player" })
                {
                    Take(null);
                }
                else
                {
                    failed(error);
                }
            }
            Ask(new JObject { ["action"] = "state" }, Deadline, Fail, (_, state) => Take(state));
        }

        public void ReadRules(Action<Rules> answered, Action<Exception> failed)
        {
            void Take(JObject reply)
            {
                ReportingFaults(() => storage?.Save(RulesKey, reply.Write()));
                var rules = new Rules(reply);
                Keep(rules);
                answered(rules);
            }
            link.Begin(new Exchange(link, new JObject { ["action"] = "rules" }, Deadline, Take, failed));
        }

        /// <summary>Asks for a state that leaves out what is known, and makes it whole again.</summary>
        private void Ask(JObject request, long deadline, Action<Exception> failed, Action<JObject, State?> answered)
        {
            var known = baseState;
            void Take(JObject reply)
            {
                var json = reply["state"] as JObject;
                if (json != null && known != null && json.Remove("since"))
                {
                    json = ((JObject)known.Json.DeepClone()).Patch(json);
                }
                answered(reply, json == null ? null : new State(json));
            }
            link.Begin(new Exchange(link, request.With("since", known?.Version), deadline, Take, failed));
        }

        /// <summary>Rules that the state does not name are newer than it.</summary>
        private void FinishReadingRules(Rules rules)
        {
            isReading = false;
            mayHaveMissed |= Held != null && Held.State.Rules != rules.Hash;
        }

        private void FailToSync(Exception error)
        {
            (isReading, mayHaveMissed, nextRead) = (false, true, link.Clock.AfterAbout(PauseAfterFailure));
            Failed?.Invoke(error);
        }

        private bool TakeStoredRules()
        {
            ReportingFaults(() =>
            {
                var stored = JsonReading.Parse(storage?.Load(RulesKey) ?? "{}");
                if (stored.Text("rules") == Held?.State.Rules)
                {
                    Keep(new Rules(stored));
                }
            });
            return Rules != null && Rules.Hash == Held?.State.Rules;
        }

        /// <summary>Is for work that may fail and change nothing: the cache of rules, and a live message.</summary>
        private void ReportingFaults(Action use)
        {
            try
            {
                use();
            }
            catch (Exception error)
            {
                Failed?.Invoke(error);
            }
        }

        private void Keep(Rules rules)
        {
            if (rules.Hash != Rules?.Hash)
            {
                Rules = rules;
                RulesChanged?.Invoke(rules);
            }
        }

        private void Keep(State? state)
        {
            var known = Held?.State;
            if (state != null && (known == null || (state.Version, state.At).CompareTo((known.Version, known.At)) >= 0))
            {
                Held = new Held(state, link.Clock.Now);
                StateChanged?.Invoke(state);
            }
        }

        private void Hear(string text)
        {
            var message = JsonReading.Parse(text);
            if (message["version"] == null)
            {
                Passing?.Invoke(message);
            }
            else if (Rules == null)
            {
                mayHaveMissed = true;
            }
            else
            {
                Pass(new GameEvent(message));
            }
        }

        private void Pass(GameEvent e)
        {
            if (e.Type == "erased")
            {
                mayHaveMissed = true;
            }
            else if (e.Version <= seen)
            {
                return;
            }
            else if (e.Version > seen + 1)
            {
                EventsMissed?.Invoke(seen + 1, e.Version - 1);
            }
            seen = e.Version;
            EventCame?.Invoke(e);
        }

        private void Greet(GameEvent e)
        {
            if (e.Report?.AwaySince != null && e.Version > welcomed)
            {
                var instance = Held?.State.Instances.Find(e.Report.Instance);
                bool Runs(string id) =>
                    instance != null && (instance.Boosts.ContainsKey(id) || instance.Timers.ContainsKey(id));
                e.Report.Over = e.Report.Expired.Select(entry => entry.Key).Where(id => !Runs(id)).ToList();
                welcomed = e.Version;
                Welcome?.Invoke(e.Report);
            }
        }
    }
}
