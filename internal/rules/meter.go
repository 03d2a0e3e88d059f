package rules

import "math/big"

// What each step costs, in thousandths of a unit of work. A loop whose length a
// game file or an absence decides must charge one of these in each turn.
const (
	perUnit = 1000

	copyCost  = 500 // a player
	entryCost = 40  // each entry of a player's that is copied
	itemCost  = 250 // each item that time is passed for
	eventCost = 2000
	termCost  = 15  // one sum or product of a chain
	wordCost  = 2   // each word of such a number
	flowCost  = 150 // each flow and currency of a tick
	tryCost   = 1000
	drawCost  = 1000
)

// costlyWork is where a meter calls Costly.
const costlyWork = 1000

// Meter counts the work of one decision. A nil Meter counts nothing.
//
// Work is counted and not timed, so a request costs the same on every machine.
// One unit is about a microsecond of one core.
type Meter struct {
	// Costly is called once, or is nil.
	Costly func()

	spent int64
	// limit, unless 0, is where spend panics with overLimit.
	limit int64
}

// overLimit unwinds a forecast, which works on a copy and so has nothing to undo.
type overLimit struct{}

func (m *Meter) spend(cost int) {
	if m == nil {
		return
	}
	m.spent += int64(cost)
	if m.Costly != nil && m.spent > costlyWork*perUnit {
		costly := m.Costly
		m.Costly = nil
		costly()
	}
	if m.limit != 0 && m.spent > m.limit {
		panic(overLimit{})
	}
}

// Units returns the work so far.
func (m *Meter) Units() int64 { return m.spent / perUnit }

// Within runs work, and reports whether it ended before it had cost so many units.
func (m *Meter) Within(units int64, work func()) (ended bool) {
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

// Clone returns a copy of a player, and charges for it.
func (m *Meter) Clone(p *Player) *Player {
	entries := 0
	for _, in := range p.Instances {
		entries += 4*len(in.Balances) + 2*len(in.Generators)
		entries += len(in.Boosts) + len(in.Timers) + len(in.Offers) + len(in.Missions)
	}
	m.spend(copyCost*(1+len(p.Instances)) + entryCost*entries)
	return p.copy()
}

func costOfTerm(n *big.Int) int { return termCost + wordCost*len(n.Bits()) }
