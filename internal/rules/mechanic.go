// Package rules holds a player's state and the mechanics of the game, one to a file. A mechanic's file has its state,
// its refusals, what its events do, its next boundary, its reset and its view.
//
// Nothing here reads a clock or does I/O. Package catchup moves time, by walking [Stages].
//
// [Player] and [Instance] are public under the names of package projector, and so is every exported method of theirs.
// Make anything new a function, or a method of [Run].
package rules

import (
	"math"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// Stages lists every mechanic, in the order in which things happen within a millisecond. Within a stage, the instances
// take turns in order of id.
var Stages = [][]Mechanic{
	{formulas{}, currencies{}, drops{}, repeats{}, chains{}, generators{}, flows{}, flowChains{}},
	{upgrades{}, sales{}, offers{}, tables{}, prestiges{}, resets{}, requirements{}, prices{}, incomes{}, grants{}},
	{calls{}, gifts{}, imports{}, playerData{}},
	{boosts{}, timers{}},
	{goals{}, missions{}},
	{boards{}},
	{limitedTime{}},
	{instances{}, renames{}, revisions{}, variants{}, skips{}, bans{}, parts{}, absences{}, reports{}, notices{}},
}

// Mechanics is Stages as one list.
var Mechanics = slices.Concat(Stages...)

// Mechanic is one part of the rules. It embeds inert, and defines the methods that concern it.
type Mechanic interface {
	// Boundaries appends what will next end in an instance, up to the window's horizon.
	Boundaries(found []Boundary, r *Run, in *Instance, window Window) []Boundary
	// Arrived appends what falls on the instant that a stretch has reached, and could not be told beforehand.
	Arrived(found []Boundary, r *Run, in *Instance) []Boundary
	// Expire logs one of either, whose time has come. toCome holds the rest of that millisecond's.
	Expire(r *Run, due Boundary, toCome []Boundary)
	// RatesHoldUntil returns when a rate will next change with no event to mark it.
	RatesHoldUntil(in *Instance, now int64) int64
	// Interrupts reports whether time must stop for Conclude. While rates hold, it must stay true once it is.
	Interrupts(in *Instance) bool
	// Conclude logs what has come about with no boundary.
	Conclude(r *Run)

	// foresee returns the length after which a passage must end, as production changes a rate or something may arrive.
	foresee(p *passage) int64
	// mayInterrupt reports whether a passage can make Interrupts true. The stepper then searches for the instant.
	mayInterrupt(p *passage) bool
	// produce works out what a passage of time yields, and book then adds that to the state.
	produce(p *passage)
	book(p *passage)
	// followUp logs what the end of something else has brought about.
	followUp(r *Run, in *Instance, toCome []Boundary)
	// followRules logs what a change of rules has brought about.
	followRules(r *Run, in *Instance)
	// schedule says what the timer service must do.
	schedule(s *scheduling, in *Instance)

	// prepare logs what must come before a player's action in an instance, and reports whether there was any.
	prepare(r *Run, in *Instance) bool
	// decider returns nil for an action that is not this mechanic's. The item is nil if the request names none.
	decider(action wire.Action, item game.Item) decider
	// playerApplier and applier return nil for an event that is not this mechanic's. The first is for events that
	// change the player as a whole, and the second for those within one open instance.
	playerApplier(t event.Type) playerApplier
	applier(t event.Type, item game.Item) applier
	// note runs for every event of an instance, once its cost is paid and before its applier.
	note(c *change)
	// settle runs after every event of an instance, and after a change of rules.
	settle(c *change)
	// install gives its state to each item that is new to an instance, and fits the rest to changed rules.
	install(in *Instance, now int64)
	// hasState reports whether an id has state here, and rename moves all that is kept under an id.
	hasState(in *Instance, id string) bool
	rename(in *Instance, from, to string)

	// wares appends the items that cost the same each time.
	wares(found []ware, p *Player, in *Instance) []ware
	// show fills in an instance as the protocol has it. write appends the same as JSON, for speed.
	show(view *wire.Instance, p *Player, in *Instance)
	write(t jsonout.Text, p *Player, in *Instance) jsonout.Text
}

// itemMechanic is the mechanic of one kind of item. Each method is given an item of that kind.
type itemMechanic interface {
	// quantity returns how much of the item an instance has.
	quantity(in *Instance, item game.Item) amount.Amount
	// isGivable reports whether a grant, or a revoke, may name the kind.
	isGivable() bool
	// fit returns how much of n can be given, and give gives that much.
	fit(in *Instance, item game.Item, n amount.Amount, now int64) amount.Amount
	give(in *Instance, item game.Item, n amount.Amount, now int64)
	// takeable returns how much of n can be taken, and take takes that much.
	takeable(in *Instance, item game.Item, n amount.Amount, now int64) amount.Amount
	take(in *Instance, item game.Item, n amount.Amount, now int64)
	// reset returns the item to its installed state. It is not called for a currency.
	reset(in *Instance, item game.Item, now int64)

	// questions lists what a forecast may ask of the item. The first is the default.
	questions(item game.Item) []wire.When
	// purchase returns the action that "affordable" asks about, and isComplete answers any other question.
	purchase(item game.Item) wire.Action
	isComplete(p *Player, in *Instance, item game.Item) bool
}

func mechanicOf(item game.Item) itemMechanic {
	switch item.(type) {
	case *game.Currency:
		return currencies{}
	case *game.Generator:
		return generators{}
	case *game.Upgrade:
		return upgrades{}
	case *game.Boost:
		return boosts{}
	case *game.Timer:
		return timers{}
	case *game.Goal:
		return goals{}
	case *game.Offer:
		return offers{}
	case *game.Table:
		return tables{}
	}
	return inertItem{} // an item that the rules do not have
}

// Never is later than any time.
const Never = math.MaxInt64

// Boundary is an instant at which something of an instance ends.
type Boundary struct {
	At int64
	In *Instance
	// Item is "" for the end of the instance itself.
	Item string
	// Stage and Place say where its mechanic is in Stages. The stepper fills them in.
	Stage, Place int
}

// Window is how far the stepper looks ahead.
type Window struct {
	// Now is where it is going. Horizon is the next change of rules, if that is sooner.
	Now, Horizon int64
}
