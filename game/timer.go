package game

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Timer is an item that gives a reward at its end, or at every tick.
type Timer struct {
	Base
	Cost       Bundle `json:"cost,omitzero"` // nil if it is not for sale
	Duration   int64  `json:"duration"`
	Reward     Bundle `json:"reward,omitempty"`
	Continuous bool   `json:"continuous"`
	Repeat     bool   `json:"repeat"`
	Autostart  bool   `json:"autostart"`
	// Refill has it wait while the one currency of its reward is full. It implies Repeat.
	Refill bool    `json:"refill,omitempty"`
	Finish *Finish `json:"finish,omitempty"` // nil if it cannot be paid to end
	// Quiet has it publish no ticks and, if it repeats, wake nobody at its ends. No amount depends on it.
	Quiet bool `json:"quiet,omitempty"`
	// Only a timer that neither repeats nor is continuous has formulas.
	CostFormulas   Formulas `json:"cost_formulas,omitempty"`
	RewardFormulas Formulas `json:"reward_formulas,omitempty"`
	// Do is what a repeating timer tries at each end, in place of a reward, or nil.
	Do *Try `json:"do,omitempty"`
}

// Kind returns "timer".
func (*Timer) Kind() string { return "timer" }

// Finish is the price of ending a timer now.
type Finish struct {
	Cost Bundle `json:"cost"`
	// Per is the remaining time that Cost pays for, or 0 for all of it.
	Per int64 `json:"per,omitempty"`
}

// Price returns the price with so much time remaining.
func (f *Finish) Price(remaining int64) Bundle {
	if f.Per == 0 {
		return f.Cost
	}
	return scaled(f.Cost, fraction{big.NewInt((remaining + f.Per - 1) / f.Per), bigOne})
}

func (t *Timer) flatCost() (Bundle, Formulas) { return t.Cost, t.CostFormulas }

func (c contentParser) parseTimer(t *Timer, n node) {
	f := c.itemFields(t, n,
		"duration", "reward", "cost", "continuous", "repeat", "autostart", "refill", "quiet", "finish", "do",
		"keep", "requires", "when",
	)
	length := f.required("duration")
	t.Duration = length.duration(c.game.Tick)
	if err := duration.CheckMultiple(t.Duration, c.game.Tick); err != nil {
		length.forbidf("duration: %v", err)
	}
	t.Continuous = f.optional("continuous").flag()
	t.Repeat = f.optional("repeat").flag()
	t.Autostart = f.optional("autostart").flag()
	t.Refill = f.optional("refill").flag()
	t.Quiet = f.optional("quiet").flag()
	t.Repeat = t.Repeat || t.Refill
	var cost amounts
	if t.Continuous || t.Repeat {
		cost = c.parseCost(f.optional("cost"), nil)
		t.Reward = parseBundle(f.optional("reward"), func(p pair) amount.Amount {
			c.checkPaidOverTime(p.key, "a repeating or continuous timer")
			return p.value.amount(one)
		})
	} else {
		cost = c.parseCost(f.optional("cost"), &place{owner: t.ID, readsAnything: true})
		reward := c.parseReward(f.optional("reward"), t)
		t.Reward, t.RewardFormulas = reward.fixed, reward.formulas
	}
	t.Cost, t.CostFormulas = cost.fixed, cost.formulas
	if finish := f.optional("finish"); finish.present() {
		terms := finish.fields("cost", "per")
		t.Finish = &Finish{c.parseCost(terms.required("cost"), nil).fixed, terms.optional("per").optionalDuration()}
		if t.Continuous || t.Repeat {
			finish.forbidf("only a timer that neither repeats nor is continuous can be finished")
		}
	}
	if do := f.optional("do"); do.present() {
		t.Do = c.parseTry(t, do)
	}
	c.parseBase(&t.Base, f, cost)
}

// checkTimers makes sure that only a refill timer can fill its currency between two events.
func (c contentParser) checkTimers() {
	for _, t := range c.Timers {
		if !t.Refill {
			continue
		}
		var currency *Currency
		if len(t.Reward) == 1 && !t.Reward[0].Amount.IsZero() {
			currency, _ = c.items[t.Reward[0].ID].(*Currency)
		}
		if currency == nil || currency.Max.Cmp(amount.Ceiling()) == 0 || t.Continuous {
			c.keys[t].forbidf(
				"a refill timer is not continuous, and rewards exactly one currency of the content that has a max")
			continue
		}
		const why = "%q is refilled by the timer %q, so %s: " +
			"the instant at which it is full would have to be searched for"
		for _, g := range c.Generators {
			if g.paysOrDrops(currency.ID) {
				c.keys[g].forbidf(why, currency.ID, t.ID, "no generator may pay it")
			}
		}
		for _, other := range c.Timers {
			if other != t && (other.Repeat || other.Continuous) && other.Reward.has(currency.ID) {
				c.keys[other].forbidf(why, currency.ID, t.ID, "no other repeating or continuous timer may pay it")
			}
		}
		for _, e := range c.onLimits {
			if e.Max.has(currency.ID) && slices.ContainsFunc(e.counted, func(g *Generator) bool { return g.Fed }) {
				c.place(e).forbidf(why, currency.ID, t.ID, "no milestone that a chain reaches may raise its max")
			}
		}
	}
}
