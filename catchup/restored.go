package catchup

import (
	"fmt"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/projector"
)

// Restore returns the record that takes a player from one state to a later one, when the events between are lost.
func Restore(from, to *projector.Player) (*eventlog.Record, error) {
	if to.Version <= from.Version || to.At < from.At {
		return nil, fmt.Errorf("event %d at %d cannot follow event %d at %d", to.Version, to.At, from.Version, from.At)
	}
	state, err := to.MarshalSnapshot()
	if err != nil {
		return nil, err
	}
	record := &eventlog.Record{
		Player: to.ID, Rules: to.Rules.Hash, Revision: to.Revision, Edition: to.Edition, State: state,
		Schedule: rules.Schedule(to), Ranking: rules.Ranking(to, nil),
	}
	for version := from.Version + 1; version <= to.Version; version++ {
		record.Events = append(record.Events, event.Event{Type: event.Restored, Version: version, At: to.At})
	}
	bookDifference(&record.Events[len(record.Events)-1], from, to)
	return record, nil
}

// bookDifference fills an event in, so that it explains all that the balances differ by.
func bookDifference(e *event.Event, from, to *projector.Player) {
	before, after := allBalances(from), allBalances(to)
	for _, in := range to.Instances {
		var earlier, produced amount.Map
		if old := from.Instance(in.ID); old != nil {
			earlier = old.Earned
		}
		addExcess(&produced, in.Earned, earlier)
		if len(produced) == 0 {
			continue
		}
		if e.Produced == nil {
			e.Produced = map[string]amount.Map{}
		}
		e.Produced[in.ID] = produced
		before.AddAll(produced)
	}
	addExcess(&e.Gained, after, before)
	addExcess(&e.Lost, before, after)
}

func allBalances(p *projector.Player) (total amount.Map) {
	total.AddAll(p.Balances)
	for _, in := range p.Instances {
		total.AddAll(in.Balances)
	}
	return total
}

// addExcess adds, for each currency, how much more a has than b.
func addExcess(sum *amount.Map, a, b amount.Map) {
	for currency, n := range a {
		if n.Cmp(b[currency]) > 0 {
			sum.Add(currency, n.Sub(b[currency]))
		}
	}
}

// foldRestored applies a record that Restore made or, if it has no state, some of its leading events.
func foldRestored(timeline game.Timeline, p *projector.Player, entry *eventlog.Entry) error {
	if first := entry.Events[0].Version; first != p.Version+1 {
		return fmt.Errorf("event %d cannot follow event %d", first, p.Version)
	}
	p.Version = entry.Events[len(entry.Events)-1].Version
	if entry.State == nil {
		return nil
	}
	restored, err := projector.UnmarshalSnapshot(entry.State, timeline)
	if err != nil {
		return err
	}
	restored.Seq, restored.Memory = entry.Seq, restored.Memory.Moved(p.Memory, entry.Seq)
	*p = *restored
	p.Bind(p.Revision, p.Rules)
	return nil
}
