package rules

import (
	"math/big"
	"slices"
	"sort"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// A tick depends on a store's balance only if the store runs dry in it, or is cut to its max. So if each store that a
// block of ticks has changed did neither, the same block will follow again and again, until one of those stores
// reaches an end. The network runs ticks until it has such a block, mostly of one tick, and jumps over its repeats.

// network is an instance's running flows that are not made, at the rates of one stretch.
type network struct {
	accounts []account
	flows    []flow
	// checkpoints holds the start, and the levels after each jump, so that a search repeats no work.
	checkpoints []tickMark
	meter       *Meter
}

// account is a currency that the flows pay or use. Only a store, which some flow uses, has a balance here.
type account struct {
	id      string
	isStore bool
	max     amount.Amount
}

// level is an account after some ticks.
type level struct {
	balance, peak, trough amount.Amount
	earned, used          amount.Amount
	// filledAt and ranOutAt are the first ticks in which that happened, counting from 1.
	filledAt, ranOutAt int64
}

type tickMark struct {
	ticks  int64
	levels []level
}

type flow struct {
	id           string
	needs, gives []term
	// share is that of the last tick.
	share share
}

type term struct {
	account int
	amount  amount.Amount
}

// share is has ÷ needs. The zero value is the whole.
type share struct{ has, needs amount.Amount }

func (s share) isWhole() bool { return s.needs.IsZero() }

func (s share) isAbove(other share) bool {
	return s.isWhole() || s.has.Times(other.needs.Millionths()).Cmp(other.has.Times(s.needs.Millionths())) > 0
}

func (s share) floor(of amount.Amount) amount.Amount { return s.part(of, zero) }

func (s share) ceil(of amount.Amount) amount.Amount { return s.part(of, s.needs.Sub(oneMillionth)) }

func (s share) part(of, rounding amount.Amount) amount.Amount {
	switch {
	case s.isWhole():
		return of
	case s.has.IsZero(), of.Cmp(s.needs) == 0:
		return s.has
	}
	product := of.Times(s.has.Millionths()).Add(rounding).Millionths()
	return amount.FromMillionths(product.Quo(product, s.needs.Millionths()))
}

var oneMillionth = millionths(1)

func newNetwork(in *Instance, turnoverOf func(i int) *game.Turnover, meter *Meter) *network {
	n, places := &network{meter: meter}, map[string]int{}
	terms := func(amounts game.Bundle) (terms []term) {
		for _, entry := range amounts {
			def, ok := in.Content.Item(entry.ID).(*game.Currency)
			if !ok || entry.Amount.IsZero() {
				continue
			}
			if !has(places, def.ID) {
				places[def.ID] = len(n.accounts)
				n.accounts = append(n.accounts, account{id: def.ID, max: in.Limits().Max(def)})
			}
			terms = append(terms, term{places[def.ID], entry.Amount})
		}
		return terms
	}
	for _, i := range in.Content.Flows {
		if def := in.Content.Generators[i]; !def.Fed && in.Generators[def.ID].Running {
			t := turnoverOf(i)
			n.flows = append(n.flows, flow{id: def.ID, needs: terms(t.Needs), gives: terms(t.Gives)})
		}
	}
	levels := make([]level, len(n.accounts))
	for _, i := range in.Content.Flows {
		for _, used := range in.Content.Generators[i].Uses {
			if place, ok := places[used.ID]; ok {
				balance := in.Balances[used.ID]
				n.accounts[place].isStore = true
				levels[place] = level{balance: balance, peak: balance, trough: balance}
			}
		}
	}
	n.checkpoints = []tickMark{{0, levels}}
	meter.spend(flowCost * len(in.Content.Flows))
	return n
}

// block is the ticks since a mark, which may turn out to repeat.
type block struct {
	tickMark
	// lowest and highest are each store's balances at the ends of those ticks, before any cut.
	lowest, highest []amount.Amount
}

func newBlock(levels []level, ticks int64) *block {
	return &block{
		tickMark: tickMark{ticks, slices.Clone(levels)},
		lowest:   slices.Repeat([]amount.Amount{amount.Ceiling()}, len(levels)),
		highest:  make([]amount.Amount, len(levels)),
	}
}

// after returns the levels after so many ticks. They must not be changed.
func (n *network) after(ticks int64) []level {
	known := sort.Search(len(n.checkpoints), func(i int) bool { return n.checkpoints[i].ticks > ticks }) - 1
	done, levels := n.checkpoints[known].ticks, n.checkpoints[known].levels
	if done == ticks {
		return levels
	}
	levels = slices.Clone(levels)
	// A block that does not repeat is given up for one that may be twice as long, so any period is found.
	b, patience := newBlock(levels, done), int64(1)
	for done < ticks {
		done++
		n.tick(levels, done, b)
		length := done - b.ticks
		if repeats := n.repeats(levels, b, (ticks-done)/length); repeats > 0 {
			n.repeat(levels, b, repeats)
			done += repeats * length
			n.note(tickMark{done, slices.Clone(levels)})
			b, patience = newBlock(levels, done), 1
		} else if length == patience {
			b, patience = newBlock(levels, done), 2*patience
		}
	}
	return levels
}

func (n *network) note(mark tickMark) {
	at := sort.Search(len(n.checkpoints), func(i int) bool { return n.checkpoints[i].ticks > mark.ticks })
	n.checkpoints = slices.Insert(n.checkpoints, at, mark)
}

// tick runs the flows once, as the tick of that number.
func (n *network) tick(levels []level, number int64, b *block) {
	n.meter.spend(flowCost * (len(n.flows) + len(levels)))
	before := make([]amount.Amount, len(levels))
	for i := range levels {
		before[i] = levels[i].balance
	}
	for i := range n.flows {
		n.flows[i].run(levels, number)
	}
	for i, a := range n.accounts {
		if !a.isStore {
			continue
		}
		l := &levels[i]
		b.lowest[i], b.highest[i] = b.lowest[i].Min(l.balance), greater(b.highest[i], l.balance)
		if limit := greater(a.max, before[i]); l.balance.Cmp(limit) > 0 {
			l.earned, l.balance = l.earned.Sub(l.balance.Sub(limit)), limit
			b.lowest[i] = zero // a store that is cut can no more be jumped over than one that runs dry
		}
		if l.filledAt == 0 && before[i].Cmp(a.max) < 0 && l.balance.Cmp(a.max) >= 0 {
			l.filledAt = number
		}
		l.peak, l.trough = greater(l.peak, l.balance), l.trough.Min(l.balance)
	}
}

func greater(a, b amount.Amount) amount.Amount {
	if a.Cmp(b) >= 0 {
		return a
	}
	return b
}

func (f *flow) run(levels []level, tick int64) {
	f.share = share{}
	for _, need := range f.needs {
		allowed := share{levels[need.account].balance, need.amount}
		if allowed.has.Cmp(allowed.needs) < 0 && f.share.isAbove(allowed) {
			f.share = allowed
		}
	}
	for _, need := range f.needs {
		l, taken := &levels[need.account], f.share.ceil(need.amount)
		l.balance, l.used = l.balance.Sub(taken), l.used.Add(taken)
		if l.balance.IsZero() && !f.share.isWhole() && l.ranOutAt == 0 {
			l.ranOutAt = tick
		}
	}
	for _, given := range f.gives {
		l, paid := &levels[given.account], f.share.floor(given.amount)
		l.balance, l.earned = l.balance.Add(paid), l.earned.Add(paid)
	}
}

// repeats returns how often, up to a limit, a block that has just ended will follow again.
func (n *network) repeats(levels []level, b *block, limit int64) int64 {
	for i, a := range n.accounts {
		was, is := b.levels[i].balance, levels[i].balance
		var room, change amount.Amount
		switch {
		case !a.isStore || was.Cmp(is) == 0:
			continue
		case b.lowest[i].IsZero():
			return 0
		case is.Cmp(was) < 0: // it stops short of either end, so that the tick which reaches it is run
			room, change = b.lowest[i].Sub(oneMillionth), was.Sub(is)
		default:
			room, change = a.max.Sub(b.highest[i].Add(oneMillionth)), is.Sub(was)
		}
		if change.Times(big.NewInt(limit)).Cmp(room) > 0 {
			limit = new(big.Int).Quo(room.Millionths(), change.Millionths()).Int64()
		}
	}
	return limit
}

func (n *network) repeat(levels []level, b *block, repeats int64) {
	n.meter.spend(flowCost * len(levels))
	times := big.NewInt(repeats)
	for i := range levels {
		l, was := &levels[i], &b.levels[i]
		l.earned = l.earned.Add(l.earned.Sub(was.earned).Times(times))
		l.used = l.used.Add(l.used.Sub(was.used).Times(times))
		if rise := l.balance.Sub(was.balance).Times(times); !rise.IsZero() {
			l.balance, l.peak = l.balance.Add(rise), greater(l.peak, b.highest[i].Add(rise))
		} else if fall := was.balance.Sub(l.balance).Times(times); !fall.IsZero() {
			l.balance, l.trough = l.balance.Sub(fall), l.trough.Min(b.lowest[i].Sub(fall))
		}
	}
}
