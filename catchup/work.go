package catchup

import (
	"math/big"

	"github.com/idlewell/idlewell/projector"
)

// Work is counted and not timed, so a request costs the same on every machine.
// One unit is about a microsecond of one core.
const (
	// MaxWork bounds a forecast, which is refused past it. A catch-up is never
	// refused, so every mechanic must keep the longest absence well within it.
	MaxWork = 1_000_000
	// costlyWork is where a decision calls Rules.Costly.
	costlyWork = 1000
)

// What each step costs, in thousandths of a unit. A loop whose length a game
// file or an absence decides must charge one of these in each turn.
const (
	perUnit = 1000

	copyCost  = 500 // a player
	entryCost = 40  // each entry of a player's that is copied
	itemCost  = 250 // each item that time is passed for
	eventCost = 2000
	termCost  = 15 // one sum or product of a chain
	wordCost  = 2  // each word of such a number
)

// meter counts the work of one decision. A nil meter counts nothing.
type meter struct {
	spent int64
	// costly is called once, or is nil.
	costly func()
	// limit, unless 0, is where spend panics with overLimit.
	limit int64
}

// overLimit unwinds a forecast, which works on a copy and so has nothing to undo.
type overLimit struct{}

func (m *meter) spend(cost int) {
	if m == nil {
		return
	}
	m.spent += int64(cost)
	if m.costly != nil && m.spent > costlyWork*perUnit {
		costly := m.costly
		m.costly = nil
		costly()
	}
	if m.limit != 0 && m.spent > m.limit {
		panic(overLimit{})
	}
}

func (m *meter) units() int64 { return m.spent / perUnit }

// within runs work, and reports whether it ended before it had cost so many units.
func (m *meter) within(units int64, work func()) (ended bool) {
	m.limit = m.spent + units*perUnit
	defer func() {
		m.limit = 0
		if cause := recover(); cause != nil && cause != (overLimit{}) {
			panic(cause)
		}
	}()
	work()
	return true
}

// copyOf returns a clone of a player.
func (m *meter) copyOf(p *projector.Player) *projector.Player {
	entries := 0
	for _, in := range p.Instances {
		entries += 4*len(in.Balances) + 2*len(in.Generators) + len(in.Levels) + len(in.Boosts) + len(in.Timers) + len(in.Goals)
	}
	m.spend(copyCost*(1+len(p.Instances)) + entryCost*entries)
	return p.Clone()
}

func costOfTerm(n *big.Int) int { return termCost + wordCost*len(n.Bits()) }
