package game

const maxDailyLimit = 1_000_000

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
}

// Kind returns "offer".
func (*Offer) Kind() string { return "offer" }

func (o *Offer) flatCost() Bundle { return o.Cost }

func (c contentParser) parseOffer(o *Offer, n node) {
	f := itemFields(o, n, "cost", "reward", "cooldown", "daily_limit", "backend", "warp", "double", "requires")
	o.Cost = c.parseCost(f.optional("cost"))
	o.Reward = c.parseReward(f.optional("reward"))
	o.Cooldown = f.optional("cooldown").optionalDuration()
	o.Warp = f.optional("warp").optionalDuration()
	o.Backend = f.optional("backend").flag()
	o.Double = f.optional("double").flag()
	if limit := f.optional("daily_limit"); limit.present() {
		o.DailyLimit = limit.upTo(maxDailyLimit, 1)
	}
	c.parseBase(&o.Base, f, o.Cost)
}

// isUnlimited reports whether a player may redeem it as often as they can pay.
func (o *Offer) isUnlimited() bool { return !o.Backend && o.Cooldown == 0 && o.DailyLimit == 0 }
