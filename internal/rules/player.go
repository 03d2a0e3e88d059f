package rules

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/formula"
)

// Player is everything that follows from a player's events. The state of an
// item that the rules no longer have stays in its map, in case it returns.
//
// A Player is not safe for concurrent use, as even reads fill caches.
type Player struct {
	ID string `json:"id"`
	// Version is that of the last event, or 0 for a player who has none.
	Version int64 `json:"version"`
	// Seq is the stream sequence of the last record.
	Seq uint64 `json:"seq"`
	// At is the time, on the player's clock, up to which cycles have been counted.
	At int64 `json:"at"`
	// Skipped is how far the player's clock is ahead of real time.
	Skipped int64 `json:"skipped,omitempty"`
	// Revision is the place of Rules on the timeline.
	Revision int        `json:"revision"`
	Rules    *game.Game `json:"-"`
	// Balances holds the shared currencies.
	Balances amount.Map `json:"balances"`
	// Instances is in order of id.
	Instances []*Instance `json:"instances"`
	// Ended holds, by content, when its own instance last came to the end of an occurrence.
	Ended  map[string]int64 `json:"ended,omitempty"`
	Memory Memory           `json:"memory"`
	Chance Chance           `json:"chance,omitzero"`
	// Edition is that of the player's last record.
	Edition int `json:"edition,omitempty"`
	// Banned has the player's own actions refused.
	Banned    bool      `json:"banned,omitempty"`
	Enrolment Enrolment `json:"enrolment,omitzero"`
	// Data is the player's own, and Gifts holds when each that they have had expires. Neither is changed in place.
	Data  map[string]json.RawMessage `json:"data,omitempty"`
	Gifts map[string]int64           `json:"gifts,omitempty"`
	// Erased marks a tombstone, which has no state and takes no action. It must be the last field of a snapshot.
	Erased bool `json:"erased,omitempty"`

	// formulaWork is what formulas have cost since a run last charged for them.
	formulaWork formula.Work
}

// Bind attaches the rules of a revision to a player who is new or was decoded. They get their own variant of those.
func (p *Player) Bind(revision int, definition *game.Game) {
	definition = p.Enrolment.rulesIn(definition)
	p.Revision, p.Rules = revision, definition
	if p.Balances == nil {
		p.Balances = amount.Map{}
	}
	if p.Instances == nil { // as in a clone, so that equal players have equal snapshots
		p.Instances = []*Instance{}
	}
	for _, c := range definition.Currencies {
		p.Balances[c.ID] = p.Balances[c.ID].Capped()
	}
	for _, in := range p.Instances {
		in.bind(p, definition.Content(in.ContentID))
	}
}

// Instance returns the instance of that id, or nil.
func (p *Player) Instance(id string) *Instance {
	if i, found := p.findInstance(id); found {
		return p.Instances[i]
	}
	return nil
}

func (p *Player) findInstance(id string) (int, bool) {
	return slices.BinarySearchFunc(p.Instances, id, func(in *Instance, id string) int {
		return strings.Compare(in.ID, id)
	})
}

// Active yields the instances whose content the rules have, in order of id.
func (p *Player) Active(yield func(*Instance) bool) {
	for _, in := range p.Instances {
		if in.Content != nil && !yield(in) {
			return
		}
	}
}

// Instance is a running copy of a content.
type Instance struct {
	ID        string `json:"id"`
	ContentID string `json:"content"`
	// Content is nil while the rules lack it. The instance then does nothing.
	Content      *game.Content `json:"-"`
	LastActivity int64         `json:"last_activity"`
	// AwayAt is when the instance went away, or will unless the player acts.
	AwayAt   int64      `json:"away_at"`
	Balances amount.Map `json:"balances"`
	Earned   amount.Map `json:"earned"`
	// Devices holds the last activity on each device that has not paused since. It is never changed in place.
	Devices map[string]int64 `json:"devices,omitempty"`
	// Prestiged is the sum of what prestiges have gained.
	Prestiged amount.Amount `json:"prestiged"`
	// EarnedSince and ExpiredSince count from the last activity, for the report.
	EarnedSince  amount.Map           `json:"earned_since"`
	ExpiredSince amount.Map           `json:"expired_since"`
	Generators   map[string]Generator `json:"generators"`
	// Levels is never changed in place. It is large, and few actions change it.
	Levels map[string]int64 `json:"levels"`
	// Boosts holds the sorted ends of each active boost. The slices are never changed in place.
	Boosts map[string][]int64 `json:"boosts"`
	Timers map[string]Timer   `json:"timers"`
	// KnownTimers lists, in order, every timer that was ever installed, so that
	// one which is removed and returns does not start itself a second time.
	KnownTimers []string `json:"known_timers"`
	// Ends is when a limited-time event ends, or 0.
	Ends int64 `json:"ends,omitempty"`
	// Goals holds those that are reached. It is never changed in place.
	Goals map[string]bool `json:"goals,omitempty"`
	// Missions holds the state of goals that have requires, since or every.
	Missions map[string]Mission `json:"missions,omitempty"`
	Offers   map[string]Offer   `json:"offers,omitempty"`
	// EarnedBeforeRun is what each currency had earned when it was last reset. It is never changed in place.
	EarnedBeforeRun amount.Map `json:"earned_before_run,omitempty"`
	// LastAbsence is what doubling would give. It is never changed in place.
	LastAbsence amount.Map `json:"last_absence,omitempty"`
	News        News       `json:"news,omitzero"`
	// Standings is by board. It is never changed in place.
	Standings map[string]Standing `json:"standings,omitempty"`

	player *Player
	// Caches, in the order of the content's lists. nil is an entry to work out again.
	limits          *game.Limits
	rates           []*game.Rate
	generatorPrices []game.Bundle
	upgradePrices   []game.Bundle
	// values holds those of steady formulas, by slot. It is as long as has been needed.
	values []*amount.Amount
	// unreached lists the goals that are not reached.
	unreached []*game.Goal
}

func (in *Instance) bind(p *Player, content *game.Content) {
	in.player, in.Content, in.limits, in.values, in.unreached = p, content, nil, nil, nil
	if content != nil {
		in.rates = make([]*game.Rate, len(content.Generators))
		in.generatorPrices = make([]game.Bundle, len(content.Generators))
		in.upgradePrices = make([]game.Bundle, len(content.Upgrades))
	}
}

// forgetEffects drops all that was worked out from the effects in force.
func (in *Instance) forgetEffects() {
	in.limits = nil
	clear(in.rates)
	clear(in.generatorPrices)
	clear(in.upgradePrices)
}

// Limits returns the instance's limits under the effects in force.
func (in *Instance) Limits() *game.Limits {
	if in.limits == nil {
		in.limits = in.Content.Limits(in)
	}
	return in.limits
}

// Quantity implements game.Holdings.
func (in *Instance) Quantity(item game.Item) amount.Amount {
	return mechanicOf(item).quantity(in, item)
}

// Known returns the entries for items that the instance's content has.
func (in *Instance) Known(m amount.Map) (known amount.Map) {
	for id, a := range m {
		if in.Content.Item(id) != nil {
			known.Add(id, a)
		}
	}
	return known
}
