package catchup_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	past "github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/studio/script"
	"github.com/idlewell/idlewell/projector"
)

// drawBatches groups the actions of a history into batches, each at the time of its last action.
func drawBatches(t *rapid.T, h history) (batches []script.Step) {
	for _, step := range h.steps {
		sender := protocol.SenderOf(step.Request.Action)
		if sender == protocol.Anyone {
			continue
		}
		if len(batches) == 0 || protocol.SenderOfRequest(batches[len(batches)-1].Request) != sender || chance(t, 15) {
			batch := wire.Request{ID: "batch" + step.Request.ID, Action: wire.Batch}
			if sender == protocol.Player {
				batch.Device = pick(t, "", "phone", "tablet")
			}
			batches = append(batches, script.Step{Request: batch})
		}
		last := &batches[len(batches)-1]
		last.At, last.Request.Actions = step.At, append(last.Request.Actions, step.Request)
	}
	return batches
}

func TestABatchEqualsItsActionsSentAlone(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, maxChanges)
		alone, together := simulate(h.timeline), simulate(h.timeline)
		for i, batch := range drawBatches(t, h) {
			before, stored := together.Player, len(together.Log)
			reply := play(t, together, batch)
			require.Len(t, reply.Results, len(batch.Request.Actions))
			for j, action := range batch.Request.Actions {
				action.Device = batch.Request.Device
				want := play(t, alone, script.Step{At: batch.At, Request: action})
				got := wire.Reply{Error: reply.Results[j].Error, Events: reply.Results[j].Events}
				want.State = nil
				requireSame(t, answerOf(want), answerOf(got), "batch %d, action %d", i, j)
			}
			want, got := play(t, alone, read(batch.At)), play(t, together, read(batch.At))
			requireSame(t, answerOf(want), answerOf(got), "batch %d", i)
			if len(together.Log) == stored || together.Log[stored].Request == nil {
				continue
			}
			require.Len(t, together.Log, stored+1)
			require.NoError(t, past.Agrees(h.timeline, before, &together.Log[stored].Record))
			again := play(t, together, batch)
			require.True(t, again.Duplicate)
			requireSame(t, reply.Results, again.Results)
		}
		rebuilt := replay(t, h.timeline, &projector.Player{ID: together.Player.ID}, together.Log)
		requireSame(t, together.Player, rebuilt)
	})
}

func TestAnAtomicBatchDoesAllOrNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t, maxChanges)
		sim := simulate(h.timeline)
		for _, batch := range drawBatches(t, h) {
			batch.Request.Atomic = chance(t, 70)
			before := sim.Player
			outcome := catchup.Decide(sim.Rules, before, batch.Request, batch.At)
			play(t, sim, batch)
			if outcome.Record == nil || outcome.Record.Request == nil {
				continue
			}
			require.Nil(t, outcome.Refusal)
			require.NoError(t, past.Agrees(h.timeline, before, outcome.Record))
			if batch.Request.Atomic && outcome.Next.Chance.Seed == "" {
				for _, result := range outcome.Record.Results {
					require.Nil(t, result.Error)
				}
			}
		}
	})
}

const shop = `currencies: {cash: {start: 10}},
	generators: {stand: {cost: {cash: 4}, cycle: 1h, pays: {cash: 1}}}, upgrades: {sign: {cost: {cash: 1}}}`

func batchOf(fields string, actions ...string) string {
	return fmt.Sprintf(`{"action": "batch", %s "actions": [%s]}`, fields, strings.Join(actions, ","))
}

func codesOf(reply wire.Reply) (codes []wire.Code) {
	for _, result := range reply.Results {
		codes = append(codes, codeOf(wire.Reply{Error: result.Error}))
	}
	return codes
}

func cashOf(t *testing.T, sim *script.Simulation) string {
	return play(t, sim, read(0)).State.Instances["main"].Balances["cash"].String()
}

const (
	buyStand = `{"action": "buy", "item": "stand"}`
	buySign  = `{"action": "buy", "item": "sign"}`
)

func TestARefusalStopsOnlyAnAtomicBatch(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, shop))
	refused := send(t, sim, 0, batchOf(`"atomic": true,`, buyStand, buyStand, buyStand, buySign))
	assert.Equal(t, wire.ErrCannotAfford, codeOf(refused))
	assert.Equal(t, new(2), refused.Error.Index)
	assert.Empty(t, sim.Log)

	reply := do(t, sim, 0, batchOf("", buyStand, buyStand, buyStand, buySign))
	assert.Equal(t, []wire.Code{accepted, accepted, wire.ErrCannotAfford, accepted}, codesOf(reply))
	assert.Equal(t, "1", cashOf(t, sim))

	reply = do(t, sim, 0, batchOf("", buyStand, buySign))
	assert.Equal(t, []wire.Code{wire.ErrCannotAfford, wire.ErrAtLimit}, codesOf(reply))
	assert.Equal(t, sim.Player.Version, reply.State.Version)
	assert.Len(t, sim.Log, 1)
}

func TestAnActionsIDAndReceiptCountInAndOutOfBatches(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, shop))
	stand := `{"id": "s", "action": "buy", "item": "stand"}`
	first := do(t, sim, 0, batchOf(`"id": "b1",`, buySign, stand))
	again := do(t, sim, 0, stand)
	assert.True(t, again.Duplicate)
	assert.Equal(t, first.Results[1].Events, again.Events)
	assert.Equal(t, []wire.Result{{Duplicate: true}}, do(t, sim, 0, batchOf(`"id": "b2",`, stand)).Results)
	assert.Equal(t, wire.ErrIDReused, codeOf(send(t, sim, 0, batchOf(`"id": "b1",`, buySign))))
	assert.Equal(t, "5", cashOf(t, sim))

	paid := `{"action": "grant", "receipt": "order", "items": {"cash": 100}}`
	mistyped := `{"action": "grant", "receipt": "other", "items": {"csh": 1000}}`
	first = do(t, sim, 0, batchOf(`"id": "g",`, mistyped, paid, paid))
	assert.True(t, first.Results[2].Duplicate)
	assert.Equal(t, first.Results[1].Events, do(t, sim, 0, paid).Events)
	do(t, sim, 0, strings.Replace(mistyped, "csh", "cash", 1))
	assert.Equal(t, "1105", cashOf(t, sim))
}

func TestAnAtomicBatchShowsNoDrawThatItUndoes(t *testing.T) {
	g := rulesOf(t, `currencies: {cash: {}}, upgrades: {sign: {cost: {cash: 1}}, crown: {cost: {}}},
		tables: {box: [{weight: 1, reward: {cash: 1, crown: 1}}, {weight: 1, reward: {}}]},
		offers: {open: {reward: {box: 1}}}`)
	open, crowned := `{"action": "redeem", "item": "open"}`, 0
	for seed := range 20 {
		sim := script.NewSimulation(g)
		sim.Rules.Seed = fmt.Sprint(seed)
		assert.Equal(t, wire.ErrCannotAfford, codeOf(send(t, sim, 0, batchOf(`"atomic": true,`, open, buySign))))

		reply := do(t, sim, 0, batchOf(`"atomic": true,`, open, `{"action": "buy", "item": "crown"}`))
		assert.EqualValues(t, 1, reply.State.Instances["main"].Tables["box"].Draws)
		if reply.Results[1].Error != nil {
			crowned++
		}
	}
	assert.InDelta(t, 10, crowned, 8)
}

func TestABatchStopsWhenItHasUsedUpItsWork(t *testing.T) {
	g := rulesOf(t, `currencies: {cash: {start: 1e30}, ore: {}},
		offers: {dig: {cost: {cash: "=1 + dig"}, reward: {ore: "=ore ^ 0.5 + 1"}}}`)
	dig := `{"action": "redeem", "item": "dig", "count": 1000}`
	actions := strings.Split(strings.Repeat(dig+"\n", protocol.MaxBatch), "\n")[:protocol.MaxBatch]
	sim := script.NewSimulation(g)
	assert.Equal(t, wire.ErrAtLimit, codeOf(send(t, sim, 0, batchOf(`"atomic": true,`, actions...))))

	request, _ := protocol.ParseRequest([]byte(batchOf("", actions...)))
	outcome := catchup.Decide(sim.Rules, sim.Player, request, 0)
	assert.Nil(t, outcome.Record.Results[0].Error)
	assert.Equal(t, wire.ErrRateLimited, outcome.Record.Results[protocol.MaxBatch-1].Error.Code)
	assert.Less(t, outcome.Work, int64(2*catchup.MaxWork))
	assert.NoError(t, past.Agrees(sim.Rules.Timeline, sim.Player, outcome.Record))
}

func TestAMalformedBatchIsRefusedWhole(t *testing.T) {
	sim := script.NewSimulation(rulesOf(t, shop))
	for body, cause := range map[string]string{
		`{"action": "batch"}`:                `batch needs "actions"`,
		`{"action": "batch", "actions": {}}`: "must list 1 to 100",
		batchOf(""):                          "must list 1 to 100",
		batchOf("", strings.Repeat(buySign+",", 100)+buySign):          "must list 1 to 100",
		batchOf("", buySign, "5"):                                      "actions[1]: expected a JSON object",
		batchOf("", buySign, `{"action": "buy"}`):                      `actions[1]: buy needs "item"`,
		batchOf("", `{"action": "state"}`):                             "state cannot be part of a batch",
		batchOf("", batchOf("", buySign)):                              "batch cannot be part of a batch",
		batchOf("", `{"action": "resume", "since": 1}`):                `"since" belongs on the batch`,
		batchOf(`"id": "a",`, `{"id": "a", "action": "pause"}`):        `the id "a" is given twice`,
		batchOf("", buySign, `{"action": "skip", "duration": 1}`):      "not both",
		batchOf(`"device": "a",`, `{"action": "skip", "duration": 1}`): `take no "device"`,
		batchOf(`"reason": "a",`, `{"action": "skip", "duration": 1}`): `"reason" belongs on each action`,
		`{"action": "resume", "since": -1}`:                            "since: must be the version",
		`{"action": "resume", "device": "a b"}`:                        "device: ",
	} {
		reply := send(t, sim, 0, body)
		require.NotNil(t, reply.Error, body)
		assert.Contains(t, reply.Error.Message, cause)
	}
	assert.Empty(t, sim.Log)
}
