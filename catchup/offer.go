package catchup

import (
	"maps"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

// redeem decides both a player's redeem and the backend's award.
func (r *run) redeem(in *projector.Instance, request wire.Request, e *event.Event) *wire.Error {
	item := in.Content.Item(request.Item)
	offer, ok := item.(*game.Offer)
	if !ok {
		return wrongItem(request, item, "an offer")
	}
	if offer.Backend && request.Action != wire.Award {
		return refuse(wire.ErrNotForSale, "only the backend redeems %s", offer.ID)
	}
	if refusal := r.checkUnlocked(in, offer, offer.ID); refusal != nil {
		return refusal
	}
	if refusal := r.checkUse(in.Offers[offer.ID], offer, e); refusal != nil {
		return refusal
	}
	absence := in.LastAbsence
	if e.Report != nil && e.Report.AwaySince != nil {
		absence = e.Report.Earned
	}
	if absence = in.Known(absence); offer.Double && absence == nil {
		return refuse(wire.ErrNothingToDouble, "there is no absence that earned something and has not been doubled")
	}
	if refusal := r.charge(in, offer.Cost, one, e); refusal != nil {
		return refusal
	}
	e.Warp, e.Doubled = offer.Warp, offer.Double
	before := maps.Clone(in.EarnedSince)
	if r.warp(in.ID, offer.Warp); offer.Double {
		r.credit(in, absence)
	}
	for id, earned := range in.EarnedSince {
		if request.Action == wire.Award { // a player's own action starts the next report afresh anyway
			e.Windfall.Add(id, earned.Sub(before[id]))
		}
	}
	r.give(in, offer.Reward, e)
	return nil
}

// checkUse applies an offer's cooldown and daily limit.
func (r *run) checkUse(use projector.Offer, offer *game.Offer, e *event.Event) *wire.Error {
	now := r.player.At
	switch {
	case use.Ready > now:
		return refuse(wire.ErrCoolingDown, "%s is ready again in %s", offer.ID, duration.Format(use.Ready-now))
	case offer.DailyLimit == 0:
	case use.Resets <= now:
		e.Until = r.player.Rules.NextDay(now)
	case use.Used < offer.DailyLimit:
		e.Until = use.Resets
	default:
		return refuse(wire.ErrAtLimit, "%s is limited to %d a day, and the next day begins in %s", offer.ID, offer.DailyLimit, duration.Format(use.Resets-now))
	}
	return nil
}

func (r *run) finish(in *projector.Instance, request wire.Request, e *event.Event) *wire.Error {
	item := in.Content.Item(request.Item)
	def, ok := item.(*game.Timer)
	if !ok {
		return wrongItem(request, item, "a timer")
	}
	if def.Finish == nil {
		return refuse(wire.ErrNotForSale, "%s cannot be finished early", def.ID)
	}
	t, running := in.Timers[def.ID]
	if !running {
		return refuse(wire.ErrNotRunning, "%s is not running", def.ID)
	}
	return r.charge(in, def.Finish.Price(t.Ends-r.player.At), one, e)
}
