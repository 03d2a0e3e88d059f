package worker

import (
	"math"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

// limiter keeps a token bucket for each player who was active lately. A nil one allows everything.
type limiter struct {
	perSecond float64
	buckets   *lru.Cache[string, *rate.Limiter]
}

func newLimiter(perSecond float64, players int) *limiter {
	if perSecond < 0 {
		return nil
	}
	buckets, _ := lru.New[string, *rate.Limiter](players) // players is above 0
	return &limiter{perSecond, buckets}
}

func (l *limiter) allow(player string) bool {
	if l == nil {
		return true
	}
	bucket, known := l.buckets.Get(player)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), int(math.Ceil(2*l.perSecond)))
		l.buckets.Add(player, bucket)
	}
	return bucket.Allow()
}

// floodRate returns the rate past which a player's requests are not even refused.
func floodRate(limit float64) float64 {
	if limit < 0 {
		return limit
	}
	return max(20*limit, 2500)
}
