package worker_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestBatchesAndChanges(t *testing.T) {
	scenarios(t, batchIsOneRecord, batchKeepsToItsSubject, batchesUseUpTheBudget, changesAreSmall)
}

func batchIsOneRecord(w *world) {
	first := w.start(worker.RoleWorker)
	body := `{"id": "b", "action": "batch", "actions": [{"action": "buy", "item": "well"},
		{"action": "buy", "item": "well"}, {"action": "start", "item": "build"}]}`
	reply := w.raw("act.p", body)
	require.Len(w, reply.Results, 3)
	assert.Equal(w, wire.ErrCannotAfford, reply.Results[1].Error.Code)
	assert.Len(w, reply.State.Instances["main"].Timers, 1)
	last, err := w.log().Last(w.Context(), "p")
	require.NoError(w, err)
	assert.Len(w, last.Events, int(reply.State.Version))

	granted := w.raw("admin.p", `{"id": "g", "action": "batch", "actions": [
		{"action": "grant", "items": {"gems": 30}}, {"action": "revoke", "items": {"gems": 5}}]}`)
	assert.Equal(w, "25", granted.State.Balances["gems"].String())

	w.stop(first)
	w.start(worker.RoleWorker)
	again := w.raw("act.p", body)
	assert.True(w, again.Duplicate)
	assert.Equal(w, reply.Results, again.Results)
	assert.Equal(w, "25", w.gems("p"))
}

func batchKeepsToItsSubject(w *world) {
	w.start(worker.RoleWorker)
	const resume, grant = `{"action": "resume"}`, `{"action": "grant", "items": {"gems": 1}}`
	for _, c := range []struct {
		via, id, actions string
		code             wire.Code
	}{
		{"act", "b", grant, wire.ErrForbidden},
		{"act", "b", resume + "," + grant, wire.ErrForbidden},
		{"admin", "b", resume, wire.ErrForbidden},
		{"admin", "b", grant + "," + resume, wire.ErrForbidden},
		{"admin", "", grant, wire.ErrBadRequest},
		{"admin", "b", `{"action": "revoke", "items": {"gems": 1}}`, wire.ErrUnknownPlayer},
	} {
		reply := w.raw(c.via+".p", fmt.Sprintf(`{"id": %q, "action": "batch", "actions": [%s]}`, c.id, c.actions))
		assert.ErrorIs(w, reply.Error, c.code, c)
	}
	assert.Empty(w, w.logged("p", ""))
}

func batchesUseUpTheBudget(w *world) {
	w.start(worker.RoleWorker, func(c *worker.Config) { c.RateLimit = 50 })
	const resume = `{"action": "resume"}`
	body := `{"action": "batch", "actions": [` + strings.Repeat(resume+",", 99) + resume + `]}`
	var refusal *wire.Error
	require.NoError(w, natstest.Await("a refusal for work", func() bool {
		refusal = w.raw("act.p", body).Error
		return refusal != nil && strings.Contains(refusal.Message, "too much work")
	}))
	assert.Equal(w, wire.ErrRateLimited, refusal.Code)
}

// stateText sends a body, and returns the size of the reply and the text of its state.
func (w *world) stateText(body string, args ...any) (int, []byte) {
	msg, err := w.nc.Request(w.subject("act.p"), fmt.Appendf(nil, body, args...), natstest.Patience)
	require.NoError(w, err)
	var reply struct{ State json.RawMessage }
	require.NoError(w, json.Unmarshal(msg.Data, &reply))
	require.NotNil(w, reply.State, string(msg.Data))
	return len(msg.Data), reply.State
}

func changesAreSmall(w *world) {
	var source strings.Builder
	fmt.Fprintf(&source, "{game: %s, contents: {main: {currencies: {cash: {start: 1e9}}, generators: {", w.game.ID)
	for i := range 10 {
		fmt.Fprintf(&source, "g%d: {start: 5, cost: {cash: 10}, cycle: %ds, pays: {cash: 3}},", i, i+2)
	}
	source.WriteString("}, upgrades: {")
	for i := range 800 {
		fmt.Fprintf(&source, "u%d: {cost: {cash: 100}, requires: {g%d: %d}, effects: [{payout: 2}]},", i, i%10, i+1)
	}
	w.game = w.parse(source.String() + "}}}}")
	w.freeze()
	first := w.start(worker.RoleWorker)
	whole, held := w.stateText(`{"action": "resume"}`)
	require.Greater(w, whole, 40_000)

	// merge checks that a reply is short and gives the full state, which it returns.
	merge := func(body string) []byte {
		var base wire.State
		require.NoError(w, json.Unmarshal(held, &base))
		w.pass(1500 * time.Millisecond)
		size, changes := w.stateText(body, base.Version)
		assert.LessOrEqual(w, size, 4096)
		assert.Contains(w, string(changes), fmt.Sprintf(`"since":%d,`, base.Version))
		merged, err := jsonpatch.MergePatch(held, changes)
		require.NoError(w, err)
		merged, err = jsonpatch.MergePatch(merged, []byte(`{"since": null}`))
		require.NoError(w, err)
		_, full := w.stateText(`{"action": "state"}`)
		require.JSONEq(w, string(full), string(merged))
		return merged
	}
	held = merge(`{"action": "buy", "item": "u0", "since": %d}`)
	w.raw("admin.p", `{"id": "g", "action": "grant", "items": {"u1": 1}}`)
	merge(`{"action": "state", "since": %d}`)
	held = merge(`{"action": "batch", "actions": [{"action": "buy", "item": "u2"}], "since": %d}`)
	w.stop(first)
	w.start(worker.RoleWorker)
	merge(`{"action": "buy", "item": "u3", "since": %d}`)

	for _, unknown := range []int{1, 1000} {
		_, state := w.stateText(`{"action": "state", "since": %d}`, unknown)
		assert.NotContains(w, string(state), "since")
	}
}
