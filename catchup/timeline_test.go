package catchup_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/system/measure"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

type timelineReader func(context.Context, *eventlog.Log, game.Timeline) (game.Timeline, error)

// largeFile returns a game file of 71 KB.
func largeFile(revision int) []byte {
	const head = "game: g\ncontents:\n  main:\n    currencies: {cash: {start: %d}}\n    upgrades:\n"
	const upgrade = "      upgrade_%04d: {cost: {cash: %d}, effects: [{payout: 1.0%d}]}\n"
	file := fmt.Appendf(nil, head, revision)
	for i := range 1000 {
		file = fmt.Appendf(file, upgrade, i, 100_000+7*i*i, 1+i%9)
	}
	return file
}

func logWithRevisions(t testing.TB, count int) *eventlog.Log {
	log, err := eventlog.Create(t.Context(), natstest.Start(t, 1).JetStream(t), "g", eventlog.Layout{})
	require.NoError(t, err)
	for known := range count {
		file := eventlog.GameFile{Hash: fmt.Sprint(known + 1), At: int64(known), Source: largeFile(known + 1)}
		require.NoError(t, log.AppendGameFile(t.Context(), file, known))
	}
	return log
}

func TestOpeningAndPublishingAllocateLessThanThreeParses(t *testing.T) {
	log := logWithRevisions(t, 40)
	var next *game.Game
	parse := testing.AllocsPerRun(1, func() {
		var err error
		next, err = game.Parse("g", append(largeFile(0), "      another: {}\n"...))
		require.NoError(t, err)
	})
	// It parses the newest revision, and the first.
	publish := testing.AllocsPerRun(1, func() {
		timeline, err := catchup.OpenTimeline(t.Context(), log, nil)
		require.NoError(t, err)
		_, err = catchup.Publish(t.Context(), log, timeline, game.Revision{Game: next})
		require.NoError(t, err)
	})
	assert.Less(t, publish, 3*parse)
}

// BenchmarkTimeline reads 300 revisions of 71 KB in both ways. Run it with -benchtime 1x.
func BenchmarkTimeline(b *testing.B) {
	log := logWithRevisions(b, 300)
	weigh := func(name string, read timelineReader) time.Duration {
		began := time.Now()
		timeline, err := read(b.Context(), log, nil)
		took := time.Since(began)
		require.NoError(b, err)
		// The broker shares this heap, so weigh the timeline by letting go of it.
		with := measure.LiveHeap()
		runtime.KeepAlive(timeline)
		b.ReportMetric((with-measure.LiveHeap())/1e6, name+"-MB")
		b.ReportMetric(took.Seconds(), name+"-s")
		return took
	}
	for b.Loop() {
		opened, loaded := weigh("open", catchup.OpenTimeline), weigh("load", catchup.LoadTimeline)
		b.ReportMetric(float64(loaded)/float64(opened), "load/open")
	}
}
