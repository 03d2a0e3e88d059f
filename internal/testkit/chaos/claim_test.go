package chaos

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

const racers = 100

func TestOneOfAHundredIsPaidWhileWorkersAreKilled(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs seven processes")
	}
	c := startCluster(t, false, "")
	backend := client.New(c.connect(), chaosGame().ID)
	for round, victim := range c.workers[:3] {
		// The worker dies with the first answer, while the others are under way.
		var answers atomic.Int32
		outcomes := race(t, backend, round, func() {
			if answers.Add(1) == 1 {
				victim.end(syscall.SIGKILL)
				victim.revive()
			}
		})
		var winners, paid []string
		for player, err := range outcomes {
			if err == nil {
				winners = append(winners, player)
			} else {
				assert.ErrorIs(t, err, wire.ErrAlreadyClaimed)
			}
			e := &evidence{player: player}
			natstest.Eventually(t, "the log", func() bool { return c.read(e) == nil })
			for range e.log {
				paid = append(paid, player)
			}
		}
		require.Len(t, winners, 1)
		assert.Equal(t, winners, paid)
		c.awaitReady(victim)
	}
}

// race has new players ask for one transaction at once, and returns what came of it for each.
func race(t *testing.T, backend *client.Client, round int, answered func()) map[string]error {
	ctx, cancel := context.WithTimeout(t.Context(), natstest.Patience)
	defer cancel()
	var mu sync.Mutex
	var all sync.WaitGroup
	outcomes := map[string]error{}
	for i := range racers {
		all.Go(func() {
			player := fmt.Sprintf("racer-%d-%d", round, i)
			_, err := backend.Backend(player).Grant(ctx, amount.Map{"tokens": amount.New(1)},
				client.WithTransaction(fmt.Sprint("order-", round)))
			answered()
			mu.Lock()
			defer mu.Unlock()
			outcomes[player] = err
		})
	}
	all.Wait()
	return outcomes
}
