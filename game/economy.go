package game

import (
	"math/big"
	"time"
	_ "time/tzdata" // so that a timezone works on a machine that has no database of them

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Condition is met once all of its amounts are.
type Condition struct {
	// Earned is of currencies, over the instance's life.
	Earned Bundle `json:"earned,omitempty"`
	// Count is of generators.
	Count Bundle `json:"count,omitempty"`
}

// Goal is an item that is reached once, when its condition is first met.
type Goal struct {
	Base
	Condition
	Effects []Effect `json:"effects,omitempty"`
	Reward  Bundle   `json:"reward,omitempty"`
}

// Kind returns "goal".
func (*Goal) Kind() string { return "goal" }

// Offer is an item that is redeemed for a reward.
type Offer struct {
	Base
	Cost   Bundle `json:"cost,omitempty"`
	Reward Bundle `json:"reward,omitempty"`
	// Cooldown and DailyLimit are 0 for none.
	Cooldown   int64 `json:"cooldown,omitempty"`
	DailyLimit int64 `json:"daily_limit,omitempty"`
	// Backend says that a player cannot redeem it.
	Backend bool `json:"backend,omitempty"`
	// Warp is how long generators run at once, and Double credits the last absence again.
	Warp   int64 `json:"warp,omitempty"`
	Double bool  `json:"double,omitempty"`
}

// Kind returns "offer".
func (*Offer) Kind() string { return "offer" }

// Finish is the price of ending a timer now.
type Finish struct {
	Cost Bundle `json:"cost"`
	// Per is the remaining time that Cost pays for, or 0 for all of it.
	Per int64 `json:"per,omitempty"`
}

// Price returns the price with so much time remaining.
func (f *Finish) Price(remaining int64) Bundle {
	if f.Per == 0 {
		return f.Cost
	}
	return scaled(f.Cost, fraction{big.NewInt((remaining + f.Per - 1) / f.Per), bigOne})
}

// Final is a reward, in shared currencies, at the end of a limited-time event.
type Final struct {
	Condition
	Reward Bundle `json:"reward"`
}

// Schedule says when a content is open. Times are Unix milliseconds.
type Schedule struct {
	Start    int64 `json:"start"`
	Duration int64 `json:"duration"`
	// Every is 0 for a content that opens once.
	Every int64 `json:"every,omitempty"`

	timezone *time.Location
}

// Occurrence returns the occurrence that is open at a time, or else the next.
// ok is false if there is none to come.
func (s *Schedule) Occurrence(at int64) (start, end int64, ok bool) {
	if s.Every == 0 {
		return s.Start, s.Start + s.Duration, at < s.Start+s.Duration
	}
	// Daylight saving moves an occurrence by much less than Every, so begin one early.
	for n := max((at-s.Start)/s.Every-1, 0); ; n++ {
		if start = s.nth(n); at < min(start+s.Duration, s.nth(n+1)) {
			return start, min(start+s.Duration, s.nth(n+1)), true
		}
	}
}

func (s *Schedule) nth(n int64) int64 {
	if s.Every%duration.Day == 0 {
		return time.UnixMilli(s.Start).In(s.timezone).AddDate(0, 0, int(n*s.Every/duration.Day)).UnixMilli()
	}
	return s.Start + n*s.Every
}

// NextDay returns when the day after a time begins.
func (g *Game) NextDay(at int64) int64 {
	now := time.UnixMilli(at).In(g.Timezone)
	next := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, g.Timezone)
	if next.Day() == now.Day() { // the clocks skip midnight, so the day begins as they do
		_, next = next.ZoneBounds()
	}
	return next.UnixMilli()
}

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
	for i := range c.onLimits {
		e := &c.onLimits[i]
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
