package rules

import (
	"maps"
	"math/big"
	"math/bits"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// generators pay each time their cycle completes.
type generators struct{ inertItem }

// Generator is the state of a generator.
type Generator struct {
	Count amount.Amount `json:"count"`
	// Priced is the start plus the units bought. Units that were given do not raise the price.
	Priced amount.Amount `json:"priced"`
	// Progress is in millionths of a millisecond.
	Progress int64 `json:"progress,omitempty"`
	Running  bool  `json:"running,omitempty"`
	// Stopped is a flow's, and Rest is that of one which is made.
	Stopped bool  `json:"stopped,omitempty"`
	Rest    *Rest `json:"rest,omitempty"`
	// Held is the payout of HeldCycles cycles. It is never changed in place.
	Held       amount.Map    `json:"held,omitempty"`
	HeldCycles amount.Amount `json:"held_cycles,omitzero"`
}

// Rate returns the rate of the content's i-th generator.
func (in *Instance) Rate(i int) *game.Rate {
	if in.rates[i] == nil {
		in.rates[i] = in.Content.Rate(in.Content.Generators[i], in, in.Limits())
	}
	return in.rates[i]
}

// GeneratorPrice returns the price of one more of the content's i-th
// generator, or nil if there is none to buy.
func (in *Instance) GeneratorPrice(i int) game.Bundle {
	def := in.Content.Generators[i]
	if in.generatorPrices[i] != nil || def.Cost == nil {
		return in.generatorPrices[i]
	}
	if priced := in.Generators[def.ID].Priced; !def.Room(priced).IsZero() {
		in.generatorPrices[i] = def.Discounted(in).Price(priced, one)
	}
	return in.generatorPrices[i]
}

func (generators) decider(action wire.Action, item game.Item) decider {
	def, ok := item.(*game.Generator)
	switch {
	case ok && action == wire.Buy:
		return buyGenerator
	case ok && action == wire.Start && def.Mode == game.ModeStart:
		return startGenerator
	case ok && action == wire.Collect && def.Mode == game.ModeCollect:
		return collect
	}
	return nil
}

func buyGenerator(d *decision) *wire.Error {
	def := d.item.(*game.Generator)
	priced := d.in.Generators[def.ID].Priced
	return d.buyUnits(&def.Pricing, priced, def.Room(priced))
}

func startGenerator(d *decision) *wire.Error {
	g := d.in.Generators[d.request.Item]
	if g.Count.IsZero() {
		return refuse(wire.ErrNotOwned, "the player has no %s", d.request.Item)
	}
	if g.Running {
		return refuse(wire.ErrAlreadyRunning, "%s is running", d.request.Item)
	}
	return nil
}

func collect(d *decision) *wire.Error {
	if d.in.Generators[d.request.Item].HeldCycles.IsZero() {
		return refuse(wire.ErrNothingToCollect, "%s holds no cycle", d.request.Item)
	}
	return nil
}

func (generators) applier(t event.Type, item game.Item) applier {
	def, ok := item.(*game.Generator)
	switch {
	case ok && t == event.Bought:
		return applyGeneratorBought
	case ok && t == event.Started && def.Mode != game.ModeFlow:
		return applyGeneratorStarted
	case ok && t == event.Collected:
		return applyCollected
	}
	return nil
}

func applyGeneratorBought(c *change) {
	def := c.item.(*game.Generator)
	addUnits(c.in, def, c.Count)
	setPriced(c.in, def, c.in.Generators[def.ID].Priced.Add(c.Count).Capped())
}

func setPriced(in *Instance, def *game.Generator, priced amount.Amount) {
	g := in.Generators[def.ID]
	g.Priced = priced
	in.Generators[def.ID] = g
	in.generatorPrices[slices.Index(in.Content.Generators, def)] = nil
}

func applyGeneratorStarted(c *change) {
	g := c.in.Generators[c.Item]
	g.Running = true
	c.in.Generators[c.Item] = g
}

func applyCollected(c *change) {
	g := c.in.Generators[c.Item]
	c.release(c.in, g.takeHeld(c.in.Content))
	c.in.Generators[c.Item] = g
}

// takeHeld empties a generator, except of currencies that the rules no longer have.
func (g *Generator) takeHeld(content *game.Content) (taken amount.Map) {
	var kept amount.Map
	for id, held := range g.Held {
		if content.Item(id) == nil {
			kept.Add(id, held)
		} else {
			taken.Add(id, held)
		}
	}
	g.Held, g.HeldCycles = kept, zero
	return taken
}

// addUnits reports whether the count passed a threshold.
func addUnits(in *Instance, def *game.Generator, units amount.Amount) bool {
	g := in.Generators[def.ID]
	before := g.Count
	g.Count = g.Count.Add(units).Capped()
	in.Generators[def.ID] = g
	return noteCount(in, def, before, g.Count)
}

// noteCount drops what was worked out from a count that has moved between two values, in either direction.
// It reports whether a threshold lies between them.
func noteCount(in *Instance, def *game.Generator, lower, higher amount.Amount) bool {
	crossed := in.Content.CrossesThreshold(def, lower, higher)
	if crossed {
		in.forgetEffects()
	} else if !def.Fed {
		in.rates[slices.Index(in.Content.Generators, def)] = nil
	}
	return crossed
}

func (generators) settle(c *change) { c.release(c.in, settleGenerators(c.in)) }

// settleGenerators starts and stops generators as their modes and effects now demand.
// It returns what those that no longer wait for a collection had held.
func settleGenerators(in *Instance) (released amount.Map) {
	for i, def := range in.Content.Generators {
		g := in.Generators[def.ID]
		isEmpty := g.HeldCycles.IsZero() && g.Held == nil
		// The rate of one that has nothing would decide nothing, and is costly.
		automated := (!isEmpty || !g.Count.IsZero()) && in.Rate(i).Automated
		if g.Running && automated && isEmpty && !g.Stopped && !g.Count.IsZero() { // as most are
			continue
		}
		if automated || def.Mode != game.ModeCollect {
			released.AddAll(g.takeHeld(in.Content))
		}
		switch {
		case g.Count.IsZero(), g.Stopped:
			g.Running = false
		case automated:
			g.Running = true
		case def.Mode == game.ModeCollect:
			g.Running = g.HeldCycles.Cmp(def.Holds) < 0
		}
		in.Generators[def.ID] = g
	}
	return released
}

func (generators) produce(p *passage) {
	if p.isCapped {
		return
	}
	var cycles big.Int
	for i, def := range p.in.Content.Generators {
		if !p.concerns(def.Pays) || def.Mode == game.ModeFlow {
			continue
		}
		g := p.in.Generators[def.ID]
		if !g.Running {
			continue
		}
		rate, before := p.in.Rate(i), g.Progress
		g.Progress = completeCycles(&cycles, g.Progress, rate.Speed, p.to-p.from, def.Cycle)
		switch {
		case cycles.Sign() == 0, def.Chain != nil, def.Mode == game.ModeRepeat: // those have been paid for
		case rate.Automated:
			p.pay(p.payout(i), &cycles)
		case def.Mode == game.ModeStart:
			p.pay(p.payout(i), cycles.SetInt64(1))
			g.Progress, g.Running = 0, false
		case p.only == "":
			g.hold(def, p.payout(i), &cycles)
			if !g.Running {
				p.run.noteFilled(p.in, def.ID, min(p.from+timeFor(&cycles, before, rate.Speed, def.Cycle), p.end()))
			}
		}
		if p.only == "" {
			p.in.Generators[def.ID] = g
		}
	}
}

// payout returns what a cycle of the content's i-th generator pays.
func (p *passage) payout(i int) game.Bundle {
	if p.isAway {
		return p.in.Rate(i).AwayPayout
	}
	return p.in.Rate(i).Payout
}

// hold keeps the payout of as many cycles as there is room for.
func (g *Generator) hold(def *game.Generator, payout game.Bundle, cycles *big.Int) {
	if room := def.Holds.Sub(g.HeldCycles).Units(); cycles.Cmp(room) >= 0 {
		cycles.Set(room)
		g.Progress, g.Running = 0, false
	}
	g.HeldCycles = g.HeldCycles.Add(one.Times(cycles))
	g.Held = maps.Clone(g.Held)
	for _, entry := range payout {
		g.Held.Add(entry.ID, entry.Amount.Times(cycles))
	}
}

// timeFor returns how many milliseconds a generator takes to complete so many cycles.
func timeFor(cycles *big.Int, progress, speed, cycle int64) int64 {
	if speed == 0 { // a change of rules has cut its progress to the cycle
		return 1
	}
	length := new(big.Int).Mul(cycles, big.NewInt(cycle*1e6))
	length.Add(length, big.NewInt(speed-1-progress))
	return max(length.Quo(length, big.NewInt(speed)).Int64(), 1)
}

// completeCycles sets cycles to those that a generator completes in a length of time, and returns its progress then.
func completeCycles(cycles *big.Int, progress, speed, length, cycle int64) int64 {
	high, low := bits.Mul64(uint64(speed), uint64(length))
	low, carry := bits.Add64(low, uint64(progress), 0)
	high += carry
	whole := uint64(cycle) * 1e6
	count, rest := bits.Div64(high%whole, low, whole)
	cycles.SetUint64(count)
	if high >= whole {
		upper := new(big.Int).SetUint64(high / whole)
		cycles.Add(cycles, upper.Lsh(upper, 64))
	}
	return int64(rest)
}

func (generators) install(in *Instance, _ int64) {
	for _, def := range in.Content.Generators {
		g, known := in.Generators[def.ID]
		if !known {
			g = Generator{Count: def.Start, Priced: def.Start}
		}
		g.Progress, g.Stopped = min(g.Progress, def.Cycle*1e6), g.Stopped && def.Stoppable
		if def.Mode == game.ModeFlow {
			g.Progress = 0
		}
		in.Generators[def.ID] = g
	}
}

func (generators) reset(in *Instance, item game.Item, _ int64) {
	def := item.(*game.Generator)
	in.Generators[def.ID] = Generator{Count: def.Start, Priced: def.Start}
}

func (generators) hasState(in *Instance, id string) bool { return has(in.Generators, id) }

func (generators) rename(in *Instance, from, to string) {
	move(in.Generators, from, to)
	for id, g := range in.Generators {
		g.Held = moved(g.Held, from, to)
		if g.Rest != nil {
			g.Rest = &Rest{g.Rest.Fraction, moved(g.Rest.Carry, from, to)}
		}
		in.Generators[id] = g
	}
}

func (generators) quantity(in *Instance, item game.Item) amount.Amount {
	return in.Generators[item.(*game.Generator).ID].Count
}

func (generators) fit(in *Instance, item game.Item, n amount.Amount, _ int64) amount.Amount {
	return fitting(n, in.Quantity(item), amount.Ceiling())
}

func (generators) give(in *Instance, item game.Item, n amount.Amount, _ int64) {
	addUnits(in, item.(*game.Generator), n)
}

// take leaves the price, and what the generator holds, alone.
func (generators) take(in *Instance, item game.Item, n amount.Amount, _ int64) {
	def := item.(*game.Generator)
	g := in.Generators[def.ID]
	before := g.Count
	g.Count = g.Count.Sub(n)
	if g.Count.IsZero() {
		g.Progress, g.Running = 0, false
	}
	in.Generators[def.ID] = g
	noteCount(in, def, g.Count, before)
}

func (generators) questions(item game.Item) []wire.When {
	if item.(*game.Generator).Mode == game.ModeCollect {
		return []wire.When{wire.WhenAffordable, wire.WhenFull}
	}
	return []wire.When{wire.WhenAffordable}
}

func (generators) isComplete(_ *Player, in *Instance, item game.Item) bool {
	def := item.(*game.Generator)
	return in.Generators[def.ID].HeldCycles.Cmp(def.Holds) >= 0
}

func (generators) show(view *wire.Instance, p *Player, in *Instance) {
	shares := nextShares(in)
	view.Generators = make(map[string]wire.Generator, len(in.Content.Generators))
	for i, def := range in.Content.Generators {
		g, rate := in.Generators[def.ID], in.Rate(i)
		view.Generators[def.ID] = wire.Generator{
			Count:     g.Count,
			Price:     in.GeneratorPrice(i).Map(),
			Payout:    shownPayout(in, i, p.At).Map(),
			Speed:     millionths(rate.Speed),
			Cycle:     def.Cycle,
			Progress:  millionths(g.Progress),
			Running:   g.Running,
			Automated: rate.Automated,
			Held:      in.Known(g.Held),
			Refund:    showPrice(nextRefund(in, def)),
			Uses:      shownUses(in, i).Map(),
			Share:     shares[def.ID],
		}
	}
}

func (generators) write(t jsonout.Text, p *Player, in *Instance) jsonout.Text {
	start, shares := len(t), nextShares(in)
	t = t.Open("generators")
	for i, def := range in.Content.Generators {
		g, rate := in.Generators[def.ID], in.Rate(i)
		t = t.Open(def.ID).Amount("count", g.Count)
		t = openBundle(t, "price", in.GeneratorPrice(i)).CloseOrDrop(len(t))
		t = openBundle(t, "payout", shownPayout(in, i, p.At)).CloseOrDrop(len(t))
		t = t.Amount("speed", millionths(rate.Speed)).Int("cycle", def.Cycle).Amount("progress", millionths(g.Progress))
		t = t.Bool("running", g.Running).Bool("automated", rate.Automated)
		t = writeKnown(t, in, "held", g.Held)
		if refund := nextRefund(in, def); refund != nil {
			t = openBundle(t, "refund", refund).Close()
		}
		if rate.Present != nil {
			t = openBundle(t, "uses", shownUses(in, i)).CloseOrDrop(len(t))
		}
		if share := shares[def.ID]; share != nil {
			t = t.Amount("share", *share)
		}
		t = t.Close()
	}
	return t.CloseOrDrop(start)
}

// turnover returns that of the content's i-th generator just after a time, or nil if it has none.
func turnover(in *Instance, i int, now int64) *game.Turnover {
	if IsAway(in, now) {
		return in.Rate(i).Away
	}
	return in.Rate(i).Present
}

func (p *passage) turnover(i int) *game.Turnover {
	if p.isAway {
		return p.in.Rate(i).Away
	}
	return p.in.Rate(i).Present
}

func shownUses(in *Instance, i int) game.Bundle {
	if t := turnover(in, i, in.player.At); t != nil {
		return t.Uses
	}
	return nil
}

// shownPayout returns what a cycle of the content's i-th generator would pay now.
func shownPayout(in *Instance, i int, now int64) game.Bundle {
	def, payout := in.Content.Generators[i], in.Rate(i).Payout
	if IsAway(in, now) {
		payout = in.Rate(i).AwayPayout
	}
	if !def.Fed {
		return payout
	}
	units := in.Generators[def.ID].Count.Units()
	payout = slices.Clone(payout)
	for j := range payout {
		payout[j].Amount = payout[j].Amount.Times(units).Capped()
	}
	return payout
}

func millionths(n int64) amount.Amount { return amount.FromMillionths(big.NewInt(n)) }
