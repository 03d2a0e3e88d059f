package worker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func allowed(l *limiter, player string, at time.Time) (n int) {
	for n < 1000 && l.allow(player, at) {
		n++
	}
	return n
}

func TestLimiterAllowsABurstAndThenItsRate(t *testing.T) {
	for perSecond, want := range map[float64][2]int{
		50: {100, 50}, 3: {6, 3}, 0.1: {1, 0}, 1e-30: {1, 0}, 1e30: {1000, 1000}, -1: {1000, 1000},
	} {
		l := newLimiter(perSecond)
		now := time.Now()
		assert.Equal(t, want, [2]int{allowed(l, "p", now), allowed(l, "p", now.Add(time.Second))}, perSecond)
		assert.Equal(t, want[0], allowed(l, "other", now), perSecond)
	}
}

func TestLimiterForgetsOnlyThoseWhoseAllowanceIsWhole(t *testing.T) {
	l := newLimiter(50)
	now := time.Now()
	l.allow("calm", now)
	allowed(l, "busy", now)
	l.forget(now.Add(time.Second))
	assert.Len(t, l.whole, 1)
	assert.Equal(t, 50, allowed(l, "busy", now.Add(time.Second)))
	l.forget(now.Add(3 * time.Second))
	assert.Empty(t, l.whole)
}
