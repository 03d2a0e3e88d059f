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
		state.Instances[in.ID] = p.shownInstance(in)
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

func (in *Instance) shownGenerators(now int64) map[string]wire.Generator {
	shown := make(map[string]wire.Generator, len(in.Content.Generators))
	for i, def := range in.Content.Generators {
		g, rate := in.Generators[def.ID], in.Rate(i)
		shown[def.ID] = wire.Generator{
			Count: g.Count, Price: in.GeneratorPrice(i).Map(), Payout: in.shownPayout(i, now).Map(),
			Speed: millionths(rate.Speed), Cycle: def.Cycle, Progress: millionths(g.Progress),
			Running: g.Running, Automated: rate.Automated, Held: in.Known(g.Held),
		}
	}
	return shown
}

func millionths(n int64) amount.Amount { return amount.FromMillionths(big.NewInt(n)) }

func (in *Instance) shownUpgrades() map[string]wire.Upgrade {
	shown := make(map[string]wire.Upgrade, len(in.Content.Upgrades))
	for i, def := range in.Content.Upgrades {
		price := in.UpgradePrice(i)
		upgrade := wire.Upgrade{Level: in.Levels[def.ID], Price: price.Map()}
		if price != nil && upgrade.Price == nil {
			upgrade.Price = amount.Map{}
		}
		shown[def.ID] = upgrade
	}
	return shown
}

func (p *Player) shownInstance(in *Instance) wire.Instance {
	content, now := in.Content, p.At
	state := wire.Instance{
		Content: content.ID, LastActivity: in.LastActivity, Away: in.AwayAt <= now,
		Balances: shown(content.Currencies, in.Balances), Earned: in.Known(in.Earned), PrestigeGain: in.PrestigeGain(),
		Generators: in.shownGenerators(now), Upgrades: in.shownUpgrades(),
		Boosts: map[string]wire.Boost{}, Timers: map[string]wire.Timer{},
	}
	p.addEconomy(&state, in)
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

// shownPayout returns what a cycle of the content's i-th generator would pay now.
func (in *Instance) shownPayout(i int, now int64) game.Bundle {
	def, payout := in.Content.Generators[i], in.Rate(i).Payout
	if in.AwayAt <= now {
		payout = in.Rate(i).AwayPayout
	}
	if def.Fed {
		payout = slices.Clone(payout)
		for j := range payout {
			payout[j].Amount = payout[j].Amount.Times(in.Generators[def.ID].Count.Units()).Capped()
		}
	}
	return payout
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
