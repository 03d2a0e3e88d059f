package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/projector"
)

const maxResultSize = 16 << 10

// Action is a studio's code for the custom action {"action": "call", "name": …}. It runs on the player's turn, once
// they are caught up.
//
// What it stages is carried out in one event, or not at all, and is stored there, so replay never calls it. If that
// write loses a race, it is called again, so it should act only through the call.
//
// To refuse the action, return an error from Refuse. With any other error, a panic, or once it has outlived the
// context, the player gets call_failed and the cause goes to the log.
type Action func(ctx context.Context, call *Call) error

// Refuse returns the error with which an Action is refused. The player gets both the code, which must be an id, and
// the message.
func Refuse(code wire.Code, format string, args ...any) error {
	return protocol.Refuse(code, format, args...)
}

// Call is an Action's only way to the player. It is void once the Action returns.
type Call struct {
	state    *wire.State
	instance string
	args     json.RawMessage

	mu     sync.Mutex
	staged event.Call
	// misuse is the first fault in what was staged. It fails the action.
	misuse error
}

// State returns the whole player, without what has been staged. Changing it changes nothing else.
func (c *Call) State() *wire.State { return c.state }

// Instance returns the id of the instance that the request names.
func (c *Call) Instance() string { return c.instance }

// Quantity is Locator.Quantity.
func (c *Call) Quantity(item string) amount.Amount { return quantityIn(c.state, c.instance, item) }

// Args decodes the request's args, which come from the player, as encoding/json does. Return its error, which refuses
// the action as bad_request.
func (c *Call) Args(into any) error {
	if c.args == nil {
		return nil
	}
	err := json.Unmarshal(c.args, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Refuse(wire.ErrBadRequest, "args: %s cannot be that %s", mismatch.Field, mismatch.Value)
	}
	if _, isOurs := errors.AsType[*json.InvalidUnmarshalError](err); err == nil || isOurs {
		return err
	}
	return Refuse(wire.ErrBadRequest, "args: %v", err)
}

// Pay stages a cost. If the player lacks any of what is staged, the action is refused as cannot_afford.
func (c *Call) Pay(item string, n amount.Amount) {
	c.stage(func() error { c.staged.Cost.Add(item, n); return nil })
}

// Reward stages an amount of a currency, generator, upgrade or boost, or draws from a table. The player gets what fits.
func (c *Call) Reward(item string, n amount.Amount) {
	c.stage(func() error { c.staged.Reward.Add(item, n); return nil })
}

// Write stages a key of the player's data, be it one that only the backend may write. nil removes it.
func (c *Call) Write(key string, value any) {
	text, err := json.Marshal(value)
	c.stage(func() error {
		if err != nil {
			return err
		}
		if c.staged.Data == nil {
			c.staged.Data = map[string]json.RawMessage{}
		}
		c.staged.Data[key], err = protocol.DataValue(key, text)
		return err
	})
}

// Return stages a result of up to 16 KiB as JSON, which the event carries to the client.
func (c *Call) Return(result any) {
	text, err := json.Marshal(result)
	c.stage(func() error {
		if len(text) > maxResultSize {
			return fmt.Errorf("the result has %d bytes; the limit is 16 KiB", len(text))
		}
		c.staged.Result = text
		return err
	})
}

func (c *Call) stage(change func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.misuse = cmp.Or(c.misuse, change())
}

// take returns what the code left. Whatever it adds later is never seen.
func (c *Call) take() (*event.Call, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	staged := c.staged
	c.staged = event.Call{}
	return &staged, c.misuse
}

// callName is how an action is listed among the callbacks. No timer's id has a space.
func callName(name string) string { return "call " + name }

// callAction is the catchup.Rules.Call of a turn.
func (t *turn) callAction(
	p *projector.Player, in *projector.Instance, request wire.Request,
) (*event.Call, *wire.Error) {
	action := t.config.Actions[request.Name]
	if action == nil {
		hint := ident.Suggest(request.Name, maps.Keys(t.config.Actions))
		return nil, protocol.Refuse(wire.ErrUnknownName, "there is no custom action %q%s", request.Name, hint)
	}
	if t.called > t.config.CallbackTimeout {
		return nil, protocol.Refuse(wire.ErrRateLimited, "the calls before it took too long; send it again")
	}
	call, began := &Call{state: p.State(), instance: in.ID, args: request.Args}, time.Now()
	err := t.contain(t.callbacks[callName(request.Name)], func(ctx context.Context) error { return action(ctx, call) })
	t.called += time.Since(began)
	if refusal, isRefusal := errors.AsType[*wire.Error](err); isRefusal && ident.Check(string(refusal.Code)) == nil {
		return nil, refusal
	}
	staged, misuse := call.take()
	err = cmp.Or(err, misuse)
	if err == nil {
		refusal := rules.CheckStaged(p.Rules, in.Content, staged)
		if refusal == nil {
			return staged, nil
		}
		err = errors.New(refusal.Message)
	}
	t.metrics.callbackFailures.WithLabelValues(kindOfFailure(err)).Inc()
	if t.metrics.faultLog.Allow() { // a player can cause any number
		t.config.Logger.Error("a custom action failed", "player", p.ID, "name", request.Name, "error", err)
	}
	return nil, protocol.Refuse(wire.ErrCallFailed, "%s failed, and changed nothing", request.Name)
}
