package rules

import (
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// How often an offer can be redeemed: its schedule, charges and limit, and its streak.

// maxUsed keeps Offer.Used within its type. No limit is that high.
const maxUsed = 1e15

// Offer is how an offer has been used.
type Offer struct {
	// Ready is when its cooldown ends, and it has all of its charges.
	Ready int64 `json:"ready,omitempty"`
	// Used counts the redemptions of the period that ends at Resets.
	Used   int64 `json:"used,omitempty"`
	Resets int64 `json:"resets,omitempty"`
	// Total counts all redemptions, and Streak the periods in a row up to that of Resets. The first release kept
	// neither.
	Total  amount.Amount `json:"total,omitzero"`
	Streak int64         `json:"streak,omitempty"`
}

func timesRedeemed(use Offer) amount.Amount {
	if use.Total.IsZero() {
		return amount.New(use.Used)
	}
	return use.Total
}

// opening returns when an offer's schedule next allows it, from a time on, and when that ends or 0.
func opening(offer *game.Offer, now int64) (opens, closes int64) {
	if offer.Schedule == nil {
		return now, 0
	}
	start, end, ok := offer.Schedule.Occurrence(now)
	if !ok {
		return Never, 0
	}
	return max(start, now), end
}

func (d *decision) checkOfferOpen(offer *game.Offer) *wire.Error {
	switch opens, _ := opening(offer, d.Player.At); {
	case opens == d.Player.At || d.IgnoresSchedules || d.isDry:
		return nil
	case opens == Never:
		return refuse(wire.ErrNotOpen, "%s is over", offer.ID)
	default:
		return refuse(wire.ErrNotOpen, "%s next opens at %s", offer.ID,
			time.UnixMilli(opens).UTC().Format(time.RFC3339))
	}
}

// chargedAt returns from when an offer holds a charge.
func chargedAt(offer *game.Offer, use Offer) int64 {
	return use.Ready - max(offer.Charges-1, 0)*offer.Cooldown
}

// charges returns how many an offer with a cooldown holds.
func charges(offer *game.Offer, use Offer, now int64) int64 {
	lacking := (max(use.Ready-now, 0) + offer.Cooldown - 1) / offer.Cooldown
	return max(max(offer.Charges, 1)-lacking, 0)
}

// usesLeft returns the redemptions that an offer's limit still allows.
func usesLeft(limit game.Limit, use Offer, now int64) int64 {
	switch {
	case limit.Per == "":
		return limit.Count - timesRedeemed(use).UnitsUpTo(limit.Count)
	case use.Resets <= now:
		return limit.Count
	}
	return max(limit.Count-use.Used, 0)
}

// checkUse applies an offer's cooldown and limit, and notes the end of its period in the event.
func (d *decision) checkUse(offer *game.Offer) *wire.Error {
	now, use, limit := d.Player.At, d.in.Offers[offer.ID], offer.Allowance()
	if ready := chargedAt(offer, use); ready > now {
		return refuse(wire.ErrCoolingDown, "%s is ready again in %s", offer.ID, duration.Format(ready-now))
	}
	switch isUsedUp := limit.Count > 0 && usesLeft(limit, use, now) == 0; {
	case isUsedUp && limit.Per == "":
		return refuse(wire.ErrAtLimit, "%s is limited to %d", offer.ID, limit.Count)
	case isUsedUp:
		return refuse(wire.ErrAtLimit, "%s is limited to %d a %s, and the next %[3]s begins in %s",
			offer.ID, limit.Count, limit.Per, duration.Format(use.Resets-now))
	}
	d.notePeriod(offer)
	return nil
}

// notePeriod puts the end of the period of an offer's limit in the event.
func (d *decision) notePeriod(offer *game.Offer) {
	now, use, per := d.Player.At, d.in.Offers[offer.ID], offer.Allowance().Per
	switch {
	case per == "":
	case use.Resets <= now:
		d.event.Until = d.Player.Rules.Next(per, now)
	default:
		d.event.Until = use.Resets
	}
}

// streak returns the periods in a row in which an offer was redeemed, up to the present one or the last.
func streak(in *Instance, offer *game.Offer) int64 {
	p, use, per := in.player, in.Offers[offer.ID], offer.Allowance().Per
	if per == "" || use.Resets == 0 || use.Resets <= p.At && p.Rules.Next(per, use.Resets) <= p.At {
		return 0
	}
	return max(use.Streak, 1)
}

// streakWithPresent counts the present period, whether or not the offer has been redeemed in it yet.
func streakWithPresent(in *Instance, offer *game.Offer) int64 {
	if in.Offers[offer.ID].Resets > in.player.At {
		return streak(in, offer)
	}
	return streak(in, offer) + 1
}

// noteUse notes the redemptions of an event.
func noteUse(c *change, offer *game.Offer) {
	use, count := c.in.Offers[offer.ID], countOf(c.Event)
	if !c.player.isFirstEdition() {
		use.Total = timesRedeemed(use).Add(count).Capped()
		use.Streak = 0
		if c.Until != 0 {
			use.Streak = streakWithPresent(c.in, offer)
		}
	}
	use.Ready = max(use.Ready, c.At) + offer.Cooldown*count.UnitsUpTo(max(offer.Charges, 1))
	if c.Until != use.Resets {
		use.Used, use.Resets = 0, c.Until
	}
	use.Used = min(use.Used+count.UnitsUpTo(maxUsed), maxUsed)
	put(&c.in.Offers, offer.ID, use)
}

func showOffer(in *Instance, offer *game.Offer) wire.Offer {
	now, use, limit := in.player.At, in.Offers[offer.ID], offer.Allowance()
	shown := wire.Offer{Redeemed: timesRedeemed(use), Streak: streak(in, offer)}
	ready := max(chargedAt(offer, use), now)
	if offer.Charges > 1 {
		shown.Charges = new(charges(offer, use, now))
		if use.Ready > now {
			shown.Recharges = chargedAt(offer, use) + *shown.Charges*offer.Cooldown
		}
	}
	if limit.Count > 0 {
		shown.Left = new(usesLeft(limit, use, now))
		if limit.Per != "" && use.Resets > now {
			shown.Resets = use.Resets
		}
		if *shown.Left == 0 {
			ready = max(ready, shown.Resets)
		}
	}
	if opens, closes := opening(offer, now); opens == now {
		shown.Closes = closes
	} else {
		shown.Closed = true
	}
	if ready, _ = opening(offer, ready); ready > now && ready != Never {
		shown.Ready = ready
	}
	return shown
}
