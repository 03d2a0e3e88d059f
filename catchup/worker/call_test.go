package worker_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/catchup/worker"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
)

func TestCustomActions(t *testing.T) {
	scenarios(t, aCallIsStoredAndNeverRunAgain, aCallThatGoesWrongChangesNothing)
}

func withActions(actions map[string]worker.Action) func(*worker.Config) {
	return func(c *worker.Config) { c.Actions, c.CallbackTimeout = actions, time.Minute }
}

func aCallIsStoredAndNeverRunAgain(w *world) {
	w.game = w.edited("contents:", "data: {made: {write: backend}}\ncontents:")
	w.freeze()
	var runs atomic.Int32
	first := w.start(bothRoles, withActions(map[string]worker.Action{
		"craft": func(_ context.Context, call *worker.Call) error {
			var args struct{ Wells int64 }
			err := call.Args(&args)
			runs.Add(1)
			call.Pay("gems", amount.New(3*args.Wells))
			call.Reward("well", amount.New(args.Wells))
			call.Write("made", args.Wells)
			call.Return(map[string]string{"had": call.Quantity("gems").String()})
			return err
		},
	}))
	craft := func(wells any, id string) (*wire.Reply, error) {
		return w.Player("p").Call(w.Context(), "craft", map[string]any{"wells": wells}, client.WithID(id))
	}
	assert.JSONEq(w, `{"had": "10"}`, string(client.Result(w.ok(craft(2, "a")))))
	_, err := craft(2, "b")
	assert.ErrorIs(w, err, wire.ErrCannotAfford)
	_, err = craft("two", "c")
	assert.ErrorIs(w, err, wire.ErrBadRequest)

	first.kill()
	w.start(bothRoles) // it lacks the code
	runs.Store(0)
	repeat := w.ok(craft(2, "a"))
	assert.True(w, repeat.Duplicate)
	assert.JSONEq(w, `{"had": "10"}`, string(client.Result(repeat)))
	assert.Equal(w, "4", w.gems("p"))
	assert.Equal(w, "3", repeat.State.Instances["main"].Generators["well"].Count.String())
	assert.JSONEq(w, "2", string(repeat.State.Data["made"]))
	w.verify()
	assert.Zero(w, runs.Load())
}

func aCallThatGoesWrongChangesNothing(w *world) {
	cases := map[string]struct {
		action worker.Action
		want   wire.Code
	}{
		"refuses": {func(context.Context, *worker.Call) error { return worker.Refuse("tired", "rest") }, "tired"},
		"fails":   {func(context.Context, *worker.Call) error { return errors.New("secret") }, wire.ErrCallFailed},
		"panics":  {func(context.Context, *worker.Call) error { panic("secret") }, wire.ErrCallFailed},
		"misnames_its_code": {
			func(context.Context, *worker.Call) error { return worker.Refuse("a b", "secret") }, wire.ErrCallFailed,
		},
		"misnames_an_item": {
			func(_ context.Context, c *worker.Call) error { c.Pay("secret", amount.New(1)); return nil },
			wire.ErrCallFailed,
		},
		"misnames_a_key": {
			func(_ context.Context, c *worker.Call) error { c.Write("secret", 1); return nil }, wire.ErrCallFailed,
		},
		"says_too_much": {
			func(_ context.Context, c *worker.Call) error { c.Return(strings.Repeat("x", 17<<10)); return nil },
			wire.ErrCallFailed,
		},
		"is_missing": {nil, wire.ErrUnknownName},
	}
	actions := map[string]worker.Action{}
	for name, c := range cases {
		if c.action != nil {
			actions[name] = func(ctx context.Context, call *worker.Call) error {
				call.Reward("gems", amount.New(1))
				return c.action(ctx, call)
			}
		}
	}
	w.start(bothRoles, withActions(actions))
	for name, c := range cases {
		reply, err := w.Player("p").Call(w.Context(), name, nil)
		require.Error(w, err, name)
		assert.Equal(w, c.want, reply.Error.Code, name)
		assert.NotContains(w, reply.Error.Message, "secret", name)
	}
	assert.Empty(w, w.logged("p", ""))
}
