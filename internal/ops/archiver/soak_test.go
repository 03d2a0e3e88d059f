package archiver_test

import (
	"flag"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/internal/ops/archiver"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

var soakBots = flag.Int("bots", 0, "how many bots play in the soak, which is left out with none")

// At the end of each month, all that is older than that month is archived.
func TestSoak(t *testing.T) {
	if *soakBots == 0 {
		t.Skip("make soak runs it")
	}
	s := newSite(t, natstest.Start(t, 1), "lemonade")
	var sizes []uint64
	var all archiver.Totals
	monthBegan := time.Now()
	endMonth := func() error {
		before, began := s.bytes(), time.Now()
		totals, err := archiver.Run(t.Context(), s.log, archiver.Options{To: s.to, Before: monthBegan})
		monthBegan, sizes = time.Now(), append(sizes, s.bytes())
		all.Records, all.Bytes = all.Records+totals.Records, all.Bytes+totals.Bytes
		t.Logf("month %2d: %s, and then %s; %+v in %s", len(sizes), humanize.Bytes(before), humanize.Bytes(s.bytes()),
			totals, time.Since(began).Round(time.Millisecond))
		return err
	}
	result, err := bots.Run(t.Context(), s.client, bots.Options{
		Players: *soakBots, Days: 365, Seed: 1, Periods: 12, AfterPeriod: endMonth,
	})
	require.NoError(t, err)
	t.Logf("%d events; %d records archived, at %d bytes each", result.Events, all.Records, all.Bytes/all.Records)

	assert.LessOrEqual(t, sizes[11], sizes[1])
	verdict, err := s.history().Verify(t.Context())
	require.NoError(t, err)
	assert.Empty(t, verdict.Differences)
	assert.Equal(t, *soakBots, verdict.Players)
	assert.EqualValues(t, result.Events, verdict.Events)
}

func (s *site) bytes() (size uint64) {
	for stream := range s.log.Layout().Streams {
		status, err := s.log.Status(s.Context(), stream)
		require.NoError(s, err)
		size += status.State.Bytes
	}
	return size
}
