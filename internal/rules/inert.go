package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// inert is a mechanic that does nothing.
type inert struct{}

func (inert) Boundaries(found []Boundary, _ *Run, _ *Instance, _ Window) []Boundary { return found }
func (inert) Arrived(found []Boundary, _ *Run, _ *Instance) []Boundary              { return found }
func (inert) Expire(*Run, Boundary, []Boundary)                                     {}
func (inert) RatesHoldUntil(*Instance, int64) int64                                 { return Never }
func (inert) Interrupts(*Instance) bool                                             { return false }
func (inert) Conclude(*Run)                                                         {}

func (inert) foresee(p *passage) int64             { return p.length() }
func (inert) mayInterrupt(*passage) bool           { return false }
func (inert) produce(*passage)                     {}
func (inert) book(*passage)                        {}
func (inert) followUp(*Run, *Instance, []Boundary) {}
func (inert) followRules(*Run, *Instance)          {}
func (inert) schedule(*scheduling, *Instance)      {}

func (inert) prepare(*Run, *Instance) bool           { return false }
func (inert) decider(wire.Action, game.Item) decider { return nil }
func (inert) playerApplier(event.Type) playerApplier { return nil }
func (inert) applier(event.Type, game.Item) applier  { return nil }
func (inert) note(*change)                           {}
func (inert) settle(*change)                         {}
func (inert) install(*Instance, int64)               {}

func (inert) hasState(*Instance, string) bool  { return false }
func (inert) rename(*Instance, string, string) {}

func (inert) wares(found []ware, _ *Player, _ *Instance) []ware         { return found }
func (inert) show(*wire.Instance, *Player, *Instance)                   {}
func (inert) write(t jsonout.Text, _ *Player, _ *Instance) jsonout.Text { return t }

// inertItem is the mechanic of an item that nobody has, and that can only be bought.
type inertItem struct{ inert }

func (inertItem) quantity(*Instance, game.Item) amount.Amount { return zero }
func (inertItem) isGivable() bool                             { return true }

func (inertItem) fit(*Instance, game.Item, amount.Amount, int64) amount.Amount { return zero }
func (inertItem) give(*Instance, game.Item, amount.Amount, int64)              {}
func (inertItem) take(*Instance, game.Item, amount.Amount, int64)              {}
func (inertItem) reset(*Instance, game.Item, int64)                            {}

func (inertItem) takeable(in *Instance, item game.Item, n amount.Amount, _ int64) amount.Amount {
	return n.Min(in.Quantity(item))
}

func (inertItem) questions(game.Item) []wire.When               { return []wire.When{wire.WhenAffordable} }
func (inertItem) purchase(game.Item) wire.Action                { return wire.Buy }
func (inertItem) isComplete(*Player, *Instance, game.Item) bool { return false }
