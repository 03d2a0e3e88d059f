package worker

import (
	"hash/maphash"
	"math"
	"sync"
	"time"
)

// limiter gives each player a steady rate of requests, in bursts of twice that.
// A player is one number, when their allowance is whole again, and is forgotten
// once it is. A nil limiter allows everything.
type limiter struct {
	// Each request takes cost out of an allowance.
	cost, allowance time.Duration
	seed            maphash.Seed
	began           time.Time

	mu sync.Mutex
	// whole holds times since began, by a hash of the player, so that the collector has nothing to scan.
	whole map[uint64]time.Duration
}

func newLimiter(perSecond float64) *limiter {
	if perSecond < 0 || perSecond > float64(time.Second) {
		return nil
	}
	const century = 100 * 365 * 24 * time.Hour
	cost := time.Duration(min(float64(time.Second)/perSecond, float64(century)))
	return &limiter{
		cost: cost, allowance: time.Duration(math.Ceil(2*perSecond) * float64(cost)),
		seed: maphash.MakeSeed(), began: time.Now(), whole: map[uint64]time.Duration{},
	}
}

func (l *limiter) allow(player string, at time.Time) bool {
	if l == nil {
		return true
	}
	key, now := maphash.String(l.seed, player), at.Sub(l.began)
	l.mu.Lock()
	defer l.mu.Unlock()
	whole := max(l.whole[key], now) + l.cost
	if whole-now > l.allowance {
		return false
	}
	l.whole[key] = whole
	return true
}

// forget drops the players whose allowance is whole.
func (l *limiter) forget(at time.Time) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.whole = laterThan(l.whole, at.Sub(l.began))
}

// laterThan copies the entries that are still to come, as a map never shrinks.
func laterThan(times map[uint64]time.Duration, now time.Duration) map[uint64]time.Duration {
	kept := map[uint64]time.Duration{}
	for key, at := range times {
		if at > now {
			kept[key] = at
		}
	}
	return kept
}

// floodRate returns the rate past which a player's requests are not even refused.
func floodRate(limit float64) float64 {
	if limit < 0 {
		return limit
	}
	return max(20*limit, 2500)
}
