// Package report works out a game's figures from its events. docs/run/analytics.md defines each.
package report

import (
	"cmp"
	"math"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Accumulator takes records one by one. It keeps everything by player, so that
// an erased one leaves no trace. It is not safe for concurrent use.
type Accumulator struct {
	since, until int64
	players      map[string]*player
	rules        rules
}

// New returns an accumulator for the times since ≤ at < until. 0 is no bound.
// Feed it the whole log even so, as earlier events tell who is new.
func New(since, until int64) *Accumulator {
	return &Accumulator{since, cmp.Or(until, math.MaxInt64), map[string]*player{}, newRules()}
}

// Name is a currency or an item. Content is "" for a shared currency.
type Name struct {
	Content string `json:"content,omitempty"`
	ID      string `json:"id"`
}

// flow is one way in which a currency comes or goes.
type flow struct {
	currency Name
	sink     bool
	cause    event.Type
	item     string
}

// These stand as the causes of what generators pay and use, which any event may carry.
const produced, consumed event.Type = "produced", "consumed"

type player struct {
	version, events int64
	// latest is the time of the last event, and first that of the first action.
	latest, first int64
	// days lists the days with an action, in order.
	days               []int64
	instances          map[string]*instance
	sessions, absences []int64
	flows              map[flow]amount.Amount
	// earned is what had been earned by the time of an action, and away the part of it from absences.
	earned, away  map[Name]amount.Amount
	bought, given map[Name]amount.Amount
	firstBought   map[Name]int64
	reached       map[Name]int64
	// ended holds what events earned after the last action in them.
	ended  []ending
	sales  map[sale]Revenue
	trials []*trial
	// isImported is for one who played elsewhere first, and so is not new.
	isImported bool
}

// ending is the last stretch of an instance. No return reports on it.
type ending struct {
	content  string
	length   int64
	isPaused bool
	earned   amount.Map
}

type instance struct {
	content string
	// start is when the last session began, or 0. lastMove is its last action but
	// for a pause, and pause the first pause after that, or 0.
	start, lastMove, pause int64
	// pending is what was earned since the last action.
	pending amount.Map
}

// Add takes a player's next record. Events that it has had already are passed over.
func (a *Accumulator) Add(entry *eventlog.Entry) {
	for i := range entry.Events {
		e, p := &entry.Events[i], a.players[entry.Player]
		if p != nil && e.Version <= p.version {
			continue
		}
		if e.Type == event.Erased {
			delete(a.players, entry.Player)
			continue
		}
		if p == nil {
			p = &player{
				instances: map[string]*instance{}, flows: map[flow]amount.Amount{}, firstBought: map[Name]int64{},
				earned: map[Name]amount.Amount{}, away: map[Name]amount.Amount{},
				bought: map[Name]amount.Amount{}, given: map[Name]amount.Amount{}, reached: map[Name]int64{},
			}
			a.players[entry.Player] = p
		}
		p.version, p.latest = e.Version, e.At
		if e.At >= a.until {
			continue
		}
		a.note(p, e)
		p.noteTrial(e)
		if protocol.IsPlayersOwn(e) && e.Type != event.DataSet {
			a.act(p, e)
		}
	}
}

func (p *player) instance(id string) *instance {
	if p.instances[id] == nil {
		p.instances[id] = new(instance)
	}
	return p.instances[id]
}

func add[K comparable](sums map[K]amount.Amount, key K, n amount.Amount) {
	sums[key] = sums[key].Add(n)
}

func addAll(sums map[Name]amount.Amount, content string, amounts amount.Map) {
	for id, n := range amounts {
		add(sums, Name{content, id}, n)
	}
}

// note takes what any event may hold.
func (a *Accumulator) note(p *player, e *event.Event) {
	for _, earned := range []map[string]amount.Map{e.Produced, e.Spilled} {
		for id, amounts := range earned {
			p.instance(id).pending.AddAll(amounts)
		}
	}
	in := p.instance(e.Instance)
	if e.Type == event.Imported {
		p.isImported, in.pending = true, nil
	}
	if e.Type == event.Installed {
		if in.start >= max(a.since, 1) { // an instance of this id was closed
			p.sessions = append(p.sessions, in.lastMove-in.start)
		}
		*in = instance{content: e.Content}
	}
	item := Name{in.content, e.Item}
	if e.Type == event.Bought && p.firstBought[item] == 0 {
		p.firstBought[item] = e.At
	}
	p.noteReached(in.content, e)
	if e.At < a.since {
		return
	}
	if e.Type == event.Ended || e.Type == event.Closed {
		p.ended = append(p.ended, ending{in.content, e.At - in.lastMove, in.pause != 0, in.pending})
		in.pending = nil
	}
	p.events++
	p.noteSale(e)
	for id, amounts := range e.Produced {
		for currency, n := range amounts {
			if id == e.Instance { // that part has its offer as its source
				n = n.Sub(e.Earned[currency])
			}
			if !n.IsZero() {
				add(p.flows, flow{currency: Name{p.instance(id).content, currency}, cause: produced}, n)
			}
		}
	}
	for id, amounts := range e.Consumed {
		p.addFlows(p.instance(id).content, amounts, flow{sink: true, cause: consumed})
	}
	source := flow{cause: e.Type, item: cmp.Or(e.Item, e.Name)}
	if e.Version == 1 { // it carries the shared start values, whatever its type
		source = flow{cause: event.Installed}
	}
	p.addFlows(in.content, e.Gained, source)
	p.addFlows(in.content, e.Earned, source)
	p.addFlows(in.content, e.Spent, flow{sink: true, cause: e.Type, item: cmp.Or(e.Item, e.Name)})
	p.addFlows(in.content, e.Lost, flow{sink: true, cause: e.Type, item: e.Item})
	addAll(p.given, in.content, e.Items)
	if e.Type == event.Bought {
		add(p.bought, item, e.Count)
	}
}

func (p *player) addFlows(content string, amounts amount.Map, f flow) {
	for id, n := range amounts {
		f.currency = Name{content, id}
		add(p.flows, f, n)
	}
}

// act takes an action of the player's own.
func (a *Accumulator) act(p *player, e *event.Event) {
	p.first = cmp.Or(p.first, e.At)
	if t := p.runningTrial(); t != nil {
		t.act(e.At)
	}
	in, counts := p.instance(e.Instance), e.At >= a.since
	if day := e.At / duration.Day; counts && (len(p.days) == 0 || p.days[len(p.days)-1] != day) {
		p.days = append(p.days, day)
	}
	if counts {
		addAll(p.earned, in.content, in.pending)
	}
	in.pending = nil
	if r := e.Report; r != nil && r.AwaySince != nil {
		if in.start >= max(a.since, 1) {
			p.sessions = append(p.sessions, max(r.From-in.start, 0))
		}
		if counts {
			addAll(p.away, in.content, r.Earned)
		}
		if counts && in.start != 0 {
			p.absences = append(p.absences, e.At-r.From)
		}
		in.start = 0
	}
	if in.start == 0 {
		in.start, in.lastMove = e.At, e.At
	}
	if e.Type != event.Paused {
		in.lastMove, in.pause = e.At, 0
	} else if !e.Elsewhere {
		in.pause = cmp.Or(in.pause, e.At)
	}
}
