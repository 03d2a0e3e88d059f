package worker_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

func TestARestoreToATime(t *testing.T) {
	scenarios(t, whatCameLaterIsUndone, aRoundClosesAgainAndPaysOnce)
}

// takeBackup returns a function that restores the game as it is now, up to a time.
func (w *world) takeBackup() func(until int64) {
	var file bytes.Buffer
	_, err := backup.Write(w.Context(), w.log(), &file, nil)
	require.NoError(w, err)
	summary, err := backup.Check(w.Context(), bytes.NewReader(file.Bytes()), nil)
	require.NoError(w, err)
	return func(until int64) {
		cutoff, err := backup.NewCutoff(summary, until)
		require.NoError(w, err)
		chain := backup.Chain{bytes.NewReader(file.Bytes())}
		require.NoError(w, backup.Restore(w.Context(), w.ops(), chain, cutoff, nil))
	}
}

func whatCameLaterIsUndone(w *world) {
	began := time.Now().UnixMilli() - duration.Day
	w.clock.Store(began)
	w.start(bothRoles)
	for _, player := range []string{"ada", "cheat", "wronged", "gone", "tester"} {
		w.ok(w.Player(player).Resume(w.Context()))
	}
	w.ok(w.Backend("cheat").Ban(w.Context()))
	w.ok(w.Backend("tester").Skip(w.Context(), 48*time.Hour))
	w.ok(w.Backend("tester").Grant(w.Context(), gems(1)))

	w.pass(time.Hour)
	w.publish(w.edited("pays: {cash: 1}", "pays: {cash: 1000}"), began+duration.Hour)
	w.awaitFleet("the rules", func(v *fleet.View) bool { return len(v.Members) == 1 && v.Members[0].Revision == 2 })
	w.ok(w.Everyone().SendGift(w.Context(), "mistake", gems(5000), 30*time.Hour))
	w.ok(w.Backend("ada").Grant(w.Context(), gems(7)))
	w.ok(w.Backend("cheat").Unban(w.Context()))
	w.ok(w.Backend("wronged").Ban(w.Context()))
	require.NoError(w, w.ops().Erase(w.Context(), "gone"))
	w.pass(time.Hour)

	w.takeBackup()(began + duration.Minute)
	state := w.ok(w.Player("ada").Resume(w.Context())).State
	assert.Equal(w, "10", state.Balances["gems"].String())
	assert.Equal(w, "7200", state.Instances["main"].Balances["cash"].String())
	assert.Equal(w, "11", w.gems("tester"))
	assert.Equal(w, wire.ErrErased, code(w.raw("act.gone", `{"action":"resume"}`)))
	bans, err := registry.Of(w.log()).FollowBans(w.Context(), func(string) {})
	require.NoError(w, err)
	defer bans.Close()
	assert.Equal(w, []bool{true, false}, []bool{bans.Has("cheat"), bans.Has("wronged")})
	w.verify()
}

func aRoundClosesAgainAndPaysOnce(w *world) {
	w.addBoard("earned: cash, every: day, prizes: [{ranks: 1, reward: {gems: 100}}]")
	began := w.clock.Load()
	w.start(allRoles, withSkew)
	w.enter("ada", 2)
	w.enter("bo", 1)
	w.pass(12 * time.Hour)
	w.enter("bo", 101)
	w.pass(12*time.Hour + skew + time.Minute)
	awaitWinner := func(winner, loser, result string) {
		natstest.Eventually(w, "the prize", func() bool { return w.gems(winner) == "110" })
		w.awaitBoard("", result, client.RoundsBack(1))
		assert.Equal(w, "10", w.gems(loser))
		assert.Len(w, w.logged(winner, event.Scored), 1)
		w.verify()
	}
	const asPlayed = "[1 bo 4406400 2 ada 172800] true"
	awaitWinner("bo", "ada", asPlayed)

	restore := w.takeBackup()
	restore(began + 25*duration.Hour) // after the close, and before its prize
	awaitWinner("bo", "ada", asPlayed)
	restore(began + duration.Hour)
	awaitWinner("ada", "bo", "[1 ada 172800 2 bo 86400] true")
}
