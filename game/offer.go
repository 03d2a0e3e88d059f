package game

import "go.yaml.in/yaml/v4"

// maxRedemptions bounds an offer's limit and its charges.
const maxRedemptions = 1_000_000

// Offer is an item that is redeemed for a reward.
type Offer struct {
	Base
	Cost   Bundle `json:"cost,omitempty"`
	Reward Bundle `json:"reward,omitempty"`
	// Cooldown and DailyLimit are 0 for none.
	Cooldown   int64 `json:"cooldown,omitempty"`
	DailyLimit int64 `json:"daily_limit,omitempty"`
	// Backend says that a player cannot redeem it.
	Backend bool `json:"backend,omitempty"`
	// Warp is how long generators run at once, and Double credits the last absence again.
	Warp   int64 `json:"warp,omitempty"`
	Double bool  `json:"double,omitempty"`

	CostFormulas   Formulas `json:"cost_formulas,omitempty"`
	RewardFormulas Formulas `json:"reward_formulas,omitempty"`
	// Limit is one that is not for each day. Allowance gives either.
	Limit Limit `json:"limit,omitzero"`
	// Charges is how many redemptions it holds, or 0 for 1.
	Charges  int64     `json:"charges,omitempty"`
	Schedule *Schedule `json:"schedule,omitempty"` // nil if it is always open
	// Earns has the currencies of its reward count as earned.
	Earns bool `json:"earns,omitempty"`
	// Reset lists the items that it returns to their installed state, with tags spelt out.
	Reset []string `json:"reset,omitempty"`
	// Products lists its ids in stores. NonConsumable says that one is bought once, and can be restored.
	Products      []Product `json:"products,omitempty"`
	NonConsumable bool      `json:"non_consumable,omitempty"`
}

// Limit is how often an offer can be redeemed. A Count of 0 is no limit.
type Limit struct {
	Count int64 `json:"count"`
	// Per is "" for a limit that holds until the offer is reset.
	Per Period `json:"per,omitempty"`
}

// Kind returns "offer".
func (*Offer) Kind() string { return "offer" }

// Allowance returns the offer's limit, whichever key gave it.
func (o *Offer) Allowance() Limit {
	if o.DailyLimit > 0 {
		return Limit{o.DailyLimit, PeriodDay}
	}
	return o.Limit
}

func (o *Offer) flatCost() (Bundle, Formulas) { return o.Cost, o.CostFormulas }

func (c contentParser) parseOffer(o *Offer, n node) {
	f := c.itemFields(o, n,
		"cost", "reward", "cooldown", "charges", "limit", "daily_limit", "schedule", "backend", "warp", "double",
		"earns", "reset", "requires", "when", "products", "consumable",
	)
	cost := c.parseCost(f.optional("cost"), &place{owner: o.ID, readsAnything: true})
	o.Cost, o.CostFormulas = cost.fixed, cost.formulas
	reward := c.parseReward(f.optional("reward"), o)
	o.Reward, o.RewardFormulas = reward.fixed, reward.formulas
	o.Cooldown = f.optional("cooldown").optionalDuration()
	o.Warp = f.optional("warp").optionalDuration()
	o.Backend = f.optional("backend").flag()
	o.Double = f.optional("double").flag()
	o.Earns = f.optional("earns").flag()
	o.Reset = c.parseReset(o, f.optional("reset"))
	c.parseProducts(o, f)
	o.parseCharges(f.optional("charges"))
	o.parseLimit(f.optional("limit"), f.optional("daily_limit"))
	if schedule := f.optional("schedule"); schedule.present() {
		o.Schedule = c.parseSchedule(schedule)
	}
	c.parseBase(&o.Base, f, cost)
}

func (o *Offer) parseCharges(n node) {
	if charges := n.upTo(maxRedemptions, 1); charges > 1 {
		o.Charges = charges
	}
	if n.present() && o.Cooldown == 0 {
		n.forbidf("charges need a cooldown, after which one comes back; for a fixed number of uses, write limit")
	}
}

func (o *Offer) parseLimit(limit, daily node) {
	switch {
	case limit.present() && daily.present():
		daily.failf("an offer has a limit or a daily_limit, not both")
	case daily.present():
		o.DailyLimit = daily.upTo(maxRedemptions, 1)
	case limit.present() && limit.Kind == yaml.MappingNode:
		f := limit.fields("count", "per")
		o.Limit = Limit{f.required("count").upTo(maxRedemptions, 1), parsePeriod(f.optional("per"))}
	case limit.present():
		o.Limit.Count = limit.upTo(maxRedemptions, 1)
	}
	if o.Limit.Per == PeriodDay {
		o.DailyLimit, o.Limit = o.Limit.Count, Limit{}
	}
}

// isUnlimited reports whether a player may redeem it as often as they can pay.
func (o *Offer) isUnlimited() bool { return !o.Backend && o.Cooldown == 0 && o.Allowance().Count == 0 }
