package catchup_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/studio/script"
)

// isSo finds out by trying whether what a forecast waits for is so at a time.
func isSo(t *rapid.T, sim *script.Simulation, ask wire.Request, at int64) bool {
	state := play(t, sim, read(at)).State
	in, installed := state.Instances[ask.Instance]
	if !installed {
		return false
	}
	revision := slices.IndexFunc(sim.Rules.Timeline, func(r game.Revision) bool { return r.Game.Hash == state.Rules })
	try := wire.Request{Action: wire.Buy, Instance: ask.Instance, Item: ask.Item, Count: ask.Count}
	switch def := sim.Rules.Timeline[revision].Game.Content(in.Content).Item(ask.Item).(type) {
	case *game.Goal:
		return slices.Contains(in.Goals, def.ID)
	case *game.Currency:
		return in.Balances[def.ID].Cmp(def.Max) >= 0 && in.Balances[def.ID].Cmp(in.Max[def.ID]) >= 0
	case *game.Generator:
		if g := in.Generators[def.ID]; ask.When == wire.WhenFull {
			return def.Mode == game.ModeCollect && !g.Count.IsZero() && !g.Running
		}
	case *game.Timer:
		try.Action = wire.Start
	case *game.Upgrade, *game.Boost, *game.Table: // these are bought, or refused
	case *game.Offer:
		try.Action = wire.Redeem
		if def.Backend {
			try.Action = wire.Award
		}
	}
	return play(t, fork(sim), script.Step{At: at, Request: try}).Error == nil
}

func drawForecast(t *rapid.T) wire.Request {
	ask := wire.Request{Action: wire.ReadForecast, Instance: pick(t, "main", "main", "side")}
	ask.Item = pick(t, "g1", "g1", "g2", "g3", "u1", "b1", "t1", "t2", "o1", "o2", "q1", "q2", "q3", "cash", "wood",
		"energy", "s1", "f2", "d2")
	if ask.Item[0] == 'g' {
		if chance(t, 25) {
			ask.When = wire.WhenFull
		} else {
			ask.Count = pick(t, "", "3", "8", "20")
		}
	}
	// A heartbeat of every millisecond makes absences of its own, which an offer could double.
	ask.Present = ask.Item[0] != 'o' && chance(t, 25)
	return ask
}

func hasQuests(r game.Revision) bool { return bytes.Contains(r.Game.Source, []byte(`"every":"day"`)) }

func TestAForecastIsExact(t *testing.T) {
	t.Parallel()
	const watched = 60 // milliseconds, each of which is tried
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistoryOf(t, 2, drawGameWithoutChance) // a forecast counts none
		sim, steps := simulate(h.timeline), h.steps[:1+roll(t, len(h.steps))]
		for _, step := range steps {
			play(t, sim, step)
		}
		now := steps[len(steps)-1].At
		for range 3 {
			// What is so already, or never, is seldom worth the asking.
			var ask wire.Request
			var reply wire.Reply
			for range pick(t, 1, 4, 4) {
				ask = drawForecast(t)
				ask.Present = ask.Present && !slices.ContainsFunc(h.timeline, hasQuests) // a heartbeat would reset them
				reply = play(t, sim, script.Step{At: now, Request: ask})
				if f := reply.Forecast; f != nil && f.At != nil && *f.At > now+sim.Player.Skipped {
					break
				}
			}
			if reply.Error != nil {
				continue
			}
			t.Logf("at %d: %s gives %s", now, encode(t, ask), encode(t, reply.Forecast))
			due, future := int64(-1), fork(sim)
			if reply.Forecast.At != nil {
				due = *reply.Forecast.At - sim.Player.Skipped
				require.GreaterOrEqual(t, due, now)
			}
			for at := now; at < now+watched && (due < 0 || at <= due); at++ {
				if _, installed := play(t, future, read(at)).State.Instances[ask.Instance]; installed && ask.Present {
					play(t, future, script.Step{
						At: at, Request: wire.Request{Action: wire.Resume, Instance: ask.Instance},
					})
				}
				require.Equal(t, at == due, isSo(t, future, ask, at), "at %d", at)
			}
			if due >= now+watched && !ask.Present {
				require.False(t, isSo(t, sim, ask, due-1), "a millisecond sooner")
				require.True(t, isSo(t, sim, ask, due), "when due")
			}
		}
	})
}
