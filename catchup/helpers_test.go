package catchup_test

import (
	"encoding/json"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/internal/testkit/drawn"
	"github.com/idlewell/idlewell/projector"
)

func TestMain(m *testing.M) {
	drawn.FixSeed()
	debug.SetGCPercent(800) // the properties make much garbage and keep little
	m.Run()
}

func encode(t require.TestingT, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func simulate(timeline game.Timeline) *script.Simulation {
	sim := script.NewSimulation(timeline[0].Game)
	sim.Rules.Timeline = timeline
	return sim
}

func read(at int64) script.Step {
	return script.Step{At: at, Request: wire.Request{Action: wire.ReadState}}
}

func play(t require.TestingT, sim *script.Simulation, step script.Step) wire.Reply {
	reply, err := sim.Play(step)
	require.NoError(t, err)
	return reply
}

// send plays a request that is written as on the wire.
func send(t require.TestingT, sim *script.Simulation, at int64, body string) wire.Reply {
	request, refusal := protocol.ParseRequest([]byte(body))
	return play(t, sim, script.Step{At: at, Request: request, Malformed: refusal})
}

// do is send for a request that must be accepted.
func do(t require.TestingT, sim *script.Simulation, at int64, body string) wire.Reply {
	reply := send(t, sim, at, body)
	require.Nil(t, reply.Error, body)
	return reply
}

func codeOf(reply wire.Reply) wire.Code {
	if reply.Error == nil {
		return accepted
	}
	return reply.Error.Code
}

// rulesOf makes a game of one content, from the inside of its YAML mapping.
func rulesOf(t require.TestingT, content string) *game.Game {
	g, err := game.Parse("game.yaml", []byte("{game: test, contents: {main: {"+content+"}}}"))
	require.NoError(t, err)
	return g
}

func expire(t require.TestingT, sim *script.Simulation, at int64) {
	if record, next := catchup.Expire(sim.Rules, sim.Player, at); record != nil {
		require.NoError(t, sim.Store(record, next))
	}
}

func snapshotOf(t require.TestingT, p *projector.Player) string {
	data, err := p.MarshalSnapshot()
	require.NoError(t, err)
	return string(data)
}

func restored(t require.TestingT, timeline game.Timeline, p *projector.Player) *projector.Player {
	if p.Version == 0 { // nothing is stored of such a player
		return p.Clone()
	}
	p, err := projector.UnmarshalSnapshot([]byte(snapshotOf(t, p)), timeline)
	require.NoError(t, err)
	return p
}

// replay folds the entries into p, each as it would come back from the broker.
func replay(
	t require.TestingT, timeline game.Timeline, p *projector.Player, entries []*eventlog.Entry,
) *projector.Player {
	for _, entry := range entries {
		stored := eventlog.Entry{Seq: entry.Seq}
		require.NoError(t, json.Unmarshal([]byte(encode(t, entry.Record)), &stored.Record))
		require.NoError(t, catchup.Fold(timeline, p, &stored))
	}
	return p
}
