package game

import (
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Limits is an instance's limits under the effects in force.
type Limits struct {
	Offline Offline
	// Raised holds the max of each currency whose max an effect adds to.
	Raised amount.Map
}

// Max returns a currency's max.
func (l *Limits) Max(c *Currency) amount.Amount {
	if raised, ok := l.Raised[c.ID]; ok {
		return raised
	}
	return c.Max
}

// Limits works out the limits of an instance of the content.
func (c *Content) Limits(holdings Holdings) *Limits {
	limits := &Limits{Offline: c.Offline}
	for _, e := range c.onLimits {
		times := e.times(holdings).Units()
		if times.Sign() == 0 {
			continue
		}
		limits.Offline.Rate = limits.Offline.Rate.Add(e.OfflineRate.Times(times))
		if e.OfflineCap > 0 {
			limits.Offline.Cap = new(min(*limits.Offline.Cap+e.OfflineCap*times.Int64(), duration.Max))
		}
		for _, raise := range e.Max {
			limits.Raised.Add(raise.ID, raise.Amount.Times(times))
		}
	}
	for id, raise := range limits.Raised {
		limits.Raised[id] = c.items[id].(*Currency).Max.Add(raise).Capped()
	}
	return limits
}
