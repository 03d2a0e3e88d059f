package catchup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

const boardItems = `offline: {after: 1h, rate: 0.5, cap: 30h}, currencies: {cash: {start: 100}},
	generators: {well: {start: 1, cycle: 7m, pays: {cash: 3}, cost: {cash: 10}, refund: 0.5}},
	boosts: {rain: {cost: {}, duration: 5h, effects: [{speed: 1.7}]}},
	timers: {chest: {cost: {}, duration: 9h, reward: {cash: 1000}}}`

func loggedOf(sim *script.Simulation, only event.Type) (events []event.Event) {
	for _, entry := range sim.Log {
		for _, e := range entry.Events {
			if e.Type == only {
				events = append(events, e)
			}
		}
	}
	return events
}

func scoresOf(sim *script.Simulation) map[string]string {
	scores := map[string]string{}
	for _, e := range loggedOf(sim, event.Scored) {
		scores[fmt.Sprint(e.Name, " ", e.Standing.Round/duration.Day)] = e.Standing.Score.String()
	}
	return scores
}

// The reference is the same player in a game that has no board, read at each midnight.
func TestAScoreIsThatOfTheInstantOfTheClose(t *testing.T) {
	plain := game.Timeline{{Game: rulesOf(t, boardItems)}}
	ranked := game.Timeline{{Game: rulesOf(t, boardItems+`,
		boards: {earned: {earned: cash, every: day}, has: {has: cash, every: day}}`)}}
	actions := []string{
		`{"action":"resume"}`, `{"action":"buy","item":"rain"}`, `{"action":"buy","item":"well"}`,
		`{"action":"start","item":"chest"}`, `{"action":"pause"}`, `{"action":"sell","item":"well"}`,
		`{"action":"grant","id":"%d","items":{"cash":50}}`, "wake",
	}
	rapid.Check(t, func(t *rapid.T) {
		sim, reference := simulate(ranked), simulate(plain)
		want, now := map[string]string{}, int64(0)
		var before amount.Amount
		hasJoined := false
		passTo := func(next int64) {
			for day := now / duration.Day; day < next/duration.Day && reference.Player.Version > 0; day++ {
				in := play(t, reference, read((day+1)*duration.Day)).State.Instances["main"]
				if hasJoined {
					want[fmt.Sprint("earned ", day)] = in.Earned["cash"].Sub(before).String()
					want[fmt.Sprint("has ", day)] = in.Balances["cash"].String()
				}
				before, hasJoined = in.Earned["cash"], false
			}
			now = next
		}
		for i := range rapid.IntRange(1, 14).Draw(t, "steps") {
			gap := rapid.OneOf(rapid.Int64Range(0, 60*duration.Hour), rapid.Just(duration.Day-now%duration.Day))
			passTo(now + gap.Draw(t, "gap"))
			body := rapid.SampledFrom(actions).Draw(t, "action")
			if body == "wake" {
				if sim.Player.Version > 0 {
					expire(t, sim, now)
				}
				continue
			}
			if body == actions[6] {
				body = fmt.Sprintf(body, i)
			}
			reply, wanted := send(t, sim, now, body), send(t, reference, now, body)
			require.Equal(t, codeOf(wanted), codeOf(reply))
			if reply.Error == nil {
				require.Equal(t, wanted.State.Instances, reply.State.Instances, "a board changes no balance")
				hasJoined = hasJoined || reply.State.Instances["main"].LastActivity == now && isActivity(reply.Events)
			}
			sim.Player = restored(t, ranked, sim.Player)
		}
		passTo(now + 3650*duration.Day*int64(rapid.IntRange(0, 20).Draw(t, "years")/20) + duration.Day)
		do(t, sim, now, `{"action":"resume"}`)
		require.Equal(t, want, scoresOf(sim))
		folded := replay(t, ranked, &projector.Player{ID: "player"}, sim.Log)
		require.Equal(t, snapshotOf(t, sim.Player), snapshotOf(t, folded))
	})
}

func isActivity(events []event.Event) bool { return protocol.IsActivity(&events[len(events)-1]) }

func TestTenYearsAwayLogOneCloseAndOneStart(t *testing.T) {
	sim := simulate(game.Timeline{{Game: rulesOf(t, `currencies: {cash: {}}, boards: {b: {earned: cash, every: day}},
		generators: {well: {start: 1, cycle: 1h, pays: {cash: 1e2990}}}`)}})
	do(t, sim, 0, `{"action":"resume"}`)
	assert.Equal(t, duration.Day, sim.Log[0].Due, "the timer service wakes the player at the close")

	back := do(t, sim, 3650*duration.Day+3*duration.Hour, `{"action":"resume"}`)
	assert.Len(t, back.Events, 3)
	assert.Equal(t, map[string]string{"b 0": fmt.Sprintf("24%02990d", 0)}, scoresOf(sim))
	own := do(t, sim, 3650*duration.Day+4*duration.Hour, `{"action":"board","name":"b"}`).Board.Own
	assert.Equal(t, fmt.Sprintf("4%02990d", 0), own.Score.String(), "the hours before the return count")
}

func TestAnEventIsScoredBeforeItEnds(t *testing.T) {
	g, err := game.Parse("g", []byte(`{game: g, contents: {main: {}, rush: {
		schedule: {start: 1970-01-02, duration: 10h, every: 2d}, currencies: {ore: {}},
		generators: {drill: {start: 1, cycle: 1h, pays: {ore: 1}}}, boards: {cup: {earned: ore}}}}}`))
	require.NoError(t, err)
	sim := simulate(game.Timeline{{Game: g}})
	do(t, sim, duration.Day+3*duration.Hour, `{"action":"resume","instance":"rush"}`)
	do(t, sim, 3*duration.Day+6*duration.Hour, `{"action":"resume","instance":"rush"}`)
	expire(t, sim, 9*duration.Day)
	assert.Equal(t, map[string]string{"cup 1": "7", "cup 3": "4"}, scoresOf(sim))
}

func TestAPrestigeTakesNoScoreAway(t *testing.T) {
	sim := simulate(game.Timeline{{Game: rulesOf(t, `currencies: {cash: {}, stars: {keep: true}},
		generators: {well: {start: 1, cycle: 1h, pays: {cash: 10}}},
		prestige: {currency: stars, from: cash, power: 0.5},
		boards: {b: {earned: cash, every: day}}`)}})
	do(t, sim, 0, `{"action":"resume"}`)
	do(t, sim, 10*duration.Hour, `{"action":"prestige"}`)
	expire(t, sim, duration.Day)
	assert.Equal(t, map[string]string{"b 0": "240"}, scoresOf(sim))
}

func TestABoardThatIsPublishedCountsFromThen(t *testing.T) {
	const items = `currencies: {cash: {}}, generators: {well: {start: 1, cycle: 1h, pays: {cash: 1}}}`
	sim := simulate(game.Timeline{
		{Game: rulesOf(t, items)},
		{Game: rulesOf(t, items+`, boards: {b: {earned: cash, every: day}}`), At: 30 * duration.Hour},
		{Game: rulesOf(t, items+`, boards: {b: {earned: cash, every: week}}`), At: 40 * duration.Hour},
	})
	do(t, sim, 0, `{"action":"resume"}`)
	do(t, sim, 35*duration.Hour, `{"action":"resume"}`)
	expire(t, sim, 30*duration.Day)
	assert.Equal(t, map[string]string{"b 1": "18"}, scoresOf(sim), "and a round that was joined runs to its end")
}
