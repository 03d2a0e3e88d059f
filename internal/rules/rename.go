package rules

import (
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// renames hand an item's state to the one that takes its place. They are logged just before the change of rules.
type renames struct{ inert }

// logRenames logs each id that the player has state under, if an item of the next rules had it. That item must be
// new to the player, or untouched: so a was that is published late still gives back what it can.
func (r *Run) logRenames(next *game.Game) {
	p := r.Player
	for _, c := range next.Currencies {
		present, isKnown := p.Rules.Contents[0].Item(c.ID).(*game.Currency)
		isFree := !has(p.Balances, c.ID) || isKnown && p.Balances[c.ID].Cmp(present.Start) == 0
		if has(p.Balances, c.Was) && isFree {
			r.emit(renamed("", c.Was, c.ID, p.Balances))
		}
	}
	r.logTableRenames(next)
	for _, in := range p.Instances {
		content := next.Content(in.ContentID)
		if content == nil {
			continue
		}
		var heirs []string
		for id := range content.ItemIDs() {
			was := game.FormerID(content.Item(id))
			if was != "" && hasState(in, was) && (!hasState(in, id) || isUntouched(in, id)) {
				heirs = append(heirs, id)
			}
		}
		slices.Sort(heirs)
		for _, id := range heirs {
			r.emit(renamed(in.ID, game.FormerID(content.Item(id)), id, in.Balances))
		}
	}
}

// isUntouched reports whether an item of the present rules has only what installing gave it.
func isUntouched(in *Instance, id string) bool {
	if in.Content == nil {
		return false
	}
	switch def := in.Content.Item(id).(type) {
	case *game.Currency:
		return in.Balances[id].Cmp(def.Start) == 0 && in.Earned[id].IsZero()
	case *game.Generator:
		g := in.Generators[id]
		return g.Count.Cmp(def.Start) == 0 && g.Priced.Cmp(def.Start) == 0 && g.Held == nil
	case *game.Upgrade, *game.Boost, *game.Timer, *game.Goal, *game.Offer, *game.Table:
		return in.Quantity(def).IsZero()
	}
	return false
}

// renamed moves a currency's balance in the ledger, so that the events still add up to it.
func renamed(instance, from, to string, balances amount.Map) event.Event {
	e := event.Event{Type: event.Renamed, Instance: instance, Item: to, From: from}
	e.Lost.Add(from, balances[from])
	e.Lost.Add(to, balances[to])
	e.Gained.Add(to, balances[from])
	return e
}

func hasState(in *Instance, id string) bool {
	return slices.ContainsFunc(Mechanics, func(m Mechanic) bool { return m.hasState(in, id) })
}

func (renames) playerApplier(t event.Type) playerApplier {
	if t == event.Renamed {
		return applyRenamed
	}
	return nil
}

func applyRenamed(c *change) error {
	if c.Content != "" {
		move(c.player.Chance.Draws, tableKey(c.Content, c.From), tableKey(c.Content, c.Item))
		return nil
	}
	affected := c.player.Instances
	if c.Instance == "" {
		move(c.player.Balances, c.From, c.Item)
	} else {
		if err := c.findInstance(); err != nil {
			return err
		}
		affected = []*Instance{c.in}
	}
	for _, in := range affected {
		for _, m := range Mechanics {
			m.rename(in, c.From, c.Item)
		}
	}
	return nil
}
