package worker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABudgetIsOverdrawnUntilItsWorkIsPaidOff(t *testing.T) {
	b := newBudget(defaultRateLimit)
	reads, actions := account{"p", true}, account{"p", false}
	after := func(seconds time.Duration) time.Time { return b.began.Add(seconds * time.Second) }

	b.charge(reads, 250_000, after(0))
	assert.False(t, b.isOverdrawn(reads, after(0)), "the burst")
	b.charge(reads, 100_000, after(0))
	assert.True(t, b.isOverdrawn(reads, after(1)))
	assert.False(t, b.isOverdrawn(actions, after(1)))
	assert.False(t, b.isOverdrawn(account{"q", true}, after(1)))
	assert.False(t, b.isOverdrawn(reads, after(2)))

	b.charge(reads, 300_000, after(3600))
	assert.True(t, b.isOverdrawn(reads, after(3600)), "idle time is not saved up")
	b.forget(after(3605))
	assert.Len(t, b.paidOff, 1)
	b.forget(after(3607))
	assert.Empty(t, b.paidOff)
}

func TestTheLaneTakesActionsFirstAndThenWhoeverOwesLeast(t *testing.T) {
	l := &lane{}
	owing := l.join(rank{isRead: true, debt: time.Second})
	modest := l.join(rank{isRead: true})
	action := l.join(rank{debt: time.Hour})
	for _, next := range []*waiter{action, modest, owing} {
		require.Empty(t, next.admitted)
		l.leave()
		require.Len(t, next.admitted, 1)
		require.NoError(t, <-next.admitted)
	}
}

func TestAFullLaneTurnsAwayTheLastInRank(t *testing.T) {
	l := &lane{}
	owing := l.join(rank{isRead: true, debt: time.Second})
	for range maxLaneWaiters - 1 {
		l.join(rank{isRead: true})
	}
	require.Empty(t, owing.admitted)
	action := l.join(rank{})
	require.Len(t, owing.admitted, 1)
	assert.ErrorIs(t, <-owing.admitted, errLaneFull)
	assert.Empty(t, action.admitted)
}

func TestOnlyACostlyDecisionNeedsTheLane(t *testing.T) {
	l, first, past := &lane{}, func() rank { return rank{} }, time.Time{}
	require.NoError(t, l.run(first, past, func(func()) {}))
	require.ErrorIs(t, l.run(first, past, func(costly func()) { costly() }), errLaneFull)
	assert.Empty(t, l.waiting)

	l.free = 1
	assert.Panics(t, func() {
		_ = l.run(first, time.Now().Add(time.Hour), func(costly func()) {
			costly()
			panic("a fault of the rules")
		})
	})
	assert.Equal(t, 1, l.free, "the place is given back")
}
