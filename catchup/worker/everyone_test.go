package worker_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/notices"
	"github.com/idlewell/idlewell/internal/store/storage"
)

func TestGiftsAndNotices(t *testing.T) {
	scenarios(t, aGiftIsHadOnceThroughARestore, aNoticeIsPublishedOnceUnlessThePlayerReturns)
}

func aGiftIsHadOnceThroughARestore(w *world) {
	w.freeze()
	w.start(bothRoles)
	visit := func(player string) string {
		w.ok(w.Player(player).Pause(w.Context()))
		return w.ok(w.Player(player).Resume(w.Context())).State.Balances["gems"].String()
	}
	w.ok(w.Everyone().SendGift(w.Context(), "sorry", gems(50), time.Hour))
	assert.True(w, w.ok(w.Everyone().SendGift(w.Context(), "sorry", gems(50), time.Hour)).Duplicate)
	_, err := w.Everyone().SendGift(w.Context(), "sorry", gems(51), time.Hour)
	assert.ErrorIs(w, err, wire.ErrIDReused)
	assert.Equal(w, wire.ErrBadRequest,
		code(w.raw("admin."+protocol.Everyone, `{"action":"gift","name":"none","items":{"gems":0},"duration":"1h"}`)))
	assert.Equal(w, []string{"60", "60"}, []string{visit("ada"), visit("ada")})

	var file bytes.Buffer
	_, err = backup.Write(w.Context(), w.log(), &file, nil)
	require.NoError(w, err)
	require.NoError(w, backup.Restore(w.Context(), w.ops(), backup.Chain{&file}, nil, nil))
	assert.Equal(w, []string{"60", "60"}, []string{visit("ada"), visit("bo")})

	w.ok(w.Everyone().SendGift(w.Context(), "mistake", gems(5000), 2*time.Hour))
	w.ok(w.Everyone().WithdrawGift(w.Context(), "mistake"))
	w.pass(time.Hour)
	assert.Equal(w, "10", visit("late"))
	w.verify()
}

// pushes returns all that the stream of notices holds.
func (w *world) pushes() (pushes []wire.Push) {
	stream, err := w.js.Stream(w.Context(), storage.NoticeStream(w.game.ID))
	require.NoError(w, err)
	for seq := uint64(1); seq <= stream.CachedInfo().State.LastSeq; seq++ {
		var msg *jetstream.RawStreamMsg
		if msg, err = stream.GetMsg(w.Context(), seq); errors.Is(err, jetstream.ErrMsgNotFound) {
			continue
		}
		require.NoError(w, err)
		var push wire.Push
		require.NoError(w, json.Unmarshal(msg.Data, &push))
		pushes = append(pushes, push)
	}
	return pushes
}

func aNoticeIsPublishedOnceUnlessThePlayerReturns(w *world) {
	w.game = w.edited("    boosts:", "    notices: {built: {name: Done, ends: build}}\n    boosts:")
	began := w.freeze()
	first := w.start(bothRoles)
	for _, player := range []string{"away", "back"} {
		w.ok(w.Player(player).Start(w.Context(), "build"))
		w.ok(w.Player(player).Pause(w.Context()))
	}
	w.pass(9 * time.Second)
	w.ok(w.Player("back").Resume(w.Context()))
	first.kill()
	w.pass(2 * time.Second)
	w.start(bothRoles)
	w.start(bothRoles)
	w.awaitLogged("back", event.TimerExpired)
	w.awaitLogged("away", event.Notified)

	want := wire.Push{
		Format: 1, Player: "away", Instance: "main", Notice: "built", Text: "Done", Since: began, At: began + 11_000,
	}
	assert.Equal(w, []wire.Push{want}, w.pushes())
	// A worker that dies before it has logged a notice leaves it to be published again.
	require.NoError(w, notices.Stream{JS: w.js, Game: w.game.ID}.Publish(w.Context(), want))
	assert.Len(w, w.pushes(), 1)
	w.verify()

	require.NoError(w, w.ops().Erase(w.Context(), "away"))
	assert.Empty(w, w.pushes())
}
