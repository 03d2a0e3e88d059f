package rules

import (
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// requirements lock an item, or a content, until the player has something else.
type requirements struct{ inert }

// Missing returns how much of each of an item's requirements is lacking, or nil.
func (p *Player) Missing(in *Instance, item game.Item) (missing amount.Map) {
	for _, need := range game.Requirements(item) {
		have := in.Quantity(in.Content.Item(need.ID))
		if shared, ok := p.Balances[need.ID]; ok {
			have = shared
		}
		missing.Add(need.ID, need.Amount.Sub(have))
	}
	return missing
}

func (d *decision) checkUnlocked() *wire.Error {
	return refuseIfMissing(d.request.Item, d.Player.Missing(d.in, d.item))
}

// checkContentUnlocked checks that a player may install a content on their own.
func (r *Run) checkContentUnlocked(content *game.Content) *wire.Error {
	if content.BackendInstalls {
		return refuse(wire.ErrLocked, "only the backend installs %s", content.ID)
	}
	var missing amount.Map
	for _, need := range content.Requires {
		missing.Add(need.ID, need.Amount.Sub(r.holding(need.ID)))
	}
	return refuseIfMissing(content.ID, missing)
}

// holding returns how much a player has of a shared currency, or of a "content.item".
func (r *Run) holding(name string) amount.Amount {
	p := r.Player
	content, item, isItem := strings.Cut(name, ".")
	if !isItem && p.Version == 0 { // the player's first event has yet to give it
		return r.opening[name]
	}
	if !isItem {
		return p.Balances[name]
	}
	in := p.Instance(content)
	if in == nil || in.Content == nil {
		return zero
	}
	return in.Quantity(in.Content.Item(item))
}

func refuseIfMissing(id string, missing amount.Map) *wire.Error {
	if missing == nil {
		return nil
	}
	refusal := refuse(wire.ErrLocked, "%s is locked; missing: %s", id, missing.Short())
	refusal.Missing = missing
	return refusal
}

func lockedItems(p *Player, in *Instance) (locked map[string]amount.Map) {
	for _, id := range in.Content.Lockable {
		missing := p.Missing(in, in.Content.Item(id))
		if missing == nil {
			continue
		}
		if locked == nil {
			locked = map[string]amount.Map{}
		}
		locked[id] = missing
	}
	return locked
}

func (requirements) show(view *wire.Instance, p *Player, in *Instance) {
	view.Locked = lockedItems(p, in)
}

func (requirements) write(t jsonout.Text, p *Player, in *Instance) jsonout.Text {
	return t.MaybeNested("locked", lockedItems(p, in))
}
