package rules

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// renames hand an item's state to the one that takes its place. They are logged just before the change of rules.
type renames struct{ inert }

// logRenames logs each id that the player has state under, if an item of the next rules had it and has no state yet.
func (r *Run) logRenames(next *game.Game) {
	p := r.Player
	for _, c := range next.Currencies {
		balance, hasOld := p.Balances[c.Was]
		if _, hasNew := p.Balances[c.ID]; hasOld && !hasNew {
			r.emit(renamed("", c.Was, c.ID, balance))
		}
	}
	for _, in := range p.Instances {
		content := next.Content(in.ContentID)
		if content == nil {
			continue
		}
		var heirs []string
		for id := range content.ItemIDs() {
			if was := game.FormerID(content.Item(id)); was != "" && hasState(in, was) && !hasState(in, id) {
				heirs = append(heirs, id)
			}
		}
		slices.Sort(heirs)
		for _, id := range heirs {
			was := game.FormerID(content.Item(id))
			r.emit(renamed(in.ID, was, id, in.Balances[was]))
		}
	}
}

// renamed moves a currency's balance in the ledger, so that the events still add up to it.
func renamed(instance, from, to string, balance amount.Amount) event.Event {
	e := event.Event{Type: event.Renamed, Instance: instance, Item: to, From: from}
	e.Lost.Add(from, balance)
	e.Gained.Add(to, balance)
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

func has[M ~map[string]V, V any](m M, id string) bool {
	_, ok := m[id]
	return ok
}

func move[M ~map[string]V, V any](m M, from, to string) {
	if value, ok := m[from]; ok {
		m[to] = value
		delete(m, from)
	}
}

// moved is move for a map that is never changed in place.
func moved[M ~map[string]V, V any](m M, from, to string) M {
	m = maps.Clone(m)
	move(m, from, to)
	return m
}

// replaced does the same for a list of ids.
func replaced(ids []string, from, to string) []string {
	ids = slices.Clone(ids)
	if i := slices.Index(ids, from); i >= 0 {
		ids[i] = to
	}
	return ids
}
