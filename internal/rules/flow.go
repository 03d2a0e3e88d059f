package rules

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// flows work a little at every tick, and may use currencies up. flow_network.go works their ticks out, and
// flow_chain.go has those that are made.
type flows struct{ inert }

func (flows) decider(action wire.Action, item game.Item) decider {
	if def, ok := item.(*game.Generator); ok && def.Mode == game.ModeFlow &&
		(action == wire.Start || action == wire.Stop) {
		return switchFlow
	}
	return nil
}

func switchFlow(d *decision) *wire.Error {
	def := d.item.(*game.Generator)
	switch isStopped := d.in.Generators[def.ID].Stopped; {
	case !def.Stoppable:
		return refuse(wire.ErrNotForSale, "%s is not stoppable", def.ID)
	case d.request.Action == wire.Start && !isStopped:
		return refuse(wire.ErrAlreadyRunning, "%s is not stopped", def.ID)
	case d.request.Action == wire.Stop && isStopped:
		return refuse(wire.ErrNotRunning, "%s is stopped", def.ID)
	}
	return nil
}

func (flows) applier(t event.Type, item game.Item) applier {
	if def, ok := item.(*game.Generator); ok && def.Mode == game.ModeFlow &&
		(t == event.Started || t == event.Stopped) {
		return applyFlowSwitched
	}
	return nil
}

func applyFlowSwitched(c *change) {
	g := c.in.Generators[c.Item]
	g.Stopped = c.Type == event.Stopped
	c.in.Generators[c.Item] = g
}

// phase returns the time that ticks are counted from: the player's clock or, in a warp, its own.
func (p *passage) phase() int64 {
	if p.isWarp {
		return p.stretch.WarpedFor
	}
	return p.from
}

// ticks returns how many the flows work in the passage.
func (p *passage) ticks() int64 {
	if p.isCapped {
		return 0
	}
	tick := p.run.Player.Rules.Tick
	return (p.phase()+p.length())/tick - p.phase()/tick
}

// untilTick returns how far into the passage its n-th tick falls.
func (p *passage) untilTick(n int64) int64 {
	tick := p.run.Player.Rules.Tick
	return (p.phase()/tick+n)*tick - p.phase()
}

// isStore reports whether a flow uses a currency. Its balance is then the network's to work out.
func isStore(in *Instance, currency string) bool {
	user := in.Content.UserOf(currency)
	return user != nil && user.Mode == game.ModeFlow
}

// storeResult is what has become of such a currency.
type storeResult struct {
	*account
	level
}

func (flows) produce(p *passage) {
	if len(p.in.Content.Flows) == 0 || p.run.Replaying || p.ticks() == 0 {
		return
	}
	if p.stretch.networks[p.in.ID] == nil {
		put(&p.stretch.networks, p.in.ID, newNetwork(p.in, p.turnover, p.run.Meter))
	}
	n := p.stretch.networks[p.in.ID]
	isAsked := func(a account) bool { return p.only == "" || a.id == p.only }
	if !slices.ContainsFunc(n.accounts, isAsked) {
		return
	}
	for i, after := range n.after(p.ticks()) {
		switch a := &n.accounts[i]; {
		case !isAsked(*a):
		case a.isStore:
			p.stores = append(p.stores, storeResult{a, after})
		default:
			p.pay(game.Bundle{{ID: a.id, Amount: after.earned}}, big.NewInt(1))
		}
	}
}

func (flows) book(p *passage) {
	r, in := p.run, p.in
	for _, store := range p.stores {
		r.Player.Earn(in, store.id, store.earned, zero)
		tally(&r.produced, in.ID, store.id, store.earned)
		r.consume(in, store.id, store.used)
		if r.KeepsPeaks {
			in.Balances[store.id] = store.peak
		}
		if store.filledAt > 0 && store.max.Cmp(amount.Ceiling()) < 0 {
			r.noteFilled(in, store.id, min(p.from+p.untilTick(store.filledAt), p.end()))
		}
		if store.ranOutAt > 0 {
			r.noteRanOut(in, store.id, min(p.from+p.untilTick(store.ranOutAt), p.end()))
		}
		hasTurned := store.trough.Cmp(store.max) < 0 && store.peak.Cmp(store.max) >= 0
		p.turned = p.turned || hasTurned && r.StopsWhenFull
	}
}

// tickAhead works out the next tick of an instance's flows, and changes nothing.
func tickAhead(in *Instance) (*network, []level) {
	n := newNetwork(in, func(i int) *game.Turnover { return turnover(in, i, in.player.At) }, nil)
	levels := slices.Clone(n.checkpoints[0].levels)
	n.tick(levels, 1, newBlock(levels, 0))
	return n, levels
}

// nextTick returns what the flows that are not made will earn and use in it.
func nextTick(in *Instance) (earned, used game.Bundle) {
	n, levels := tickAhead(in)
	for i, a := range n.accounts {
		earned = append(earned, game.Entry{ID: a.id, Amount: levels[i].earned})
		used = append(used, game.Entry{ID: a.id, Amount: levels[i].used})
	}
	return earned, used
}

// nextShares returns each running flow's share of the next tick.
func nextShares(in *Instance) (shares map[string]*amount.Amount) {
	if len(in.Content.Flows) == 0 {
		return nil
	}
	for _, i := range in.Content.Flows {
		if id := in.Content.Generators[i].ID; in.Generators[id].Running {
			put(&shares, id, new(one))
		}
	}
	n, _ := tickAhead(in)
	for _, f := range n.flows {
		shares[f.id] = new(f.share.floor(one))
	}
	return shares
}
