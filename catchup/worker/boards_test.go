package worker_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/ops/backup"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/worker/fleet"
)

func TestBoards(t *testing.T) {
	scenarios(t, aRoundClosesWithThoseWhoAreAway, bannedAndErasedPlayersLeave, groupsOutlastTheProcess,
		aShortenedRoundPaysThePrizesOfItsClose)
}

const allRoles = worker.RoleWorker | worker.RoleTimers | worker.RoleBoards

// addBoard gives the game the board b, and stops the clock at a midnight that is three or four days past.
// The keys may name that as DAY.
func (w *world) addBoard(keys string) {
	w.clock.Store((time.Now().UnixMilli()/duration.Day - 3) * duration.Day)
	keys = strings.Replace(keys, "DAY", time.UnixMilli(w.clock.Load()).UTC().Format(time.RFC3339), 1)
	w.game = w.edited("    boosts:", "    boards: {b: {"+keys+"}}\n    boosts:")
	w.game = w.edited("contents:", "data: {name: {}}\ncontents:")
}

// A round waits for its result for as long as a clock may be wrong. With this skew, the clock of addBoard can pass a
// close and that wait, and still be believed.
const skew = 5 * 24 * time.Hour

func withSkew(c *worker.Config) { c.MaxClockSkew = skew }

func (w *world) enter(player string, wells int64) {
	w.ok(w.Player(player).Resume(w.Context()))
	if wells > 1 {
		w.ok(w.Backend(player).Grant(w.Context(), amount.Map{"well": amount.New(wells - 1)}))
	}
}

// awaitBoard reads as a player, or as the backend for "", until the top has these rows.
func (w *world) awaitBoard(player, want string, options ...client.Option) (board *wire.Board) {
	w.Helper()
	var shown string
	_ = natstest.Await("the board", func() bool {
		read := w.Everyone().Board
		if player != "" {
			read = w.Player(player).Board
		}
		var err error
		if board, err = read(w.Context(), "b", options...); err != nil {
			shown = err.Error()
			return false
		}
		var rows []string
		for _, row := range board.Top {
			rows = append(rows, fmt.Sprint(row.Rank, " ", row.Player, row.Name, " ", row.Score))
		}
		shown = fmt.Sprint(rows, " ", board.Final)
		return shown == want
	})
	require.Equal(w, want, shown)
	return board
}

func aRoundClosesWithThoseWhoAreAway(w *world) {
	w.addBoard("earned: cash, every: day, prizes: [{ranks: 1, reward: {gems: 100}}, {ranks: 2-3, reward: {gems: 5}}]")
	first := w.start(allRoles, withSkew)
	w.start(worker.RoleWorker, withSkew)
	for i, player := range []string{"ada", "bo", "cy", "di"} {
		w.enter(player, []int64{1, 3, 3, 2}[i])
		w.pass(time.Millisecond)
	}
	w.ok(w.Player("bo").Set(w.Context(), map[string]any{"name": "(Bo)"}))
	w.pass(time.Hour)
	board := w.awaitBoard("ada", "[1 bo(Bo) 10800 1 cy 10800 3 di 7200 4 ada 3600] false")
	assert.Equal(w, int64(4), board.Own.Rank)

	first.kill()
	w.pass(24 * time.Hour)
	w.start(allRoles, withSkew)
	w.awaitLogged("ada", event.Scored)
	assert.Equal(w, "10", w.gems("bo"), "a record from before the close may still come")
	var beforeResult bytes.Buffer
	_, err := backup.Write(w.Context(), w.log(), &beforeResult, nil)
	require.NoError(w, err)

	w.pass(skew)
	const result = "[1 bo(Bo) 259197 1 cy 259197 3 di 172798 4 ada 86400] true"
	awaitPrizes := func() {
		for player, want := range map[string]string{"bo": "110", "cy": "110", "di": "15"} {
			natstest.Eventually(w, "the prize", func() bool { return w.gems(player) == want })
		}
		w.awaitBoard("ada", result, client.RoundsBack(1))
		assert.Equal(w, "10", w.gems("ada"))
		w.verify()
	}
	awaitPrizes()
	var afterPrizes bytes.Buffer
	_, err = backup.Write(w.Context(), w.log(), &afterPrizes, nil)
	require.NoError(w, err)
	for _, file := range []*bytes.Buffer{&beforeResult, &afterPrizes} {
		require.NoError(w, backup.Restore(w.Context(), w.ops(), backup.Chain{file}, nil, nil))
		awaitPrizes()
	}

	grants := client.Report(w.ok(w.Player("di").Resume(w.Context()))).Grants
	assert.Equal(w, int64(3), grants[len(grants)-1].Prize.Rank)
	require.NoError(w, w.ops().Erase(w.Context(), "bo"))
	w.awaitBoard("ada", "[1 cy 259197 3 di 172798 4 ada 86400] true", client.RoundsBack(1))
}

func bannedAndErasedPlayersLeave(w *world) {
	w.addBoard("has: well")
	w.start(allRoles)
	for i, player := range []string{"ada", "bo", "cy"} {
		w.enter(player, int64(3-i))
	}
	w.ok(w.Backend("ada").Ban(w.Context()))
	w.awaitBoard("", "[1 bo 2 2 cy 1] false")
	require.NoError(w, w.ops().Erase(w.Context(), "bo"))
	w.ok(w.Backend("ada").Unban(w.Context()))
	w.awaitBoard("cy", "[1 ada 3 2 cy 1] false")
	_, err := w.Player("cy").Board(w.Context(), "b", client.RoundsBack(1))
	assert.ErrorIs(w, err, wire.ErrNotOpen)
	assert.Nil(w, w.awaitBoard("stranger", "[1 ada 3 2 cy 1] false").Own)
	assert.Empty(w, w.logged("stranger", ""))
}

func groupsOutlastTheProcess(w *world) {
	w.addBoard("has: well, groups_of: 2")
	first := w.start(allRoles)
	for i, player := range []string{"ada", "bo", "cy"} {
		w.enter(player, int64(i+1))
		w.awaitLogged(player, event.Seated)
	}
	first.kill()
	w.start(allRoles)
	w.enter("di", 9)
	w.awaitBoard("ada", "[1 bo 2 2 ada 1] false")
	board := w.awaitBoard("di", "[1 di 9 2 cy 3] false")
	assert.Equal(w, []int64{2, 2}, []int64{board.Group, board.Groups})
	w.awaitBoard("", "[1 di 9 2 cy 3] false", client.WithGroup(2))
	_, err := w.Everyone().Board(w.Context(), "b", client.WithGroup(3))
	assert.ErrorContains(w, err, "has 2 groups")
}

func aShortenedRoundPaysThePrizesOfItsClose(w *world) {
	w.addBoard("earned: cash, schedule: {start: DAY, duration: 2h}, prizes: [{ranks: 1, reward: {mana: 100}}]")
	began := w.clock.Load()
	w.start(allRoles, withSkew)
	w.enter("ada", 1)
	w.awaitBoard("", "[1 ada 0] false")

	// The round now closes after one hour. Before its result, the prize is cut and its currency is renamed.
	w.game = w.edited("duration: 2h", "duration: 1h")
	w.publish(w.game, began+duration.Minute)
	renaming := strings.NewReplacer("mana: {}", "magic: {was: mana}", "mana: 100", "magic: 3", "mana: 1", "magic: 1")
	w.publish(w.parse(renaming.Replace(string(w.game.Source))), began+90*duration.Minute)
	w.awaitFleet("the rules", func(v *fleet.View) bool { return len(v.Members) == 1 && v.Members[0].Revision == 3 })
	w.pass(3*time.Hour + skew)

	assert.Equal(w, began+duration.Hour, w.awaitBoard("", "[1 ada 3600] true").Ends)
	w.awaitLogged("ada", event.Granted)
	assert.Equal(w, "100", w.state("ada").Instances["main"].Balances["magic"].String())
	w.verify()
}
