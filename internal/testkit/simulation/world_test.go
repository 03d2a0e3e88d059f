package simulation

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/projector"
)

const (
	// stormTime is how long faults go on, and calmTime how long all then has to come right.
	stormTime, calmTime = 30 * time.Second, 30 * time.Second
	maxSkew             = 2 * time.Second
	resendAfter         = 1500 * time.Millisecond
)

const gameFile = `{game: g, currencies: {gems: {start: 3}}, contents: {main: {
	offline: {after: 4s, rate: 0.5, cap: 10s},
	currencies: {cash: {start: 10}, energy: {start: 2, max: 2}},
	generators: {well: {start: 1, cost: {cash: 5}, growth: 1.5, cycle: 300ms, pays: {cash: %d}}},
	boosts: {rush: {cost: {gems: 1}, duration: 2s, effects: [{payout: 3}]}},
	timers: {bake: {cost: {energy: 1}, duration: 3s, reward: {gems: 1}},
		drip: {cost: {energy: 1}, duration: 1s, continuous: true, reward: {cash: 1}},
		rest: {duration: 4s, refill: true, autostart: true, reward: {energy: 1}}},
	goals: {rich: {earned: {cash: 100}, reward: {gems: 2}}},
	offers: {chest: {cooldown: 5s, reward: {gems: 1}}}}}}`

var games = sync.OnceValue(func() (both [2]*game.Game) {
	for i := range both {
		g, err := game.Parse("game", fmt.Appendf(nil, gameFile, i+1))
		if err != nil {
			panic(err)
		}
		both[i] = g
	}
	return both
})

var (
	players  = []string{"ada", "bo", "cy"}
	requests = []wire.Request{
		{Action: wire.Resume}, {Action: wire.Pause}, {Action: wire.ReadState}, {Action: wire.ReadState},
		{Action: wire.Buy, Item: "well"}, {Action: wire.Buy, Item: "rush"}, {Action: wire.Redeem, Item: "chest"},
		{Action: wire.Start, Item: "bake"}, {Action: wire.Start, Item: "drip"},
		{Action: wire.Grant, Items: amount.Map{"gems": amount.New(2)}},
		{Action: wire.Grant, Items: amount.Map{"gems": amount.New(1)}, Transaction: "order"},
	}
)

// world is one run.
type world struct {
	*clock
	log       *fakeLog
	snapshots fakeSnapshots
	timeline  game.Timeline
	workers   []*worker
	services  []*timerService
	isStormy  bool

	// acknowledged holds the events of each request that a client saw accepted, by its id.
	acknowledged map[string][]event.Event
	// claims holds the player of each transaction, and handedIn each that a client has sent.
	claims   map[string]string
	handedIn map[string]bool
	// seen is the highest version of each player that a client has been told of.
	seen       map[string]int64
	unanswered int
	violations []string
	// history sums up all that happened, and when.
	history [sha256.Size]byte
}

func simulate(seed uint64) *world {
	c := newClock(seed)
	defer c.stop()
	w := &world{
		clock: c, log: newFakeLog(c), isStormy: true,
		acknowledged: map[string][]event.Event{}, seen: map[string]int64{},
		claims: map[string]string{}, handedIn: map[string]bool{},
	}
	w.snapshots = fakeSnapshots{w.log, map[string][][]byte{}}
	w.timeline = game.Timeline{{Game: games()[0]}, {Game: games()[1], At: c.now.Add(c.upTo(stormTime)).UnixMilli()}}
	w.log.faultRate = c.random.IntN(8)
	w.startFleet()
	for _, player := range players {
		for device := range 2 {
			w.after(c.upTo(time.Second), func() { w.act(player, fmt.Sprint(player, device, "-"), 0) })
		}
	}
	w.after(time.Second, w.breakSomething)
	w.runFor(stormTime)
	w.isStormy, w.log.faultRate = false, 0
	w.runFor(calmTime)
	w.audit()
	return w
}

func (w *world) startFleet() {
	for i := range 3 {
		w.workers = append(w.workers, &worker{world: w})
		w.workers[i].start()
	}
	for i := range 2 {
		w.services = append(w.services, &timerService{world: w})
		w.startService(i)
		w.services[i].run()
	}
}

// startService has the service speak for its own players. In a storm, two may speak for one, or none.
func (w *world) startService(i int) {
	w.services[i].start(func(player string) bool {
		isOwner := slices.Index(players, player)%len(w.services) == i
		return isOwner != w.log.strikes("two owners of a timer")
	})
}

func (w *world) check(holds bool, format string, args ...any) {
	if !holds {
		w.violations = append(w.violations, w.now.Format("04:05.000 ")+fmt.Sprintf(format, args...))
	}
}

func (w *world) trace(what ...any) {
	w.history = sha256.Sum256(fmt.Append(w.history[:], w.now.UnixNano(), what))
}

func (w *world) breakSomething() {
	if !w.isStormy {
		return
	}
	victim, service := w.workers[w.random.IntN(len(w.workers))], w.random.IntN(len(w.services))
	fault := []string{"crash", "deposed leader", "clock skew", "restart of a timer service"}[w.random.IntN(4)]
	w.log.struck[fault]++
	switch fault {
	case "crash":
		if victim.isUp {
			victim.crash()
			w.after(w.upTo(3*time.Second), victim.start)
		}
	case "deposed leader":
		w.log.depose(w.upTo(6 * time.Second))
	case "clock skew":
		victim.skew = w.upTo(2*maxSkew) - maxSkew
	default:
		w.services[service].skew = w.upTo(2*maxSkew) - maxSkew
		w.startService(service)
	}
	w.after(w.upTo(3*time.Second), w.breakSomething)
}

// route mostly picks a player's owner. Any worker serves a request that reaches it.
func (w *world) route(player string) *worker {
	owner := w.workers[slices.Index(players, player)]
	if owner.isUp && !w.chance(25) {
		return owner
	}
	w.log.struck["two owners"]++
	return w.workers[w.random.IntN(len(w.workers))]
}

// deliver carries a message between clients, workers and timer services.
func (w *world) deliver(arrive func()) {
	switch {
	case w.log.strikes("lost message"):
	case w.log.strikes("late message"):
		w.after(w.upTo(4*time.Second), arrive)
	default:
		w.after(w.upTo(5*time.Millisecond), arrive)
	}
}

// act is one device. It sends a request until that is answered, and a while later the next.
func (w *world) act(player, device string, n int) {
	const actionsPerDevice = 20 // a player remembers the ids of all
	if !w.isStormy || n == actionsPerDevice {
		return
	}
	request := requests[w.random.IntN(len(requests))]
	request.ID = fmt.Sprint(device, n)
	if request.Transaction != "" { // all race for the same few
		request.Transaction += fmt.Sprint(n / 4)
		w.handedIn[request.Transaction] = true
	}
	w.unanswered++
	isAnswered := false
	var send func()
	send = func() {
		if isAnswered {
			return
		}
		w.send(player, request, func() {
			if !isAnswered {
				isAnswered = true
				w.unanswered--
				w.after(w.upTo(2*time.Second), func() { w.act(player, device, n+1) })
			}
		})
		w.after(resendAfter, send)
	}
	send()
}

func (w *world) send(player string, request wire.Request, answered func()) {
	seenBefore := w.seen[player]
	decide := func(given catchup.Rules, p *projector.Player, now int64) catchup.Outcome {
		return catchup.Decide(given, p, request, now)
	}
	reply := func(outcome catchup.Outcome, version int64) {
		w.check(version >= seenBefore,
			"a stale answer: %s was decided on version %d, after a client saw %d", request.ID, version, seenBefore)
		events := w.eventsOf(player, &outcome)
		w.deliver(func() {
			w.trace(request.ID, version, outcome.Refusal != nil)
			w.seen[player] = max(w.seen[player], version)
			// A duplicate of a transaction has the events of another request.
			if events != nil && (request.Transaction == "" || outcome.DuplicateOf == 0) {
				w.acknowledged[request.ID] = events
			}
			answered()
		})
	}
	w.deliver(func() { w.route(player).serve(player, decide, reply) })
}

// eventsOf returns the events that a reply has.
func (w *world) eventsOf(player string, outcome *catchup.Outcome) []event.Event {
	if outcome.Record != nil {
		return outcome.Record.Events
	}
	for _, record := range w.log.byPlayer[player] {
		if record.seq == outcome.DuplicateOf {
			return record.entry().Events
		}
	}
	return nil
}

// audit holds the log against what the clients were told, and against the rules.
func (w *world) audit() {
	w.check(w.unanswered == 0, "%d requests were never answered", w.unanswered)
	stored, payments := map[string][]event.Event{}, map[string]int{}
	for _, player := range players {
		p := &projector.Player{ID: player}
		var due int64
		for _, record := range w.log.byPlayer[player] {
			entry := record.entry()
			w.trace(string(record.data))
			w.check(entry.ID == "" || stored[entry.ID] == nil, "request %s was carried out twice", entry.ID)
			stored[entry.ID], due = entry.Events, entry.Due
			for _, e := range entry.Events {
				payments[e.Transaction]++
			}
			err := cmp.Or(history.Agrees(w.timeline, p, &entry.Record), catchup.Fold(w.timeline, p, entry))
			w.check(err == nil, "the log of %s is no history: %v", player, err)
		}
		const patience = 10 * time.Second
		w.check(due == 0 || due > w.now.Add(-patience).UnixMilli(), "an expiration of %s was never logged", player)
	}
	for _, transaction := range slices.Sorted(maps.Keys(w.handedIn)) {
		w.check(payments[transaction] == 1, "transaction %s was paid %d times", transaction, payments[transaction])
	}
	for _, id := range slices.Sorted(maps.Keys(w.acknowledged)) {
		told, _ := json.Marshal(w.acknowledged[id])
		logged, _ := json.Marshal(stored[id])
		w.check(bytes.Equal(told, logged), "request %s was acknowledged as %s, and the log has %s", id, told, logged)
	}
}
