package projector

import (
	"maps"

	"github.com/idlewell/idlewell/internal/spare"
)

// Clone returns a copy that can be changed without changing p.
func (p *Player) Clone() *Player {
	c, _ := spare.Players.Get().(*Player)
	if c == nil {
		c = &Player{Instances: make([]*Instance, 0, len(p.Instances))}
	}
	old := *c
	*c = *p
	c.Balances, c.Ended, c.Memory = refill(old.Balances, p.Balances), refill(old.Ended, p.Ended), p.Memory.clone()
	c.Instances = old.Instances[:0]
	for i, in := range p.Instances {
		if i < len(old.Instances) {
			c.Instances = append(c.Instances, in.copyTo(old.Instances[i]))
		} else {
			c.Instances = append(c.Instances, in.copyTo(new(Instance)))
		}
	}
	clear(c.Instances[len(c.Instances):cap(c.Instances)])
	return c
}

// copyTo writes over c, and reuses its maps and lists. What is never changed in place is shared.
func (in *Instance) copyTo(c *Instance) *Instance {
	old := *c
	*c = *in
	c.Balances, c.Earned = refill(old.Balances, in.Balances), refill(old.Earned, in.Earned)
	c.EarnedSince, c.ExpiredSince = refill(old.EarnedSince, in.EarnedSince), refill(old.ExpiredSince, in.ExpiredSince)
	c.Generators, c.Levels = refill(old.Generators, in.Generators), refill(old.Levels, in.Levels)
	c.Boosts, c.Timers = refill(old.Boosts, in.Boosts), refill(old.Timers, in.Timers)
	c.Goals, c.Offers = refill(old.Goals, in.Goals), refill(old.Offers, in.Offers)
	c.rates = relist(old.rates, in.rates)
	c.generatorPrices, c.upgradePrices = relist(old.generatorPrices, in.generatorPrices), relist(old.upgradePrices, in.upgradePrices)
	return c
}

func relist[E any](old, list []E) []E { return append(old[:0], list...) }

// refill returns a copy of m, in the memory of old if that is of the same size.
func refill[M ~map[string]V, V any](old, m M) M {
	if old == nil || m == nil || len(old) != len(m) {
		return maps.Clone(m)
	}
	clear(old)
	maps.Copy(old, m)
	return old
}
