package worker_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/projector"
	"github.com/idlewell/idlewell/timersvc"
)

// costlyChain is a chain with a long round, and with milestones that each have it worked out again.
func costlyChain() string {
	var milestones []string
	for exponent := 20; exponent < 40; exponent++ {
		milestones = append(milestones, fmt.Sprintf("{at: 1e%d, effects: [{payout: 2}]}", exponent))
	}
	lines, pays := "generators:", "cash"
	for i, cycle := range []int{2, 3, 5, 8, 12, 17, 23, 30} {
		lines += fmt.Sprintf("\n      t%d: {start: 1, cycle: %ds, pays: {%s: 1}, milestones: [%s]}",
			i, cycle, pays, strings.Join(milestones, ", "))
		pays = fmt.Sprint("t", i)
	}
	return lines
}

func TestACostlyCatchUpIsStoredInParts(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a second of work")
	}
	w := newWorld(t, natstest.Start(t, 1), "parts")
	w.game = w.edited("generators:", costlyChain())
	began := w.freeze()
	w.start(worker.RoleWorker, attach(map[string]worker.Callback{
		"build": func(_ context.Context, _ timersvc.Tick, l *worker.Locator) error { return l.Publish("built") },
	}))
	live := w.watch()
	w.ok(w.Player("p").Start(w.Context(), "build"))
	w.pass(3650 * 24 * time.Hour)
	reply := w.ok(w.Player("p").Resume(w.Context()))
	assert.NotEmpty(t, w.logged("p", event.CaughtUp))

	rules := catchup.Rules{Timeline: game.Timeline{{Game: w.game}}}
	started := catchup.Decide(rules, &projector.Player{ID: "p"}, wire.Request{Action: wire.Start, Item: "build"}, began)
	whole := catchup.Decide(rules, started.Next, wire.Request{Action: wire.Resume}, w.clock.Load())
	report := reply.Events[len(reply.Events)-1].Report
	require.NotNil(t, report)
	assert.Equal(t, whole.Record.Events[1].Report.Earned.Short(), report.Earned.Short())
	assert.Equal(t, whole.Next.Instances[0].Balances["cash"].String(), w.cash())

	notices := 0
	for message := range live {
		if message.Notice != nil {
			notices++
		} else if message.Event.Type == event.Resumed {
			break
		}
	}
	assert.Equal(t, 1, notices)
}
