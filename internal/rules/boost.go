package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// boosts have effects for a time.
type boosts struct{ inertItem }

func (boosts) decider(action wire.Action, item game.Item) decider {
	if _, ok := item.(*game.Boost); ok && action == wire.Buy {
		return buyBoost
	}
	return nil
}

func buyBoost(d *decision) *wire.Error {
	def := d.item.(*game.Boost)
	if refusal := d.readCount(); refusal != nil {
		return refusal
	}
	if d.request.Count == wire.CountMax || d.event.Count.Cmp(one) != 0 {
		return refuse(wire.ErrBadRequest, "a boost is bought one at a time")
	}
	if def.Cost == nil {
		return refuse(wire.ErrNotForSale, "%s is not for sale", def.ID)
	}
	if refusal := d.checkUnlocked(); refusal != nil {
		return refusal
	}
	if _, effective := activate(d.in, def, one, d.Player.At); effective == 0 {
		return refuse(wire.ErrAtLimit, "another %s would change nothing now", def.ID)
	}
	return d.charge(game.FlatPrice(def, d.in), one)
}

func activate(in *Instance, def *game.Boost, n amount.Amount, now int64) (ends []int64, effective int64) {
	return def.Activate(in.Boosts[def.ID], now, n.UnitsUpTo(def.MaxDuration+def.MaxStacks))
}

func deactivate(in *Instance, def *game.Boost, n amount.Amount, now int64) (ends []int64, effective int64) {
	return def.Deactivate(in.Boosts[def.ID], now, n.UnitsUpTo(duration.Max))
}

func setBoost(in *Instance, id string, ends []int64) {
	if len(ends) != len(in.Boosts[id]) {
		in.forgetEffects()
	}
	if len(ends) == 0 {
		delete(in.Boosts, id)
	} else {
		in.Boosts[id] = ends
	}
}

func (boosts) applier(t event.Type, item game.Item) applier {
	_, ok := item.(*game.Boost)
	switch {
	case ok && t == event.Bought:
		return func(c *change) { boosts{}.give(c.in, c.item, c.Count, c.At) }
	case ok && t == event.BoostExpired:
		return applyBoostExpired
	}
	return nil
}

func applyBoostExpired(c *change) {
	ends := c.in.Boosts[c.Item]
	ended := c.Count.UnitsUpTo(int64(len(ends)))
	setBoost(c.in, c.Item, ends[ended:])
	c.in.ExpiredSince.Add(c.Item, c.Count)
}

func (boosts) Boundaries(found []Boundary, _ *Run, in *Instance, window Window) []Boundary {
	for _, def := range in.Content.Boosts {
		if ends := in.Boosts[def.ID]; len(ends) > 0 && ends[0] <= window.Horizon {
			found = append(found, Boundary{At: ends[0], In: in, Item: def.ID})
		}
	}
	return found
}

func (boosts) Expire(r *Run, due Boundary, toCome []Boundary) {
	copies, _ := slices.BinarySearch(due.In.Boosts[due.Item], due.At+1)
	r.emit(event.Event{Type: event.BoostExpired, Instance: due.In.ID, Item: due.Item, Count: amount.New(int64(copies))})
	r.followUp(due.In, toCome)
}

func (boosts) schedule(s *scheduling, in *Instance) {
	for _, def := range in.Content.Boosts {
		if ends := in.Boosts[def.ID]; len(ends) > 0 {
			s.wakeAt(ends[0])
		}
	}
}

// install has a boost that came due while the rules lacked it end as it returns.
func (boosts) install(in *Instance, now int64) {
	for _, def := range in.Content.Boosts {
		ends := slices.Clone(in.Boosts[def.ID])
		for i := range ends {
			ends[i] = max(ends[i], now)
		}
		setBoost(in, def.ID, ends)
	}
}

func (boosts) reset(in *Instance, item game.Item, _ int64) { delete(in.Boosts, item.(*game.Boost).ID) }

func (boosts) hasState(in *Instance, id string) bool { return has(in.Boosts, id) }

func (boosts) rename(in *Instance, from, to string) { move(in.Boosts, from, to) }

func (boosts) quantity(in *Instance, item game.Item) amount.Amount {
	return amount.New(int64(len(in.Boosts[item.(*game.Boost).ID])))
}

func (boosts) fit(in *Instance, item game.Item, n amount.Amount, now int64) amount.Amount {
	_, effective := activate(in, item.(*game.Boost), n, now)
	return amount.New(effective)
}

func (boosts) give(in *Instance, item game.Item, n amount.Amount, now int64) {
	def := item.(*game.Boost)
	ends, _ := activate(in, def, n, now)
	setBoost(in, def.ID, ends)
}

func (boosts) takeable(in *Instance, item game.Item, n amount.Amount, now int64) amount.Amount {
	_, effective := deactivate(in, item.(*game.Boost), n, now)
	return amount.New(effective)
}

func (boosts) take(in *Instance, item game.Item, n amount.Amount, now int64) {
	def := item.(*game.Boost)
	ends, _ := deactivate(in, def, n, now)
	setBoost(in, def.ID, ends)
}

func (boosts) wares(found []ware, _ *Player, in *Instance) []ware {
	for _, def := range in.Content.Boosts {
		found = append(found, ware{id: def.ID, price: game.FlatPrice(def, in)})
	}
	return found
}

func (boosts) show(view *wire.Instance, _ *Player, in *Instance) {
	view.Boosts = map[string]wire.Boost{}
	for _, def := range in.Content.Boosts {
		if ends, active := in.Boosts[def.ID]; active {
			view.Boosts[def.ID] = wire.Boost{Ends: slices.Clone(ends)}
		}
	}
}

func (boosts) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	start := len(t)
	t = t.Open("boosts")
	for _, def := range in.Content.Boosts {
		ends, active := in.Boosts[def.ID]
		if !active {
			continue
		}
		t = t.Open(def.ID).Key("ends").Raw("[")
		for _, end := range ends {
			t = t.Next().Number(end)
		}
		t = t.Raw("]").Close()
	}
	return t.CloseOrDrop(start)
}
