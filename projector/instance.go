package projector

import (
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

var one = amount.New(1)

// Instance is a running copy of a content.
type Instance struct {
	ID        string `json:"id"`
	ContentID string `json:"content"`
	// Content is nil while the rules lack it. The instance then does nothing.
	Content      *game.Content `json:"-"`
	LastActivity int64         `json:"last_activity"`
	// AwayAt is when the instance went away, or will unless the player acts.
	AwayAt   int64      `json:"away_at"`
	Balances amount.Map `json:"balances"`
	Earned   amount.Map `json:"earned"`
	// Prestiged is the sum of what prestiges have gained.
	Prestiged amount.Amount `json:"prestiged"`
	// EarnedSince and ExpiredSince count from the last activity, for the report.
	EarnedSince  amount.Map           `json:"earned_since"`
	ExpiredSince amount.Map           `json:"expired_since"`
	Generators   map[string]Generator `json:"generators"`
	Levels       map[string]int64     `json:"levels"`
	// Boosts holds the sorted ends of each active boost. The slices are never changed in place.
	Boosts map[string][]int64 `json:"boosts"`
	Timers map[string]Timer   `json:"timers"`
	// KnownTimers lists, in order, every timer that was ever installed, so that
	// one which is removed and returns does not start itself a second time.
	KnownTimers []string `json:"known_timers"`
	// Ends is when a limited-time event ends, or 0.
	Ends int64 `json:"ends,omitempty"`
	// Goals holds those that are reached.
	Goals  map[string]bool  `json:"goals,omitempty"`
	Offers map[string]Offer `json:"offers,omitempty"`
	// LastAbsence is what doubling would give. It is never changed in place.
	LastAbsence amount.Map `json:"last_absence,omitempty"`

	// Caches, in the order of the content's lists. nil is an entry to work out again.
	limits          *game.Limits
	rates           []*game.Rate
	generatorPrices []game.Bundle
	upgradePrices   []game.Bundle
}

// Generator is the state of a generator.
type Generator struct {
	Count amount.Amount `json:"count"`
	// Priced is the start plus the units bought. Units that were given do not raise the price.
	Priced amount.Amount `json:"priced"`
	// Progress is in millionths of a millisecond.
	Progress int64 `json:"progress,omitempty"`
	Running  bool  `json:"running,omitempty"`
	// Held is the payout of HeldCycles cycles. It is never changed in place.
	Held       amount.Map    `json:"held,omitempty"`
	HeldCycles amount.Amount `json:"held_cycles,omitzero"`
}

// Timer is the present interval of a running timer.
type Timer struct {
	Start int64 `json:"start"`
	Ends  int64 `json:"ends"`
	// Waiting marks a refill timer whose currency is full. It has no interval.
	Waiting bool `json:"waiting,omitempty"`
}

func (in *Instance) bind(content *game.Content) {
	in.Content, in.limits = content, nil
	if content != nil {
		in.rates = make([]*game.Rate, len(content.Generators))
		in.generatorPrices = make([]game.Bundle, len(content.Generators))
		in.upgradePrices = make([]game.Bundle, len(content.Upgrades))
	}
}

// forgetEffects drops all that was worked out from the effects in force.
func (in *Instance) forgetEffects() {
	in.limits = nil
	clear(in.rates)
	clear(in.generatorPrices)
	clear(in.upgradePrices)
}

// Quantity implements game.Holdings for the instance's own items.
func (in *Instance) Quantity(item game.Item) amount.Amount {
	switch item := item.(type) {
	case *game.Currency:
		return in.Balances[item.ID]
	case *game.Generator:
		return in.Generators[item.ID].Count
	case *game.Upgrade:
		return amount.New(in.Levels[item.ID])
	case *game.Boost:
		return amount.New(int64(len(in.Boosts[item.ID])))
	case *game.Goal:
		if in.Goals[item.ID] {
			return one
		}
	case *game.Timer:
		if _, running := in.Timers[item.ID]; running {
			return one
		}
	}
	return amount.Amount{}
}

// Rate returns the rate of the content's i-th generator.
func (in *Instance) Rate(i int) *game.Rate {
	if in.rates[i] == nil {
		in.rates[i] = in.Content.Rate(in.Content.Generators[i], in, in.Limits())
	}
	return in.rates[i]
}

// GeneratorPrice returns the price of one more of the content's i-th
// generator, or nil if there is none to buy.
func (in *Instance) GeneratorPrice(i int) game.Bundle {
	if def := in.Content.Generators[i]; in.generatorPrices[i] == nil && def.Cost != nil {
		if n := in.Generators[def.ID].Priced; !def.Room(n).IsZero() {
			in.generatorPrices[i] = def.Discounted(in).Price(n, one)
		}
	}
	return in.generatorPrices[i]
}

// UpgradePrice returns the price of the next level of the content's i-th
// upgrade, or nil if there is none to buy.
func (in *Instance) UpgradePrice(i int) game.Bundle {
	if def := in.Content.Upgrades[i]; in.upgradePrices[i] == nil && def.Cost != nil && in.Levels[def.ID] < def.MaxLevel {
		in.upgradePrices[i] = def.Discounted(in).Price(amount.New(in.Levels[def.ID]), one)
	}
	return in.upgradePrices[i]
}

// PrestigeGain returns what a prestige would give now.
func (in *Instance) PrestigeGain() amount.Amount {
	prestige := in.Content.Prestige
	if prestige == nil {
		return amount.Amount{}
	}
	return prestige.Total(in.Earned[prestige.From]).Sub(in.Prestiged)
}
