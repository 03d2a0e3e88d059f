package rules

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/formula"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// incomes show how fast balances change, where some can fall.
type incomes struct{ inert }

// income returns what generators that run by themselves pay of a currency in a second, while the player is present.
func income(in *Instance, currency string) *big.Rat {
	total := perSecond{player: in.player}
	for i, def := range in.Content.Generators {
		in.player.formulaWork += readWork
		entry := indexOf(def.Pays, currency)
		if entry < 0 {
			continue
		}
		g, rate := in.Generators[def.ID], in.Rate(i)
		switch {
		case def.Mode == game.ModeFlow && g.Stopped:
		case def.Mode == game.ModeFlow && def.Fed:
			total.addExact(exactCount(g), rate.Present.Gives[entry].Amount, in.player.Rules.Tick)
		case def.Mode == game.ModeFlow:
			total.add(rate.Present.Gives[entry].Amount, 1e6, in.player.Rules.Tick)
		case def.Fed:
			total.add(rate.Payout[entry].Amount.Times(g.Count.Units()).Capped(), rate.Speed, def.Cycle)
		case rate.Automated, def.Mode == game.ModeRepeat && g.Running:
			total.add(rate.Payout[entry].Amount, rate.Speed, def.Cycle)
		}
	}
	return total.value()
}

// perSecond sums payouts over their cycles. Those of one cycle in a row are added before they are divided by it,
// which spares most fractions.
type perSecond struct {
	player  *Player
	total   big.Rat
	pending amount.Amount
	cycle   int64
}

// add takes a speed in millionths.
func (s *perSecond) add(payout amount.Amount, speed, cycle int64) {
	if cycle != s.cycle {
		s.flush()
	}
	s.pending, s.cycle = s.pending.Add(payout.Times(big.NewInt(speed))), cycle
}

func (s *perSecond) addExact(count *big.Rat, each amount.Amount, cycle int64) {
	term := new(big.Rat).SetFrac(each.Millionths(), big.NewInt(cycle*1e3))
	s.total.Add(&s.total, term.Mul(term, count))
}

func (s *perSecond) flush() {
	if s.pending.IsZero() {
		return
	}
	divisor := new(big.Int).Mul(big.NewInt(s.cycle), big.NewInt(1e9)) // a payout and a speed are both in millionths
	s.total.Add(&s.total, new(big.Rat).SetFrac(s.pending.Millionths(), divisor))
	s.pending = zero
	s.player.formulaWork += formula.Work(10 * costOfTerm(s.total.Num()) * len(s.total.Denom().Bits()))
}

func (s *perSecond) value() *big.Rat {
	s.flush()
	return &s.total
}

// netChanges returns how each balance changes in a second: by the flows' next tick, and by the cycles that run.
func netChanges(in *Instance) (net map[string]string) {
	hasRepeats := in.Content.HaltsOrActs &&
		slices.ContainsFunc(in.Content.Generators, func(g *game.Generator) bool { return isRepeat(g) })
	p, now := in.player, in.player.At
	if IsCapped(in, now) || len(in.Content.Flows) == 0 && !hasRepeats {
		return nil
	}
	rises, falls := map[string]*perSecond{}, map[string]*perSecond{}
	add := func(sums map[string]*perSecond, amounts game.Bundle, speed, cycle int64) {
		for _, entry := range amounts {
			for _, side := range []map[string]*perSecond{rises, falls} {
				side[entry.ID] = cmp.Or(side[entry.ID], &perSecond{player: p})
			}
			sums[entry.ID].add(entry.Amount, speed, cycle)
		}
	}
	earned, used := nextTick(in)
	add(rises, earned, 1e6, p.Rules.Tick)
	add(falls, used, 1e6, p.Rules.Tick)
	for i, def := range in.Content.Generators {
		isInNetwork := def.Mode == game.ModeFlow && !def.Fed
		if in.Generators[def.ID].Running && !isInNetwork && (in.Rate(i).Automated || isRepeat(def)) {
			add(rises, shownPayout(in, i, now), in.Rate(i).Speed, def.Cycle)
			add(falls, shownUses(in, i), in.Rate(i).Speed, def.Cycle)
		}
	}
	for id, rise := range rises {
		def, ok := in.Content.Item(id).(*game.Currency)
		change := new(big.Rat).Sub(rise.value(), falls[id].value())
		if ok && (change.Sign() < 0 || change.Sign() > 0 && in.Quantity(def).Cmp(in.Limits().Max(def)) < 0) {
			put(&net, id, signed(change))
		}
	}
	return net
}

// signed writes a number as an amount, with a minus sign if it needs one.
func signed(r *big.Rat) string {
	millionths := new(big.Int).Mul(r.Num(), one.Millionths())
	size := amount.FromMillionths(millionths.Abs(millionths).Quo(millionths, r.Denom()))
	if r.Sign() < 0 && !size.IsZero() {
		return "-" + size.String()
	}
	return size.String()
}

func (incomes) show(view *wire.Instance, _ *Player, in *Instance) { view.Net = netChanges(in) }

func (incomes) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	if net := netChanges(in); net != nil {
		return t.Rare("net", net)
	}
	return t
}
