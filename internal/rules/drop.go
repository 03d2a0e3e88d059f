package rules

import (
	"math/big"
	"strconv"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// drops pay on one cycle of each so many. They come before generators, which moves the progress.
type drops struct{ inert }

func cyclesKey(in *Instance, generator string) string { return in.ID + "." + generator }

func (drops) produce(p *passage) {
	for i, def := range p.in.Content.Generators {
		if len(def.Drops) == 0 || def.Mode == game.ModeRepeat { // that pays its own
			continue
		}
		if p.isCapped {
			return
		}
		if g := p.in.Generators[def.ID]; g.Running {
			var cycles big.Int
			completeCycles(&cycles, g.Progress, p.in.Rate(i).Speed, p.to-p.from, def.Cycle)
			payDrops(p, def, &cycles, &cycles)
		}
	}
}

// countsCycles reports whether cycles count toward a generator's drops. At an offline rate of 0 they pay nothing,
// and so do not, or a drop would be lost.
func countsCycles(p *passage, def *game.Generator) bool {
	return len(def.Drops) > 0 && !p.run.IsBlind && (!p.isAway || !p.in.Limits().Offline.Rate.IsZero())
}

// payDrops counts so many more cycles of a generator, and pays the drops among those of them that were paid.
func payDrops(p *passage, def *game.Generator, cycles, paid *big.Int) {
	if !countsCycles(p, def) {
		return
	}
	chance, key := &p.run.Player.Chance, cyclesKey(p.in, def.ID)
	before := chance.Cycles[key].Units()
	after := new(big.Int).Add(before, paid)
	for i, drop := range def.Drops {
		if p.run.Replaying || paid.Sign() == 0 || !p.concerns(drop.Reward) {
			continue
		}
		p.run.Meter.spend(2 * drawCost)
		series := key + " " + strconv.Itoa(i)
		count := dropsIn(chance, series, drop, after)
		p.pay(drop.Reward, count.Sub(count, dropsIn(chance, series, drop, before)))
	}
	if p.only == "" {
		chance.Cycles.Add(key, one.Times(cycles))
	}
}

// uncountCycles takes back cycles that a halt shows to have paid nothing.
func uncountCycles(in *Instance, def *game.Generator, cycles amount.Amount) {
	chance, key := &in.player.Chance, cyclesKey(in, def.ID)
	if len(def.Drops) > 0 && has(chance.Cycles, key) {
		chance.Cycles[key] = chance.Cycles[key].Sub(cycles)
	}
}

// dropsIn returns the drops in a generator's first so many cycles. Each whole block has one, so only the last needs
// a roll, however long the time is.
func dropsIn(chance *Chance, series string, drop game.Drop, cycles *big.Int) *big.Int {
	length := big.NewInt(drop.OneIn)
	blocks, rest := new(big.Int).QuoRem(cycles, length, new(big.Int))
	if chance.roll(series, blocks, length).Cmp(rest) < 0 {
		blocks.Add(blocks, big.NewInt(1))
	}
	return blocks
}

func (drops) rename(in *Instance, from, to string) {
	move(in.player.Chance.Cycles, cyclesKey(in, from), cyclesKey(in, to))
}
