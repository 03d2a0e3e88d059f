package rules

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// isPaidFor reports whether an award is of what the player has paid money for. No limit, lock or max stands in the
// way of that, as the store has their money whatever the game says.
func (d *decision) isPaidFor() bool {
	return d.request.Action == wire.Award && d.request.Purchase != nil && !d.request.Purchase.Ad
}

// redeemPaidFor decides one redemption of those.
func (d *decision) redeemPaidFor(offer *game.Offer) *wire.Error {
	reward := workOut(d.in, offer.Reward, offer.RewardFormulas)
	if refusal := d.checkDraws(reward); refusal != nil {
		return refusal
	}
	d.notePeriod(offer)
	var absence amount.Map
	if offer.Double {
		absence = d.in.Known(d.in.LastAbsence)
	}
	reward = d.draw(&d.event, d.in, reward)
	d.warpAndDouble(offer, absence)
	if len(offer.Reset) > 0 || offer.Earns {
		d.resetAndReward(offer, reward)
	} else {
		addGrant(&d.event, d.in, reward)
	}
	return nil
}
