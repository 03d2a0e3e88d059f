package rules

import (
	"math/big"
	"strconv"

	"github.com/idlewell/idlewell/game"
)

// drops pay on one cycle of each so many. They come before generators, which moves the progress.
type drops struct{ inert }

func cyclesKey(in *Instance, generator string) string { return in.ID + "." + generator }

func (drops) produce(p *passage) {
	for i, def := range p.in.Content.Generators {
		if len(def.Drops) == 0 {
			continue
		}
		// Cycles that pay nothing, at an offline rate of 0, are not counted, so no drop is lost.
		if p.isCapped || p.run.IsBlind || p.isAway && p.in.Limits().Offline.Rate.IsZero() {
			return
		}
		if g := p.in.Generators[def.ID]; g.Running {
			var cycles big.Int
			completeCycles(&cycles, g.Progress, p.in.Rate(i).Speed, p.to-p.from, def.Cycle)
			payDrops(p, def, &cycles)
		}
	}
}

// payDrops counts so many more cycles of a generator, and pays the drops among them.
func payDrops(p *passage, def *game.Generator, cycles *big.Int) {
	chance, key := &p.run.Player.Chance, cyclesKey(p.in, def.ID)
	before := chance.Cycles[key].Units()
	after := new(big.Int).Add(before, cycles)
	for i, drop := range def.Drops {
		if p.run.Replaying || cycles.Sign() == 0 || !p.concerns(drop.Reward) {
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
