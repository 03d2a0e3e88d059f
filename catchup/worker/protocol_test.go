package worker_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/testkit/natstest"
)

func TestProtocol(t *testing.T) {
	scenarios(t, anAbsencePaysExactly, badRequestsChangeNothing, aRepeatGetsTheFirstEvents, aRepeatedReceiptPaysNothing,
		aReplySubjectAimedAtTheLogWritesNothing, aRequestNeedsNoReplySubject, theRulesCanBeRead,
		eventsArePublishedOnceStored,
		aDamagedPlayerHarmsNoOther)
}

func anAbsencePaysExactly(w *world) {
	left := w.freeze()
	w.start(worker.RoleWorker)
	p := w.Player("p")
	w.ok(p.Buy(w.Context(), "rain", 1))
	w.ok(p.Pause(w.Context()))
	w.pass(10 * 365 * 24 * time.Hour)

	reply := w.ok(p.Resume(w.Context()))
	require.Len(w, reply.Events, 2)
	assert.Equal(w, left+3_600_000, reply.Events[0].At)
	earned := amount.Map{"cash": amount.New(315_360_000 + 3600)}
	assert.Equal(w, &event.Report{
		From: left, AwaySince: &left, To: w.clock.Load(),
		Earned: earned, EarnedAway: earned, Expired: amount.Map{"rain": amount.New(1)},
	}, client.Report(reply))
	assert.Equal(w, "315363600", w.cash())
}

func badRequestsChangeNothing(w *world) {
	w.start(worker.RoleWorker, func(c *worker.Config) { c.AllowSkip = false })
	for _, test := range []struct {
		subject, body string
		code          wire.Code
	}{
		{"act.p", ``, wire.ErrBadRequest},
		{"act.p", `{"action":"resume","at":1}`, wire.ErrBadRequest},
		{"act.p", `{"action":"resume","id":"` + strings.Repeat("x", 20_000) + `"}`, wire.ErrBadRequest},
		{"act.p", `{"action":"buy","item":"well","count":1e2000}`, wire.ErrCannotAfford},
		{"act.p.q", `{"action":"resume"}`, wire.ErrBadRequest},
		{"act.p$", `{"action":"resume"}`, wire.ErrBadRequest},
		{"act.p", `{"id":"1","action":"grant","items":{"gems":1}}`, wire.ErrForbidden},
		{"admin.p", `{"action":"resume"}`, wire.ErrForbidden},
		{"admin.p", `{"action":"grant","items":{"gems":1}}`, wire.ErrBadRequest},
		{"admin.p", `{"action":"skip","duration":"1h"}`, wire.ErrForbidden},
		{"act.p", `{"action":"resume","rules":"0000"}`, wire.ErrStaleRules},
		{"admin.p", `{"action":"state"}`, wire.ErrUnknownPlayer},
	} {
		assert.Equal(w, test.code, code(w.raw(test.subject, test.body)), "%.60s", test.body)
	}
	assert.Empty(w, w.logged("p", ""))
	quiet := w.raw("act.p", `{"action":"resume","quiet":true}`)
	assert.Nil(w, quiet.State)
	assert.Len(w, quiet.ID, 36)
	assert.Len(w, quiet.Events, 2)
}

func aRepeatGetsTheFirstEvents(w *world) {
	w.freeze()
	first := w.start(worker.RoleWorker)
	original := w.raw("act.p", `{"id":"a","action":"buy","item":"well"}`)
	first.kill()
	w.start(worker.RoleWorker)
	w.pass(time.Second)

	repeat := w.ok(w.Player("p").Buy(w.Context(), "well", 1, client.WithID("a")))
	assert.True(w, repeat.Duplicate)
	assert.Equal(w, original.Events, repeat.Events)
	assert.Equal(w, "2", repeat.State.Instances["main"].Balances["cash"].String())
	_, err := w.Player("p").Pause(w.Context(), client.WithID("a"))
	require.ErrorIs(w, err, wire.ErrIDReused)
	assert.Len(w, w.logged("p", event.Bought), 1)
}

func aRepeatedReceiptPaysNothing(w *world) {
	first := w.start(worker.RoleWorker)
	backend := w.Backend("p")
	paid := w.ok(backend.Grant(w.Context(), gems(500), client.WithReceipt("order-1"), client.WithReason("a purchase")))
	for range 260 {
		w.ok(backend.Grant(w.Context(), gems(1), client.Quiet()))
	}
	w.stop(first)
	w.start(worker.RoleWorker)

	again := w.ok(backend.Grant(w.Context(), gems(500), client.WithReceipt("order-1")))
	assert.True(w, again.Duplicate)
	assert.Equal(w, paid.Events, again.Events)
	assert.Equal(w, "a purchase", again.Events[1].Reason)
	assert.Equal(w, "770", w.gems("p"))
}

func aReplySubjectAimedAtTheLogWritesNothing(w *world) {
	w.start(worker.RoleWorker)
	victim := w.subject(fmt.Sprintf("log.%d.victim", w.log().Partition("victim")))
	for _, body := range []string{`{"action":"resume"}`, `malformed`} {
		require.NoError(w, w.nc.PublishRequest(w.subject("act.p"), victim, []byte(body)))
	}
	// Nor may a header reach the log: this one would drop the player's history.
	rollup := &nats.Msg{
		Subject: w.subject("act.p"), Data: []byte(`{"action":"pause"}`), Header: nats.Header{"Nats-Rollup": {"all"}},
	}
	w.ok(w.Player("other").Resume(w.Context()))
	_, err := w.nc.RequestMsg(rollup, natstest.Patience)
	require.NoError(w, err)

	assert.Empty(w, w.logged("victim", ""))
	assert.Empty(w, w.logged("p", event.Resumed))
	assert.Len(w, w.logged("other", ""), 2)
}

func aRequestNeedsNoReplySubject(w *world) {
	w.start(worker.RoleWorker)
	require.NoError(w, w.nc.Publish(w.subject("act.p"), []byte(`{"action":"pause"}`)))
	assert.Len(w, w.awaitLogged("p", event.Paused), 1)
}

func theRulesCanBeRead(w *world) {
	w.start(worker.RoleWorker)
	hash, file, err := w.Player("new").Rules(w.Context())
	require.NoError(w, err)
	assert.Equal(w, w.game.Hash, hash)
	w.ok(w.Player("new").Resume(w.Context(), client.WithRules(hash)))
	_, err = w.Player("new").Resume(w.Context(), client.WithRules("0000"))
	require.ErrorIs(w, err, wire.ErrStaleRules)
	var shop struct {
		Contents map[string]struct{ Generators map[string]json.RawMessage }
	}
	require.NoError(w, json.Unmarshal(file, &shop))
	assert.JSONEq(w, `{"keep":false,"cost":{"gems":"10"},"growth":"1","start":"1",`+
		`"cycle":1000,"pays":{"cash":"1"},"mode":"auto","holds":"1"}`,
		string(shop.Contents["main"].Generators["well"]))
}

func eventsArePublishedOnceStored(w *world) {
	w.start(worker.RoleWorker)
	live := w.watch()
	reply := w.ok(w.Player("p").Buy(w.Context(), "well", 1))
	for _, e := range reply.Events {
		assert.Equal(w, &e, natstest.Receive(w, live).Event)
	}
}

func TestAHugeStateLocksNobodyOut(t *testing.T) {
	natstest.OnOneAndThree(t, func(t *testing.T, c *natstest.Cluster) {
		aHugeStateLocksNobodyOut(newWorld(t, c, "huge"))
	}, natstest.SmallMessagesIfShort)
}

func aHugeStateLocksNobodyOut(w *world) {
	// The event, the reply and the snapshot show each currency at least twice, and so outgrow a message.
	count := int(w.nc.MaxPayload())/(2*2990) + 2
	var currencies, pays []string
	for i := range count {
		currencies, pays = append(currencies, fmt.Sprintf("c%d: {}", i)), append(pays, fmt.Sprintf("c%d: 7e2990", i))
	}
	w.game = w.parse(fmt.Sprintf("{game: %s, contents: {main: {currencies: {%s}, "+
		"generators: {g: {start: 1, cycle: 1s, pays: {%s}}}}}}",
		w.game.ID, strings.Join(currencies, ","), strings.Join(pays, ",")))
	w.freeze()
	first := w.start(worker.RoleWorker)
	w.ok(w.Player("p").Pause(w.Context(), client.Quiet()))
	w.pass(time.Second)

	reply := w.ok(w.Player("p").Resume(w.Context()))
	assert.False(w, reply.Duplicate)
	assert.Len(w, client.Report(reply).Earned, count)
	assert.Greater(w, w.raw("act.p", `{"action":"state"}`).Parts, 1)
	stored, err := w.log().Status(w.Context(), 0)
	require.NoError(w, err)
	assert.Greater(w, stored.State.Msgs, uint64(3), "two records, one of them in pieces")
	w.stop(first)
	w.start(worker.RoleWorker)
	assert.Equal(w, amount.MustParse("7e2990"), w.state("p").Instances["main"].Balances[fmt.Sprint("c", count-1)])
}

func aDamagedPlayerHarmsNoOther(w *world) {
	w.start(worker.RoleWorker | worker.RoleTimers)
	_, err := w.js.Publish(w.Context(), w.subject(fmt.Sprintf("log.%d.bad", w.log().Partition("bad"))),
		[]byte("garbage"))
	require.NoError(w, err)

	refusal := w.raw("act.bad", `{"action":"resume"}`).Error
	require.ErrorIs(w, refusal, wire.ErrUnavailable)
	assert.Contains(w, refusal.Message, "sequence 1")
	w.ok(w.Player("good").Start(w.Context(), "quick"))
	assert.Len(w, w.awaitLogged("good", event.TimerExpired), 1)
}
