package chaos

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestEachPrizeIsPaidOnceWhileWorkersAndABrokerAreKilled(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs seven processes")
	}
	const entrants = 400
	c := startCluster(t, false, "")
	var prizes atomic.Int32
	firstPrize := make(chan struct{})
	_, err := c.connect().Subscribe("idlewell.chaos.log.>", func(msg *nats.Msg) {
		if strings.Contains(string(msg.Data), `"prize"`) && prizes.Add(1) == 1 {
			close(firstPrize)
		}
	})
	require.NoError(t, err)
	game := client.New(c.connect(), chaosGame().ID)
	var all []*evidence
	var entering sync.WaitGroup
	for i := range entrants {
		e := &evidence{player: fmt.Sprint("entrant-", i)}
		all = append(all, e)
		entering.Go(func() {
			_, err := game.Player(e.player).Pause(t.Context())
			assert.NoError(t, err)
			_, err = game.Player(e.player).Resume(t.Context())
			assert.NoError(t, err)
		})
	}
	entering.Wait()

	victims := []*process{c.workers[0], c.workers[3], c.workers[1], c.leader(0, c.brokers[0])}
	natstest.Receive(t, firstPrize)
	for _, victim := range victims {
		victim.end(syscall.SIGKILL)
	}
	sent := prizes.Load()
	for _, victim := range victims {
		victim.revive()
	}

	v := verdict{map[string][]string{}, map[string]int{}}
	c.checkPrizes(&v, all)
	assert.Empty(t, v.violations)
	assert.NotZero(t, v.totals["prizes"])
	t.Logf("%d of %d prizes had been sent at the kill", sent, v.totals["prizes"])
}

func isFromTheBoards(entry *eventlog.Entry) bool {
	last := entry.Events[len(entry.Events)-1]
	return last.Prize != nil || last.Type == event.Seated
}

// checkPrizes waits until every round is paid, and holds the prizes against scores that it adds up itself.
func (c *cluster) checkPrizes(v *verdict, all []*evidence) {
	ctx, stored := c.t.Context(), registry.Of(c.log)
	scores := map[int64]map[string]amount.Amount{}
	for _, e := range all {
		natstest.Eventually(c.t, "the last score", func() bool {
			return c.read(e) == nil && assert.NotEmpty(c.t, e.log, e.player) && e.log[len(e.log)-1].Due == 0
		})
		for round, score := range v.scoresOf(e) {
			if scores[round] == nil {
				scores[round] = map[string]amount.Amount{}
			}
			scores[round][e.player] = score
		}
	}
	owed := map[string]int{}
	for start, byPlayer := range scores {
		round := registry.Round{Board: "sprint", Start: start}
		var places []registry.Place
		var result *registry.Result
		var err error
		late := natstest.Await("the prizes", func() bool {
			isPaid, _ := stored.IsPaid(ctx, round)
			result, err = stored.Result(ctx, round)
			if isPaid && result != nil {
				places, err = stored.Places(ctx, result, registry.Span{End: result.Players})
			}
			return err == nil && places != nil
		})
		if late != nil { // the logs that -artifacts keeps then show where each is stuck
			for _, p := range c.workers {
				p.end(syscall.SIGQUIT)
			}
		}
		require.NoError(c.t, late, "the round %d has the result %+v (%v)", start, result, err)
		if len(places) != len(byPlayer) {
			v.fail("prizes", "the round %d has %d places for %d players", start, len(places), len(byPlayer))
		}
		for _, place := range places {
			if medals := medalsOf(place, places, byPlayer); medals > 0 {
				owed[fmt.Sprint(place.Player, " ", start, " ", medals)]++
			}
		}
	}
	v.totals["rounds"], v.totals["prizes"] = len(scores), len(owed)
	for _, e := range all {
		natstest.Eventually(c.t, "the log", func() bool { return c.read(e) == nil })
		for _, entry := range e.log {
			if last := entry.Events[len(entry.Events)-1]; last.Prize != nil {
				owed[fmt.Sprint(e.player, " ", last.Prize.Round, " ", last.Gained["medals"])]--
			}
		}
	}
	if maps.DeleteFunc(owed, func(_ string, n int) bool { return n == 0 }); len(owed) > 0 {
		v.fail("prizes", "missing (+), or doubled or not won (-): %v", owed)
	}
}

// scoresOf returns, for each round that a player took part in, the cash that their events produced within it.
func (v *verdict) scoresOf(e *evidence) map[int64]amount.Amount {
	const length = 3000
	produced, scores := map[int64]amount.Amount{}, map[int64]amount.Amount{}
	for _, entry := range e.log {
		for _, ev := range entry.Events {
			round := (ev.At - 1) / length * length // what is produced at a close belongs to the round that ends
			produced[round] = produced[round].Add(ev.Produced["main"]["cash"])
			if ev.Type != event.Scored {
				continue
			}
			scores[round] = produced[round]
			if ev.Standing.Round != round || ev.Standing.Score.Cmp(produced[round]) != 0 {
				v.fail("prizes", "%s has %+v, and produced %s", e.player, ev.Standing, produced[round])
			}
		}
	}
	return scores
}

func medalsOf(place registry.Place, places []registry.Place, scores map[string]amount.Amount) int {
	rank := 1
	for _, other := range places {
		if other.Group == place.Group && scores[other.Player].Cmp(scores[place.Player]) > 0 {
			rank++
		}
	}
	switch {
	case scores[place.Player].IsZero() || rank > 8:
		return 0
	case rank == 1:
		return 100
	}
	return 1
}
