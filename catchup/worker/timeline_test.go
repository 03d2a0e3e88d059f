package worker_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

// unparsable stands for a revision that must not be parsed.
var unparsable = &game.Game{Hash: "unparsable", Source: []byte("{")}

// storeRevisions appends revisions, unchecked, that apply from the workers' present time.
func (w *world) storeRevisions(known int, games ...*game.Game) {
	log, err := eventlog.Create(w.Context(), w.js, w.game.ID, eventlog.Layout{})
	require.NoError(w, err)
	for i, g := range games {
		file := eventlog.GameFile{Hash: g.Hash, At: w.clock.Load(), Source: g.Source}
		require.NoError(w, log.AppendGameFile(w.Context(), file, known+i))
	}
}

func TestAStartAndAnUpToDatePlayerParseNoOldRevision(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 1), "g")
	w.freeze()
	w.storeRevisions(0, unparsable, unparsable, w.game)
	for range 2 { // the player is new, and then loaded
		p := w.start(bothRoles)
		assert.Equal(t, w.game.Hash, w.ok(w.Player("p").Resume(w.Context())).State.Rules)
		w.stop(p)
	}
}

func TestAReturningPlayerPassesThroughEachRevision(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 1), "g")
	w.freeze()
	first := w.start(bothRoles)
	w.ok(w.Player("p").Resume(w.Context()))
	w.stop(first)
	for known, pays := range []string{"pays: {cash: 10}", "pays: {cash: 100}"} {
		w.pass(time.Second)
		w.storeRevisions(known+1, w.edited("pays: {cash: 1}", pays))
	}
	w.pass(time.Second)

	w.start(bothRoles)
	w.ok(w.Player("p").Resume(w.Context()))
	assert.Equal(t, "111", w.cash())
	assert.Len(t, w.logged("p", event.RulesChanged), 2)

	eager, err := catchup.LoadTimeline(w.Context(), w.log(), nil)
	require.NoError(t, err)
	assert.Equal(t, "10", eager[1].Game.Contents[0].Generators[0].Pays[0].Amount.String())
}

func TestAStartRefusesNewestRulesThatItCannotRead(t *testing.T) {
	w := newWorld(t, natstest.Start(t, 1), "g")
	w.storeRevisions(0, w.game, unparsable)
	_, err := worker.Start(t.Context(), w.nc, w.config(bothRoles))
	assert.ErrorContains(t, err, "revision 2 of the rules")
}
