package rules

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// Chance is what a player's draws and drops depend on. It is the player's and not an instance's, so that nothing
// which is reset, closed or opened twice can start it over.
type Chance struct {
	// Seed is secret. A player has one from their first record under rules with tables or drops.
	Seed string `json:"seed,omitempty"`
	// Draws is by "content.table", and Cycles by "instance.generator".
	Draws  map[string]Draws `json:"draws,omitempty"`
	Cycles amount.Map       `json:"cycles,omitempty"`
}

// EnsureSeed gives the player a seed if their rules need one and they have none, and reports whether it did.
func (r *Run) EnsureSeed() bool {
	p := r.Player
	if p.Chance.Seed != "" || r.NewSeed == nil || p.Erased || !slices.ContainsFunc(p.Rules.Contents, hasChance) {
		return false
	}
	r.seed = r.NewSeed()
	p.Chance.Seed = r.seed
	return true
}

func hasChance(c *game.Content) bool {
	return len(c.Tables) > 0 || slices.ContainsFunc(c.Generators, func(g *game.Generator) bool {
		return len(g.Drops) > 0
	})
}

// roll returns the n-th number of a named series, from 0 to just under a limit. Stored records depend on its digits.
func (c *Chance) roll(series string, n, limit *big.Int) *big.Int {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", c.Seed, series, n))
	number := new(big.Int).SetBytes(digest[:])
	return number.Rem(number, limit)
}
