package game

const maxLevel = 10_000

// Upgrade is an item whose effects apply once per level.
type Upgrade struct {
	Base
	Pricing
	MaxLevel int64    `json:"max_level"`
	Effects  []Effect `json:"effects,omitempty"`
}

// Kind returns "upgrade".
func (*Upgrade) Kind() string { return "upgrade" }

func (c contentParser) parseUpgrade(u *Upgrade, n node) {
	f := c.itemFields(u, n, "effects", "cost", "growth", "max_level", "keep", "requires", "when")
	u.Effects = c.parseEffects(f.optional("effects"), nil)
	cost := c.parsePricing(&u.Pricing, u, f)
	u.MaxLevel = f.optional("max_level").upTo(maxLevel, 1)
	c.parseBase(&u.Base, f, cost)
}
