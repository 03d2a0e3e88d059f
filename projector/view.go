package projector

import (
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// State returns the player as the protocol shows them. It shares nothing that can change.
func (p *Player) State() *wire.State {
	state := &wire.State{
		Player: p.ID, Version: p.Version, At: p.At, Rules: p.Rules.Hash,
		Balances:  shown(p.Rules.Currencies, p.Balances),
		Instances: make(map[string]wire.Instance, len(p.Instances)),
	}
	for in := range p.Active {
		instance := in.state(p.At)
		p.addEconomy(&instance, in)
		state.Instances[in.ID] = instance
	}
	return state
}

func shown(currencies []*game.Currency, balances amount.Map) amount.Map {
	m := make(amount.Map, len(currencies))
	for _, c := range currencies {
		m[c.ID] = balances[c.ID]
	}
	return m
}

// Known returns the entries for items that the instance's content has.
func (in *Instance) Known(m amount.Map) (known amount.Map) {
	for id, a := range m {
		if in.Content.Item(id) != nil {
			known.Add(id, a)
		}
	}
	return known
}

func (in *Instance) state(now int64) wire.Instance {
	content := in.Content
	state := wire.Instance{
		Content: content.ID, LastActivity: in.LastActivity, Away: in.AwayAt <= now,
		Balances: shown(content.Currencies, in.Balances), Earned: in.Known(in.Earned), PrestigeGain: in.PrestigeGain(),
		Generators: make(map[string]wire.Generator, len(content.Generators)),
		Upgrades:   make(map[string]wire.Upgrade, len(content.Upgrades)),
		Boosts:     map[string]wire.Boost{},
		Timers:     map[string]wire.Timer{},
	}
	for i, def := range content.Generators {
		g, rate := in.Generators[def.ID], in.Rate(i)
		payout := rate.Payout
		if state.Away {
			payout = rate.AwayPayout
		}
		state.Generators[def.ID] = wire.Generator{
			Count: g.Count, Price: in.GeneratorPrice(i).Map(), Payout: shownPayout(def, g, payout),
			Speed: amount.FromMillionths(big.NewInt(rate.Speed)), Cycle: def.Cycle,
			Progress: amount.FromMillionths(big.NewInt(g.Progress)),
			Running:  g.Running, Automated: rate.Automated, Held: in.Known(g.Held),
		}
	}
	for i, def := range content.Upgrades {
		price := in.UpgradePrice(i)
		upgrade := wire.Upgrade{Level: in.Levels[def.ID], Price: price.Map()}
		if price != nil && upgrade.Price == nil {
			upgrade.Price = amount.Map{}
		}
		state.Upgrades[def.ID] = upgrade
	}
	for _, def := range content.Boosts {
		if ends, active := in.Boosts[def.ID]; active {
			state.Boosts[def.ID] = wire.Boost{Ends: slices.Clone(ends)}
		}
	}
	for _, def := range content.Timers {
		if t, running := in.Timers[def.ID]; running && !t.Waiting {
			timer := wire.Timer{Ends: t.Ends}
			if def.Finish != nil {
				timer.Finish = amount.Map{}
				timer.Finish.AddAll(def.Finish.Price(t.Ends - now).Map())
			}
			state.Timers[def.ID] = timer
		}
	}
	return state
}

func shownPayout(def *game.Generator, g Generator, payout game.Bundle) (shown amount.Map) {
	if !def.Fed {
		return payout.Map()
	}
	for _, entry := range payout {
		shown.Add(entry.ID, entry.Amount.Times(g.Count.Units()))
	}
	return shown
}

func (p *Player) addEconomy(state *wire.Instance, in *Instance) {
	content := in.Content
	state.Ends, state.Max = in.Ends, maps.Clone(in.Limits().Raised)
	for _, goal := range content.Goals {
		if in.Goals[goal.ID] {
			state.Goals = append(state.Goals, goal.ID)
		}
	}
	if len(content.Offers) > 0 {
		state.Offers = make(map[string]wire.Offer, len(content.Offers))
	}
	for _, offer := range content.Offers {
		if state.Offers[offer.ID] = shownOffer(offer, in.Offers[offer.ID], p.At); offer.Double {
			state.LastAbsence = in.Known(in.LastAbsence)
		}
	}
	for _, id := range content.Lockable {
		if missing := p.Missing(in, content.Item(id)); missing != nil {
			if state.Locked == nil {
				state.Locked = map[string]amount.Map{}
			}
			state.Locked[id] = missing
		}
	}
}

func shownOffer(offer *game.Offer, use Offer, now int64) (shown wire.Offer) {
	if use.Ready > now {
		shown.Ready = use.Ready
	}
	if offer.DailyLimit == 0 {
		return shown
	}
	left := offer.DailyLimit
	if use.Resets > now {
		left, shown.Resets = max(left-use.Used, 0), use.Resets
	}
	if shown.Left = &left; left == 0 {
		shown.Ready = max(shown.Ready, use.Resets)
	}
	return shown
}
