package rules

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// offers are redeemed for a reward: by the player, or as the backend's award.
type offers struct{ inertItem }

// Offer is how an offer has been used.
type Offer struct {
	// Ready is when its cooldown ends.
	Ready int64 `json:"ready,omitempty"`
	// Used counts the redemptions of the day that ends at Resets.
	Used   int64 `json:"used,omitempty"`
	Resets int64 `json:"resets,omitempty"`
}

func (offers) decider(action wire.Action, item game.Item) decider {
	if _, ok := item.(*game.Offer); ok && (action == wire.Redeem || action == wire.Award) {
		return redeem
	}
	return nil
}

func redeem(d *decision) *wire.Error {
	offer := d.item.(*game.Offer)
	if offer.Backend && d.request.Action != wire.Award {
		return refuse(wire.ErrNotForSale, "only the backend redeems %s", offer.ID)
	}
	if refusal := d.checkUnlocked(); refusal != nil {
		return refusal
	}
	if refusal := checkUse(d, offer); refusal != nil {
		return refusal
	}
	absence := d.in.Known(lastAbsence(d.in, d.event.Report))
	if offer.Double && absence == nil {
		return refuse(wire.ErrNothingToDouble, "there is no absence that earned something and has not been doubled")
	}
	price := game.FlatPrice(offer, d.in)
	if !d.Player.isFirstEdition() && givesNothing(d.Player, d.in, offer, price) {
		return refuse(wire.ErrAtLimit, "there is no room for anything that %s gives", offer.ID)
	}
	if refusal := d.charge(price, one); refusal != nil {
		return refusal
	}
	warpAndDouble(d, offer, absence)
	d.Player.addReward(&d.event, d.in, offer.Reward)
	return nil
}

// givesNothing reports whether an offer would take a price for a reward of which nothing fits.
func givesNothing(p *Player, in *Instance, offer *game.Offer, price game.Bundle) bool {
	if len(price) == 0 || len(offer.Reward) == 0 || offer.Warp > 0 || offer.Double {
		return false
	}
	trial := event.Event{Spent: price.Map()}
	p.addReward(&trial, in, offer.Reward)
	return len(trial.Gained)+len(trial.Items) == 0
}

// checkUse applies an offer's cooldown and daily limit.
func checkUse(d *decision, offer *game.Offer) *wire.Error {
	now, use := d.Player.At, d.in.Offers[offer.ID]
	switch {
	case use.Ready > now:
		return refuse(wire.ErrCoolingDown, "%s is ready again in %s", offer.ID, duration.Format(use.Ready-now))
	case offer.DailyLimit == 0:
	case use.Resets <= now:
		d.event.Until = d.Player.Rules.NextDay(now)
	case use.Used < offer.DailyLimit:
		d.event.Until = use.Resets
	default:
		return refuse(wire.ErrAtLimit, "%s is limited to %d a day, and the next day begins in %s",
			offer.ID, offer.DailyLimit, duration.Format(use.Resets-now))
	}
	return nil
}

func warpAndDouble(d *decision, offer *game.Offer, absence amount.Map) {
	d.event.Warp, d.event.Doubled = offer.Warp, offer.Double
	before := maps.Clone(d.in.EarnedSince)
	d.Stepper.Warp(d.in.ID, offer.Warp)
	if offer.Double {
		d.creditAll(d.in, absence)
	}
	if d.request.Action != wire.Award { // a player's own action starts the next report afresh anyway
		return
	}
	for id, earned := range d.in.EarnedSince {
		d.event.Windfall.Add(id, earned.Sub(before[id]))
	}
}

func (offers) applier(t event.Type, _ game.Item) applier {
	if t == event.Redeemed || t == event.Awarded {
		return applyRedemption
	}
	return nil
}

func applyRedemption(c *change) {
	offer, ok := c.item.(*game.Offer)
	if !ok {
		return
	}
	use := c.in.Offers[offer.ID]
	use.Ready = c.At + offer.Cooldown
	if c.Until != use.Resets {
		use.Used, use.Resets = 0, c.Until
	}
	use.Used++
	if c.in.Offers == nil {
		c.in.Offers = map[string]Offer{}
	}
	c.in.Offers[offer.ID] = use
}

func (offers) hasState(in *Instance, id string) bool { return has(in.Offers, id) }

func (offers) rename(in *Instance, from, to string) { move(in.Offers, from, to) }

func (offers) isGivable() bool { return false }

func (offers) purchase(item game.Item) wire.Action {
	if item.(*game.Offer).Backend {
		return wire.Award
	}
	return wire.Redeem
}

func (offers) wares(found []ware, p *Player, in *Instance) []ware {
	for _, offer := range in.Content.Offers {
		price := game.FlatPrice(offer, in)
		found = append(found, ware{id: offer.ID, price: price, isAtLimit: givesNothing(p, in, offer, price)})
	}
	return found
}

func (offers) show(view *wire.Instance, p *Player, in *Instance) {
	if len(in.Content.Offers) == 0 {
		return
	}
	view.Offers = make(map[string]wire.Offer, len(in.Content.Offers))
	for _, offer := range in.Content.Offers {
		view.Offers[offer.ID] = showOffer(offer, in.Offers[offer.ID], p.At)
	}
	view.LastAbsence = shownAbsence(in)
}

func (offers) write(t jsonout.Text, p *Player, in *Instance) jsonout.Text {
	start := len(t)
	t = t.Open("offers")
	for _, offer := range in.Content.Offers {
		shown := showOffer(offer, in.Offers[offer.ID], p.At)
		t = t.Open(offer.ID).MaybeInt("ready", shown.Ready)
		if shown.Left != nil {
			t = t.Int("left", *shown.Left)
		}
		t = t.MaybeInt("resets", shown.Resets).Close()
	}
	return t.CloseOrDrop(start).MaybeAmounts("last_absence", shownAbsence(in))
}

func showOffer(offer *game.Offer, use Offer, now int64) (shown wire.Offer) {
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
	shown.Left = &left
	if left == 0 {
		shown.Ready = max(shown.Ready, use.Resets)
	}
	return shown
}

// shownAbsence returns what doubling would give, if any offer doubles.
func shownAbsence(in *Instance) amount.Map {
	if !slices.ContainsFunc(in.Content.Offers, func(offer *game.Offer) bool { return offer.Double }) {
		return nil
	}
	return in.Known(in.LastAbsence)
}
