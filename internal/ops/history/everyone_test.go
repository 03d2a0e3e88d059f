package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestAPassFailsIfTheLogIsReplacedWhileItWorks(t *testing.T) {
	log, err := eventlog.Create(t.Context(), natstest.Start(t, 1).JetStream(t), "g", eventlog.Layout{})
	require.NoError(t, err)
	_, err = log.Append(t.Context(), &eventlog.Record{Player: "p", Events: []event.Event{{Version: 1}}}, 0)
	require.NoError(t, err)
	s, err := (&History{Log: log}).startSweep(t.Context())
	require.NoError(t, err)

	err = s.eachPlayer(t.Context(), func(game.Timeline, string, byplayer.Records) error {
		return log.Replace(t.Context(), func() error {
			require.ErrorIs(t, s.checkEpoch(), errReplaced, "before anything is removed")
			return nil
		}, func() error { return nil })
	})
	require.ErrorIs(t, err, errReplaced)
}
