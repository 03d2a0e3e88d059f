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
		missing.Add(need.ID, need.Amount.Sub(in.Quantity(in.Content.Item(need.ID))))
	}
	return missing
}

// isHeldBack reports whether an item has a when that is 0.
func isHeldBack(in *Instance, item game.Item) bool {
	when := game.BaseOf(item).When
	return when != nil && in.Evaluate(when).IsZero()
}

func (d *decision) checkUnlocked() *wire.Error {
	if d.by == "" {
		return checkUnlocked(d.in, d.item)
	}
	// Nobody reads the message of a timer's try.
	for _, need := range game.Requirements(d.item) {
		if lack := need.Amount.Sub(d.holding(need.ID)); !lack.IsZero() {
			d.lack = game.Entry{ID: need.ID, Amount: lack}
			return &wire.Error{Code: wire.ErrLocked}
		}
	}
	if isHeldBack(d.in, d.item) {
		return &wire.Error{Code: wire.ErrLocked}
	}
	return nil
}

func checkUnlocked(in *Instance, item game.Item) *wire.Error {
	base := game.BaseOf(item)
	if refusal := refuseIfMissing(base.ID, in.player.Missing(in, item)); refusal != nil {
		return refusal
	}
	if isHeldBack(in, item) {
		return refuse(wire.ErrLocked, "%s is locked until %s", base.ID, strings.TrimPrefix(base.When.String(), "="))
	}
	return nil
}

// checkContentUnlocked checks that a player may install a content on their own.
func (r *Run) checkContentUnlocked(content *game.Content) *wire.Error {
	if content.BackendInstalls {
		return refuse(wire.ErrLocked, "only the backend installs %s", content.ID)
	}
	var missing amount.Map
	for _, need := range content.Requires {
		missing.Add(need.ID, need.Amount.Sub(r.holdingOf(need.ID)))
	}
	return refuseIfMissing(content.ID, missing)
}

// holdingOf returns how much a player has of a shared currency, or of a "content.item".
func (r *Run) holdingOf(name string) amount.Amount {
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
		item := in.Content.Item(id)
		missing := p.Missing(in, item)
		if missing == nil && isHeldBack(in, item) {
			missing = amount.Map{}
		}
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
