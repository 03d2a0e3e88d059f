package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

// sampleSize is the most players that Producers follows.
const sampleSize = 200

// Producers estimates which generators and timers produced each currency. An event has only their sum, so it follows
// a sample of the players, and shares each sum out by the rates that they had before its record.
type Producers struct {
	// sample holds the players whose ids have the lowest hashes.
	sample map[string]*followed
}

type followed struct {
	hash     uint64
	player   *projector.Player
	produced map[Name]amount.Map
}

// NewProducers returns one that must be given the log from its start.
func NewProducers() *Producers { return &Producers{sample: map[string]*followed{}} }

// Add takes a player's next record. The timeline must reach its revision.
func (ps *Producers) Add(timeline game.Timeline, entry *eventlog.Entry) {
	if len(entry.Events) == 0 {
		return
	}
	if entry.Events[0].Version == 1 && !entry.IsTombstone() {
		ps.admit(entry.Player)
	}
	f := ps.sample[entry.Player]
	if f == nil || entry.Events[0].Version <= f.player.Version && !entry.IsTombstone() {
		return
	}
	if f.player.Version > 0 {
		f.shareOut(entry.Events)
	}
	if entry.IsTombstone() || catchup.Fold(timeline, f.player, entry) != nil { // verify reports what does not fold
		delete(ps.sample, entry.Player)
	}
}

func (ps *Producers) admit(id string) {
	sum := sha256.Sum256([]byte(id))
	if ps.sample[id] == nil {
		ps.sample[id] = &followed{binary.BigEndian.Uint64(sum[:]), &projector.Player{ID: id}, map[Name]amount.Map{}}
	}
	if len(ps.sample) > sampleSize {
		byHash := func(a, b *followed) int { return cmp.Compare(a.hash, b.hash) }
		delete(ps.sample, slices.MaxFunc(slices.Collect(maps.Values(ps.sample)), byHash).player.ID)
	}
}

func (f *followed) shareOut(events []event.Event) {
	state, from := f.player.State(), f.player.At
	for i := range events {
		e := &events[i]
		for instance, amounts := range e.Produced {
			in := f.player.Instance(instance)
			if in == nil || in.Content == nil {
				continue
			}
			for currency, produced := range amounts {
				if instance == e.Instance {
					produced = produced.Sub(e.Earned[currency])
				}
				weights := f.weigh(in, state.Instances[instance], e, currency, e.At-from+e.Warp)
				if weights == nil { // no time has passed, as when an absence is doubled
					weights = f.weigh(in, state.Instances[instance], e, currency, duration.Day)
				}
				byItem := f.produced[Name{in.ContentID, currency}]
				byItem.AddAll(apportion(produced, weights))
				f.produced[Name{in.ContentID, currency}] = byItem
			}
		}
		from = e.At
	}
}

// weigh returns what each generator and timer would pay of a currency, in the time up to an event.
func (f *followed) weigh(
	in *projector.Instance, view wire.Instance, e *event.Event, currency string, length int64,
) (paid amount.Map) {
	isAbout := func(item string) bool { return e.Instance == in.ID && e.Item == item }
	for _, def := range in.Content.Generators {
		g := view.Generators[def.ID]
		worked := g.Speed.Times(big.NewInt(length)).Add(g.Progress)
		cycles := new(big.Int).Quo(worked.Units(), big.NewInt(g.Cycle))
		switch {
		case def.Mode == game.ModeCollect && !g.Automated:
			if e.Type == event.Collected && isAbout(def.ID) {
				paid.Add(def.ID, g.Held[currency].Add(g.Payout[currency]))
			}
		case !g.Running && !def.Fed:
		case def.Mode == game.ModeStart && !g.Automated:
			paid.Add(def.ID, g.Payout[currency].Times(big.NewInt(int64(cycles.Sign()))))
		default:
			paid.Add(def.ID, g.Payout[currency].Times(cycles))
		}
	}
	for _, def := range in.Content.Timers {
		reward := def.Reward.Map()[currency]
		_, isRunning := view.Timers[def.ID]
		switch {
		case isRunning && def.Continuous:
			paid.Add(def.ID, reward.Times(big.NewInt(length/f.player.Rules.Tick)))
		case e.Type == event.TimerExpired && isAbout(def.ID):
			if byFormula, ok := view.Rewards[def.ID]; ok {
				reward = byFormula[currency]
			}
			paid.Add(def.ID, reward.Times(big.NewInt(max(e.Count.UnitsUpTo(math.MaxInt64), 1))))
		case def.Refill || isRunning && def.Repeat:
			paid.Add(def.ID, reward.Times(big.NewInt(length/def.Duration)))
		}
	}
	return paid
}

// apportion shares an amount out by weights. With none, it goes to the id "".
func apportion(whole amount.Amount, weights amount.Map) (parts amount.Map) {
	var sum amount.Amount
	for _, weight := range weights {
		sum = sum.Add(weight)
	}
	if sum.IsZero() {
		parts.Add("", whole)
	}
	for id, weight := range weights {
		part := new(big.Int).Mul(whole.Millionths(), weight.Millionths())
		parts.Add(id, amount.FromMillionths(part.Quo(part, sum.Millionths())))
	}
	return parts
}

// Split replaces the source "produced" of each currency with one for each producer, such as "produced by miner".
func (ps *Producers) Split(r *Result) {
	for i := range r.Currencies {
		c := &r.Currencies[i]
		at := slices.IndexFunc(c.Sources, func(f Flow) bool { return f.Cause == string(produced) })
		if at < 0 {
			continue
		}
		var sampled amount.Map
		for _, f := range ps.sample {
			for name, byItem := range f.produced {
				if name == c.Name || c.Content == "" && name.ID == c.ID {
					sampled.AddAll(byItem)
				}
			}
		}
		var parts []Flow
		for id, part := range apportion(c.Sources[at].Amount, sampled) {
			parts = append(parts, Flow{strings.TrimSuffix("produced by "+id, " by "), part})
		}
		c.Sources = slices.Replace(c.Sources, at, at+1, parts...)
		slices.SortFunc(c.Sources, func(a, b Flow) int {
			return cmp.Or(b.Amount.Cmp(a.Amount), cmp.Compare(a.Cause, b.Cause))
		})
	}
}
