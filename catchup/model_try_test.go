package catchup_test

import (
	"cmp"
	"strconv"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
)

func (in *modelInstance) triesLeft() int64 { return cmp.Or(in.Offline.Actions, 1000) - in.tries }

func (in *modelInstance) isOutOfTries() bool {
	needed := int64(1)
	for id := range in.timers {
		if do := in.Item(id).(*game.Timer).Do; do != nil && countsEach(in.Item(do.Item)) {
			count, _ := strconv.ParseInt(do.Count, 10, 64)
			needed = max(needed, count)
		}
	}
	return in.triesLeft() < needed
}

func countsEach(item game.Item) bool {
	switch def := item.(type) {
	case *game.Generator:
		return def.When != nil || def.CostFormulas != nil
	case *game.Upgrade:
		return def.When != nil || def.CostFormulas != nil
	case *game.Offer:
		return true
	case *game.Currency, *game.Boost, *game.Timer, *game.Goal, *game.Table:
	}
	return false
}

// try does what a timer does at one of its ends, first with no draw made. It replaces the instances.
func (m *model) try(instance string, def *game.Timer) {
	if in := m.instances[instance]; in.triesLeft() <= 0 || in.standsStill(m.now-1) {
		return
	}
	restore := m.restorer()
	m.isBlind = true
	code := m.instances[instance].actFor(def.Do)
	redeemed := m.blindCount
	restore()
	if code == accepted {
		m.blindCount = redeemed
		_ = m.instances[instance].actFor(def.Do) // no draw can stand in its way
	}
	m.blindCount, m.missing = 0, nil
}

func (in *modelInstance) actFor(do *game.Try) (code wire.Code) {
	m, r := in.model, wire.Request{Action: wire.Action(do.Action), Item: do.Item, Count: do.Count}
	if countsEach(in.Item(r.Item)) {
		if wanted, _ := strconv.ParseInt(r.Count, 10, 64); wanted > in.triesLeft() {
			return wire.ErrAtLimit
		}
		m.most = in.triesLeft()
		defer func() { m.most = 0 }()
	}
	before := in.done.get(r.Item)
	if r.Action == wire.Redeem {
		m.blindCount, code = in.redeem(r)
	} else {
		code = in.act(r, m.now)
	}
	in.wake(m.now)
	done := sub(in.done.get(r.Item), before)
	if r.Action == wire.Buy {
		in.boughtSince.add(r.Item, done)
	}
	if m.most == 0 {
		done = whole(1)
	}
	in.tries += units(done)
	return code
}
