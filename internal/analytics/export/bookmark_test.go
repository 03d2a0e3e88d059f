package export

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const relayPrefix = "RELAY"

// through returns the fixture as seen through a relay to the real server. The relay passes on
// each request for which intercept, given the subject that it would have without one, returns false.
func (f fixture) through(intercept func(subject string, request *nats.Msg) bool) fixture {
	nc := f.js.Conn()
	_, err := nc.Subscribe(relayPrefix+".>", func(msg *nats.Msg) {
		subject := strings.TrimPrefix(msg.Subject, relayPrefix+".")
		if !strings.HasPrefix(subject, "$KV.") {
			subject = jetstream.DefaultAPIPrefix + subject
		}
		if !intercept(subject, msg) {
			passed := &nats.Msg{Subject: subject, Reply: msg.Reply, Header: msg.Header, Data: msg.Data}
			assert.NoError(f, nc.PublishMsg(passed))
		}
	})
	require.NoError(f, err)
	f.js, err = jetstream.NewWithAPIPrefix(nc, relayPrefix)
	require.NoError(f, err)
	return f
}

func TestDurableTakesNoPositionFromALaggingReplica(t *testing.T) {
	f, options := setup(t), Options{Durable: "d"}
	require.Len(t, f.lines(options), 8)
	lagging := f.through(func(subject string, request *nats.Msg) bool {
		if !strings.HasPrefix(subject, "$JS.API.DIRECT.GET.KV_") {
			return false
		}
		assert.NoError(t, request.RespondMsg(&nats.Msg{Header: nats.Header{"Status": {"404"}}}))
		return true
	})
	f.store("c")
	assert.Len(t, lagging.lines(options), 2)
}

func TestDurableOutlastsALostMessage(t *testing.T) {
	isSave := func(subject string) bool { return strings.HasPrefix(subject, "$KV.") }
	isRead := func(subject string) bool { return strings.Contains(subject, ".GET.KV_") }
	for name, loss := range map[string]struct {
		of      func(subject string) bool
		arrives bool
	}{
		"a read":            {of: isRead},
		"a save":            {of: isSave},
		"the ack of a save": {of: isSave, arrives: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, options := setup(t), Options{Durable: "d"}
			var lost atomic.Bool
			lossy := f.through(func(subject string, request *nats.Msg) bool {
				if !loss.of(subject) || lost.Swap(true) {
					return false
				}
				request.Reply = nats.NewInbox()
				return !loss.arrives
			})
			assert.Len(t, lossy.lines(options), 8)
			assert.True(t, lost.Load())
			assert.Empty(t, f.lines(options))
		})
	}
}

func TestASecondReplayIsNoticedThoughItSavedTheSameCursor(t *testing.T) {
	f, options := setup(t), Options{Durable: "d"}
	first, err := Prepare(t.Context(), f.js, f.log, options)
	require.NoError(t, err)
	require.Len(t, f.lines(options), 8)
	assert.ErrorIs(t, first.Run(t.Context(), io.Discard), errSecondReplay)
}

func TestDurableStartsOverOnceItsKeyIsDeleted(t *testing.T) {
	f, options := setup(t), Options{Durable: "d"}
	require.Len(t, f.lines(options), 8)
	bucket, err := f.js.KeyValue(t.Context(), "idlewell_cursors_g")
	require.NoError(t, err)
	require.NoError(t, bucket.Delete(t.Context(), "d"))
	assert.Len(t, f.lines(options), 8)
	assert.Empty(t, f.lines(options))
}

func TestASaveThatIsCutShortIsNoCleanEnd(t *testing.T) {
	f := setup(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	silent := f.through(func(subject string, _ *nats.Msg) bool {
		if strings.HasPrefix(subject, "$KV.") {
			cancel()
		}
		return ctx.Err() != nil
	})
	b, err := openBookmark(ctx, silent.js, f.log, "d", "")
	require.NoError(t, err)
	err = b.save(ctx, "c1_1")
	assert.ErrorIs(t, err, errNotSaved)
	assert.NotErrorIs(t, err, context.Canceled)
}
