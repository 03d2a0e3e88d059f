package eventlog_test

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func versionsFrom(first, count int64) (versions []int64) {
	for i := range count {
		versions = append(versions, first+i)
	}
	return versions
}

// One server stores a batch in part when it meets a limit.
func TestARecordThatIsCutIsAsIfNeverWritten(t *testing.T) {
	for name, earlier := range map[string]int{"after others": 2, "as the first": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := natstest.Start(t, 1, func(o *server.Options) { o.MaxPayload = 16 << 10 })
			f := newFixture(t, cluster, "g")
			limit := func(bytes int64) {
				limits := map[string]server.JetStreamAccountLimits{
					"": {MaxStore: bytes, MaxStreams: -1, MaxConsumers: -1},
				}
				require.NoError(t, cluster.Servers[0].GlobalAccount().UpdateJetStreamLimits(limits))
			}
			limit(40 << 10)
			var after uint64
			for _, seq := range f.fill(t, "p", earlier) {
				after = seq
			}
			_, err := f.Append(t.Context(), record("p", versionsFrom(int64(earlier)+1, 2000)...), after)
			require.Error(t, err) // the broker gives no answer
			info, err := f.Status(t.Context(), f.Stream("p"))
			require.NoError(t, err)
			require.Greater(t, info.State.LastSeq, after, "the broker no longer cuts a batch")
			limit(1 << 20)

			last, err := f.Last(t.Context(), "p")
			require.NoError(t, err)
			require.Equal(t, earlier == 0, last == nil)
			if last != nil {
				require.Equal(t, after, last.Seq)
			}
			seq, err := f.Append(t.Context(), record("p", versionsFrom(int64(earlier)+1, 500)...), after)
			require.NoError(t, err)
			_, err = f.Append(t.Context(), record("p", int64(earlier)+1), after)
			require.ErrorIs(t, err, eventlog.ErrConflict)

			want := versionsFrom(1, int64(earlier)+500)
			assert.Equal(t, want, f.replay(t, eventlog.ReplayOptions{})["p"])
			var read []int64
			for entry, err := range f.Read(t.Context(), "p", 0, seq) {
				require.NoError(t, err)
				for _, e := range entry.Events {
					read = append(read, e.Version)
				}
			}
			assert.Equal(t, want, read)
		})
	}
}
