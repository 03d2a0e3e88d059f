// Package projector holds a player's state, the fold that applies an event to
// it, and snapshots of it.
//
// It knows what an event did at one instant. Moving time between events is the
// work of package catchup, whose Fold and Load build a [Player] from the log.
package projector

import (
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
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
	// Erased marks a tombstone, which has no state and takes no action. Snapshots.Save looks for it last.
	Erased bool `json:"erased,omitempty"`
}

// Bind attaches the rules of a revision to a player who is new or was decoded.
func (p *Player) Bind(revision int, rules *game.Game) {
	p.Revision, p.Rules = revision, rules
	if p.Balances == nil {
		p.Balances = amount.Map{}
	}
	if p.Instances == nil { // as in a clone, so that equal players have equal snapshots
		p.Instances = []*Instance{}
	}
	for _, c := range rules.Currencies {
		p.Balances[c.ID] = p.Balances[c.ID].Capped()
	}
	for _, in := range p.Instances {
		in.bind(rules.Content(in.ContentID))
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
	return slices.BinarySearchFunc(p.Instances, id, func(in *Instance, id string) int { return strings.Compare(in.ID, id) })
}

// Active yields the instances whose content the rules have, in order of id.
func (p *Player) Active(yield func(*Instance) bool) {
	for _, in := range p.Instances {
		if in.Content != nil && !yield(in) {
			return
		}
	}
}

// Balance returns the balance of a currency of the instance, or of a shared one.
func (p *Player) Balance(in *Instance, currency string) amount.Amount {
	return p.purse(in, currency)[currency]
}

// purse returns the balances that a currency is among. in may be nil.
func (p *Player) purse(in *Instance, currency string) amount.Map {
	if _, shared := p.Balances[currency]; shared || in == nil {
		return p.Balances
	}
	return in.Balances
}
