package rules

import (
	"crypto/sha256"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// variants say which rules of a revision a player has. The first event and each change of rules name them.
type variants struct{ inert }

// Enrolment is a player's part in an experiment. Variant is "" for one whose variant was removed from it.
type Enrolment struct {
	Experiment string `json:"experiment,omitempty"`
	Variant    string `json:"variant,omitempty"`
}

// EnrolmentOf returns the one that an event names.
func EnrolmentOf(e *event.Event) Enrolment { return Enrolment{e.Experiment, e.Variant} }

// rulesIn returns the player's rules in a revision, given any of its variants.
func (e Enrolment) rulesIn(g *game.Game) *game.Game {
	if g.Experiment == nil {
		return g
	}
	if rules := g.Variant(e.Variant); rules != nil && e.Experiment == g.Experiment.ID {
		return rules
	}
	return g.Variant(game.Control)
}

// under returns the enrolment of a player who has played before, once other rules apply.
func (e Enrolment) under(next *game.Game, player string) Enrolment {
	experiment := next.Experiment
	switch {
	case experiment == nil:
		return Enrolment{}
	case experiment.ID == e.Experiment && next.Variant(e.Variant) == nil:
		return Enrolment{Experiment: e.Experiment}
	case experiment.ID == e.Experiment:
		return e
	case experiment.NewPlayers:
		return Enrolment{}
	}
	return enrol(next, player)
}

// VariantAfter returns the variant of some other rules that a player would get.
func VariantAfter(p *Player, next *game.Game) *game.Game {
	return p.Enrolment.under(next, p.ID).rulesIn(next)
}

// enrol picks a variant by a hash of the two ids, so that no experiment inherits the groups of another.
// Stored records depend on its digits.
func enrol(g *game.Game, player string) Enrolment {
	experiment := g.Experiment
	if experiment == nil {
		return Enrolment{}
	}
	const million = 1_000_000
	digest := sha256.Sum256([]byte(experiment.ID + " " + player))
	lot := amount.FromMillionths(new(big.Int).SetUint64(binary.BigEndian.Uint64(digest[:]) % million))
	var shares amount.Amount
	for _, v := range experiment.Variants {
		if shares = shares.Add(v.Share); lot.Cmp(shares) < 0 {
			return Enrolment{experiment.ID, v.ID}
		}
	}
	return Enrolment{experiment.ID, game.Control}
}

func (variants) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Pin {
		return pin
	}
	return nil
}

func pin(d *decision) *wire.Error {
	p, name := d.Player, d.request.Name
	experiment := p.Rules.Experiment
	if experiment == nil {
		return refuse(wire.ErrUnknownName, "the rules have no experiment")
	}
	if p.Rules.Variant(name) == nil {
		known := []string{game.Control}
		for _, v := range experiment.Variants {
			known = append(known, v.ID)
		}
		return refuse(wire.ErrUnknownName, "%s has no variant %q%s",
			experiment.ID, name, ident.Suggest(name, slices.Values(known)))
	}
	enrolment := Enrolment{experiment.ID, name}
	if p.Version == 0 {
		d.welcomeAs(enrolment, p.Rules)
		d.EnsureSeed()
	} else if enrolment.rulesIn(p.Rules) != p.Rules {
		d.changeTo(p.Revision, enrolment)
	}
	d.event.Experiment, d.event.Variant = experiment.ID, name
	return nil
}

func (variants) playerApplier(t event.Type) playerApplier {
	if t != event.Pinned {
		return nil
	}
	return func(c *change) error {
		c.player.Enrolment = EnrolmentOf(c.Event)
		return c.post()
	}
}

// shown is the enrolment as a state has it.
func (e Enrolment) shown() Enrolment {
	if e.Variant == "" {
		return Enrolment{}
	}
	return e
}
