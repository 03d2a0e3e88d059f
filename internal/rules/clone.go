package rules

import (
	"maps"
	"sync"
)

// Clone returns a copy that can be changed without changing p.
func (p *Player) Clone() *Player {
	c := p.copy()
	for _, in := range c.Instances {
		in.Levels, in.Goals = maps.Clone(in.Levels), maps.Clone(in.Goals)
	}
	return c
}

// copy is Clone for the rules themselves, which know what they never change in place.
func (p *Player) copy() *Player {
	c, _ := recycled.Get().(*Player)
	if c == nil {
		c = &Player{Instances: make([]*Instance, 0, len(p.Instances))}
	}
	old := *c
	*c = *p
	c.Balances = copyMap(old.Balances, p.Balances)
	c.Ended = copyMap(old.Ended, p.Ended)
	c.Memory, c.formulaWork = p.Memory.clone(), 0
	c.Chance.Draws = copyMap(old.Chance.Draws, p.Chance.Draws)
	c.Chance.Cycles = copyMap(old.Chance.Cycles, p.Chance.Cycles)
	c.Instances = old.Instances[:0]
	for i, in := range p.Instances {
		if i < len(old.Instances) {
			c.Instances = append(c.Instances, in.copyTo(old.Instances[i]))
		} else {
			c.Instances = append(c.Instances, in.copyTo(new(Instance)))
		}
		c.Instances[i].player = c
	}
	clear(c.Instances[len(c.Instances):cap(c.Instances)])
	return c
}

// copyTo writes over c, and reuses its maps and lists. What is never changed in place is shared.
func (in *Instance) copyTo(c *Instance) *Instance {
	old := *c
	*c = *in
	c.Balances = copyMap(old.Balances, in.Balances)
	c.Earned = copyMap(old.Earned, in.Earned)
	c.EarnedSince = copyMap(old.EarnedSince, in.EarnedSince)
	c.ExpiredSince = copyMap(old.ExpiredSince, in.ExpiredSince)
	c.Generators = copyMap(old.Generators, in.Generators)
	c.Boosts = copyMap(old.Boosts, in.Boosts)
	c.Timers = copyMap(old.Timers, in.Timers)
	c.Missions = copyMap(old.Missions, in.Missions)
	c.Offers = copyMap(old.Offers, in.Offers)
	c.News.Gained = copyMap(old.News.Gained, in.News.Gained)
	c.News.Lost = copyMap(old.News.Lost, in.News.Lost)
	c.News.Consumed = copyMap(old.News.Consumed, in.News.Consumed)
	c.News.Bought = copyMap(old.News.Bought, in.News.Bought)
	c.News.Made = copyMap(old.News.Made, in.News.Made)
	c.rates = copyList(old.rates, in.rates)
	c.generatorPrices = copyList(old.generatorPrices, in.generatorPrices)
	c.upgradePrices = copyList(old.upgradePrices, in.upgradePrices)
	c.values = copyList(old.values, in.values)
	return c
}

func copyList[E any](old, list []E) []E { return append(old[:0], list...) }

// copyMap returns a copy of m, in the memory of old if that is of the same size.
func copyMap[M ~map[string]V, V any](old, m M) M {
	if old == nil || m == nil || len(old) != len(m) {
		return maps.Clone(m)
	}
	clear(old)
	maps.Copy(old, m)
	return old
}

// recycled holds players who are done with. Each action makes a copy of its player and leaves the old one behind,
// which would be a quarter of a busy process's garbage.
var recycled sync.Pool

// Recycle passes a player's memory to the next Clone. Nothing else may refer to the player, to their instances or to
// their maps, or two players' states get mixed.
func Recycle(p *Player) { recycled.Put(p) }
