package chaos

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/examples"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/bots"
)

// exampleNames are the games that runs take in turn, beside the one that the model knows.
var exampleNames = []string{"village", "clicker", "factory", "skills", "dimensions", "ranks", "mine", "lemonade"}

func exampleGame(name string) (*game.Game, error) {
	source, err := examples.Games.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	return game.Parse(name, source)
}

// crowd is bots who play an example game, and the ids that they were told are stored.
type crowd struct {
	log *eventlog.Log
	err error

	mu           sync.Mutex
	acknowledged map[string]bool
}

// play has a few bots at a time play until stop is closed.
func (c *cluster) play(ctx context.Context, stop <-chan struct{}) *crowd {
	const inbox = "_INBOX.bots"
	g, err := exampleGame(c.example)
	require.NoError(c.t, err)
	all := &crowd{acknowledged: map[string]bool{}}
	all.log, err = eventlog.Open(ctx, c.log.JetStream(), g.ID)
	require.NoError(c.t, err)

	nc := c.connect(nats.CustomInboxPrefix(inbox))
	_, err = nc.Subscribe(inbox+".>", all.note)
	require.NoError(c.t, err)
	for seed := uint64(0); all.err == nil; seed++ {
		select {
		case <-stop:
			return all
		case <-time.After(200 * time.Millisecond):
		}
		_, all.err = bots.Run(ctx, client.New(nc, g.ID), bots.Options{Players: 3, Days: 3, Seed: seed % 4})
	}
	return all
}

func (all *crowd) note(msg *nats.Msg) {
	var reply wire.Reply
	if json.Unmarshal(msg.Data, &reply) == nil && len(reply.Events) > 0 {
		all.mu.Lock()
		defer all.mu.Unlock()
		all.acknowledged[reply.ID] = true
	}
}

func (c *cluster) checkCrowd(v *verdict, all *crowd) {
	if all.err != nil {
		v.fail("unsettled", "the bots: %v", all.err)
		return
	}
	stored := map[string]int{}
	for entry, err := range all.log.Replay(c.t.Context(), eventlog.ReplayOptions{}) {
		if err != nil {
			v.fail("replay", "%s: %v", c.example, err)
			return
		}
		stored[entry.ID]++
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for id := range all.acknowledged {
		if stored[id] != 1 {
			v.fail("once", "%s: request %s is in the log %d times", c.example, id, stored[id])
		}
	}
	v.totals["acknowledged actions in the examples"] = len(all.acknowledged)
}
