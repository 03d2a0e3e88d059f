package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// What one call of a callback may publish.
const (
	maxNotices    = 16
	maxNoticeSize = 16 << 10
)

// Locator is a callback's only way to the player. It shows them at the instant
// of the call, before the timer's own reward, and is void once the callback returns.
type Locator struct {
	state    *wire.State
	instance string
	content  *game.Content
	timer    *game.Timer
	count    amount.Amount

	mu      sync.Mutex
	staged  amount.Map
	notices []wire.Notice
	// misuse is the first error of Reward or Publish. It fails the callback even
	// if ignored there, so that a reward is given whole or not at all.
	misuse error
}

// State returns the whole player. Changing it changes nothing else.
func (l *Locator) State() *wire.State { return l.state }

// Instance returns the id of the instance whose timer it is.
func (l *Locator) Instance() string { return l.instance }

// Count returns how many intervals ended in this call: 0 at a tick before the
// last, and above 1 where a repeating timer's ends were folded into one event.
func (l *Locator) Count() amount.Amount { return l.count }

// Quantity returns a currency's balance, a generator's count, an upgrade's
// level, a boost's active copies, or 1 for a running timer. Otherwise it is 0.
func (l *Locator) Quantity(item string) amount.Amount { return quantityIn(l.state, l.instance, item) }

func quantityIn(state *wire.State, instance, item string) amount.Amount {
	in := state.Instances[instance]
	if _, running := in.Timers[item]; running {
		return amount.New(1)
	}
	// An id has one kind, so at most one term is not 0.
	return state.Balances[item].Add(in.Balances[item]).Add(in.Generators[item].Count).
		Add(amount.New(in.Upgrades[item].Level + int64(len(in.Boosts[item].Ends))))
}

// Reward stages an amount of a currency, generator, upgrade or boost, or draws
// from a table, to be given like the timer's own reward. Only a timer that neither
// repeats nor is continuous may stage one. An error fails the callback.
func (l *Locator) Reward(item string, n amount.Amount) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer.Repeat || l.timer.Continuous {
		return l.fail(errors.New(
			"only the callback of a one-shot timer stages rewards; declare this one in the game file"))
	}
	switch def := l.content.Item(item).(type) {
	case nil:
		return l.fail(fmt.Errorf("%s has no item %q%s", l.content.ID, item, ident.Suggest(item, l.content.ItemIDs())))
	case *game.Timer, *game.Goal, *game.Offer:
		return l.fail(fmt.Errorf("a reward cannot name the %s %s", def.Kind(), item))
	case *game.Currency:
	case *game.Generator, *game.Upgrade, *game.Boost, *game.Table:
		if !n.IsWhole() {
			return l.fail(fmt.Errorf("the %s %s comes in whole units", def.Kind(), item))
		}
	}
	l.staged.Add(item, n)
	return nil
}

// Publish sends data, as JSON in a notice, on the player's live subject once
// the callback has succeeded and its event is stored. An error fails the callback.
func (l *Locator) Publish(data any) error {
	body, err := json.Marshal(data)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		return l.fail(err)
	}
	if len(body) > maxNoticeSize || len(l.notices) >= maxNotices {
		return l.fail(fmt.Errorf("a callback publishes at most %d notices of 16 KiB", maxNotices))
	}
	l.notices = append(l.notices, wire.Notice{
		Type: "notice", At: l.state.At, Instance: l.instance, Item: l.timer.ID, Data: body,
	})
	return nil
}

func (l *Locator) fail(err error) error {
	if l.misuse == nil {
		l.misuse = err
	}
	return err
}

// take returns what the callback left. Whatever it adds later is never seen.
func (l *Locator) take() (staged amount.Map, notices []wire.Notice, misuse error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	staged, notices = l.staged, l.notices
	l.staged, l.notices = nil, nil
	return staged, notices, l.misuse
}
