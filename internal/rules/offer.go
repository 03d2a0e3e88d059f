package rules

import (
	"maps"
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// offers are redeemed for a reward: by the player, or as the backend's award. How often is in offer_use.go.
type offers struct{ inertItem }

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
	if d.isPaidFor() {
		return d.redeemMany(offer, amount.New(d.request.Purchase.Quantity))
	}
	if d.request.Count == "" || d.request.Count == "1" {
		return d.redeemNext(offer, one)
	}
	if refusal := d.checkOffered(offer); refusal != nil {
		return refusal
	}
	wanted, refusal := d.wantedRedemptions(offer)
	if refusal != nil {
		return refusal
	}
	return d.redeemMany(offer, wanted)
}

func (d *decision) checkOffered(offer *game.Offer) *wire.Error {
	if refusal := d.checkOfferOpen(offer); refusal != nil {
		return refusal
	}
	return d.checkUnlocked()
}

func (d *decision) wantedRedemptions(offer *game.Offer) (amount.Amount, *wire.Error) {
	if refusal := d.readCount(); refusal != nil {
		return zero, refusal
	}
	isUnbounded := !hasCost(offer) && offer.Cooldown == 0 && offer.Allowance().Count == 0
	switch {
	case isUnbounded && d.event.Count.Cmp(one) > 0:
		return zero,
			refuse(wire.ErrAtLimit, "%s has no cost, limit or cooldown, so it is redeemed one at a time", offer.ID)
	case isUnbounded:
		return one, nil
	case !d.blindCount.IsZero():
		// Should a draw stand in the way of a later redemption, those before it stay. A refusal would undo the draw.
		d.request.Count = wire.CountMax
		return d.blindCount, nil
	case d.by != "": // each counts as a try
	case isTrade(d.in, offer) && d.request.Count == wire.CountMax:
		return amount.Ceiling(), nil
	case isTrade(d.in, offer):
		return d.event.Count, nil
	}
	wanted, refusal := d.wantedSingly(amount.Ceiling())
	return amount.New(wanted), refusal
}

// redeemMany applies one redemption after another, and sums them up in the event.
func (d *decision) redeemMany(offer *game.Offer, wanted amount.Amount) *wire.Error {
	total := d.event
	total.Count = zero
	for report := total.Report; total.Count.Cmp(wanted) < 0; report = nil {
		d.event = event.Event{
			Type: total.Type, Instance: total.Instance, Item: total.Item, By: d.by, Device: total.Device,
			Report: report,
		}
		if refusal := d.redeemNext(offer, wanted.Sub(total.Count)); refusal != nil {
			if refusal = d.stopShort(total.Count, refusal); refusal != nil {
				return refusal
			}
			break
		}
		d.apply(&d.event)
		addStep(&total, &d.event)
	}
	if total.Count.Cmp(one) == 0 {
		total.Count, total.Steps = zero, nil
	} else if len(offer.Reset) == 0 && isOrderless(&total) {
		total.Steps = nil
	}
	d.event, d.isApplied = total, true
	return nil
}

// redeemNext decides one redemption or, for a trade, as many of those wanted as would be accepted.
// A refusal changes nothing.
func (d *decision) redeemNext(offer *game.Offer, wanted amount.Amount) *wire.Error {
	if d.isPaidFor() {
		return d.redeemPaidFor(offer)
	}
	if refusal := d.checkOffered(offer); refusal != nil {
		return refusal
	}
	if refusal := d.checkUse(offer); refusal != nil {
		return refusal
	}
	var absence amount.Map
	if offer.Double {
		absence = d.in.Known(lastAbsence(d.in, d.event.Report))
	}
	if offer.Double && absence == nil {
		return refuse(wire.ErrNothingToDouble, "there is no absence that earned something and has not been doubled")
	}
	price, reward := game.FlatPrice(offer, d.in), workOut(d.in, offer.Reward, offer.RewardFormulas)
	if !d.Player.isFirstEdition() && givesNothing(d.in, offer, price, reward) {
		return refuse(wire.ErrAtLimit, "there is no room for anything that %s gives", offer.ID)
	}
	if refusal := d.checkDraws(reward); refusal != nil {
		return refusal
	}
	if refusal := d.charge(price, one); refusal != nil || d.isDry {
		return refusal
	}
	if wanted.Cmp(one) > 0 && isTrade(d.in, offer) {
		d.event.Count = wanted.Min(mostTrades(d.in, offer, price))
		d.event.Spent, reward = multiplied(d.event.Spent, d.event.Count), multiplied(reward, d.event.Count)
	}
	reward = d.draw(&d.event, d.in, reward)
	d.warpAndDouble(offer, absence)
	d.resetAndReward(offer, reward)
	return nil
}

func hasCost(offer *game.Offer) bool { return len(offer.Cost)+len(offer.CostFormulas) > 0 }

// givesNothing reports whether an offer would take a price for a reward of which nothing fits.
func givesNothing(in *Instance, offer *game.Offer, price game.Bundle, reward amount.Map) bool {
	hasReward := len(offer.Reward)+len(offer.RewardFormulas) > 0
	if len(price) == 0 || !hasReward || offer.Warp > 0 || offer.Double || len(offer.Reset) > 0 {
		return false
	}
	for id := range reward {
		if isTable(in.Content.Item(id)) {
			return false
		}
	}
	gained, items := fitReward(in, reward, price.Map())
	return len(gained)+len(items) == 0
}

// isTrade reports whether an offer only turns a constant cost of currencies into other currencies.
func isTrade(in *Instance, offer *game.Offer) bool {
	isOther := func(e game.Entry) bool { return !isCurrency(in.Content.Item(e.ID)) }
	isPaid := func(e game.Entry) bool { return indexOf(offer.Cost, e.ID) >= 0 }
	return len(offer.Cost) > 0 && offer.CostFormulas == nil && offer.RewardFormulas == nil && offer.When == nil &&
		offer.Warp == 0 && !offer.Double && len(offer.Reset) == 0 && !slices.ContainsFunc(offer.Cost, isOther) &&
		!slices.ContainsFunc(offer.Reward, isOther) && !slices.ContainsFunc(offer.Reward, isPaid)
}

// mostTrades returns how many of a trade would be accepted, given that one would.
func mostTrades(in *Instance, offer *game.Offer, price game.Bundle) amount.Amount {
	goesInto := func(each, whole amount.Amount) amount.Amount {
		return one.Times(new(big.Int).Quo(whole.Millionths(), each.Millionths()))
	}
	most := amount.Ceiling()
	if len(offer.Reward) > 0 {
		most = zero // until the last currency of the reward is full
	}
	for id, each := range offer.Reward.Map() {
		def := in.Content.Item(id).(*game.Currency)
		room := in.Limits().Max(def).Sub(in.Quantity(def))
		if fill := goesInto(each, room.Add(each).Sub(millionths(1))); fill.Cmp(most) > 0 {
			most = fill
		}
	}
	for _, part := range price {
		most = most.Min(goesInto(part.Amount, in.Quantity(in.Content.Item(part.ID))))
	}
	use, now := in.Offers[offer.ID], in.player.At
	if offer.Cooldown > 0 {
		most = most.Min(amount.New(charges(offer, use, now)))
	}
	if limit := offer.Allowance(); limit.Count > 0 {
		most = most.Min(amount.New(usesLeft(limit, use, now)))
	}
	return most
}

func multiplied(each amount.Map, count amount.Amount) (all amount.Map) {
	for id, n := range each {
		all.Add(id, n.Times(count.Units()))
	}
	return all
}

func (d *decision) warpAndDouble(offer *game.Offer, absence amount.Map) {
	if offer.Warp == 0 && !offer.Double {
		return
	}
	d.event.Warp, d.event.Doubled = offer.Warp, offer.Double
	before := maps.Clone(d.in.EarnedSince)
	putBack := setAside(d.in, d.event.Spent)
	d.Stepper.Warp(d.in.ID, offer.Warp)
	putBack()
	d.creditAll(d.in, absence)
	if protocol.IsActivity(&d.event) { // a player's own action starts the next report afresh anyway
		return
	}
	for id, earned := range d.in.EarnedSince {
		d.event.Windfall.Add(id, earned.Sub(before[id]))
	}
}

// setAside keeps a warp from using up its own cost, which is taken after it.
func setAside(in *Instance, cost amount.Map) (putBack func()) {
	var aside amount.Map
	for id, n := range cost {
		if in.Content.UserOf(id) != nil {
			aside.Add(id, n)
			in.Balances[id] = in.Balances[id].Sub(n)
		}
	}
	return func() { in.Balances.AddAll(aside) }
}

// resetAndReward puts an offer's reset into the event, and what fits of its reward after that and the cost.
func (d *decision) resetAndReward(offer *game.Offer, reward amount.Map) {
	e, in, spent := &d.event, d.in, d.event.Spent
	if len(offer.Reset) > 0 || e.Taken != nil {
		addBalanceResets(e, in, offer.Reset)
		// Either may lower a level or a max, so a copy of the player goes through both.
		d.Meter.spend(len(offer.Reset) * (itemCost + entryCost*(len(in.Levels)+len(in.Goals))))
		p := d.Meter.Clone(d.Player)
		defer Recycle(p)
		c := &change{Event: e, player: p, in: p.Instance(in.ID)}
		c.At = p.At
		_ = c.post() // the cost has been checked
		c.take()
		c.resetItems(offer.Reset)
		in, spent = c.in, nil
	}
	var currency amount.Map
	currency, e.Items = fitReward(in, reward, spent)
	if offer.Earns {
		e.Earned = currency
	} else {
		e.Gained.AddAll(currency)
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
	noteUse(c, offer)
	if len(offer.Reset) > 0 {
		c.resetItems(offer.Reset)
	}
}

func (offers) reset(in *Instance, item game.Item, _ int64) { delete(in.Offers, item.(*game.Offer).ID) }

func (offers) hasState(in *Instance, id string) bool { return has(in.Offers, id) }

func (offers) rename(in *Instance, from, to string) { move(in.Offers, from, to) }

func (offers) quantity(in *Instance, item game.Item) amount.Amount {
	return timesRedeemed(in.Offers[item.(*game.Offer).ID])
}

func (offers) isGivable() bool { return false }

func (offers) purchase(item game.Item) wire.Action {
	if item.(*game.Offer).Backend {
		return wire.Award
	}
	return wire.Redeem
}

func (offers) wares(found []ware, p *Player, in *Instance) []ware {
	for _, offer := range in.Content.Offers {
		w, limit := ware{id: offer.ID, price: game.FlatPrice(offer, in)}, offer.Allowance()
		if offer.RewardFormulas != nil || len(w.price) > 0 {
			reward := workOut(in, offer.Reward, offer.RewardFormulas)
			w.isAtLimit = givesNothing(in, offer, w.price, reward)
			if offer.RewardFormulas != nil {
				w.reward = showReward(reward)
			}
		}
		if limit.Count > 0 && limit.Per == "" && usesLeft(limit, in.Offers[offer.ID], p.At) == 0 {
			w.isAtLimit = true
		}
		found = append(found, w)
	}
	return found
}

func (offers) show(view *wire.Instance, _ *Player, in *Instance) {
	for _, offer := range in.Content.Offers {
		put(&view.Offers, offer.ID, showOffer(in, offer))
	}
	view.LastAbsence = shownAbsence(in)
}

func (offers) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	start := len(t)
	t = t.Open("offers")
	for _, offer := range in.Content.Offers {
		shown := showOffer(in, offer)
		t = t.Open(offer.ID).MaybeInt("ready", shown.Ready)
		if shown.Left != nil {
			t = t.Int("left", *shown.Left)
		}
		if !shown.Redeemed.IsZero() {
			t = t.Amount("redeemed", shown.Redeemed)
		}
		if shown.Charges != nil {
			t = t.Int("charges", *shown.Charges)
		}
		t = t.MaybeInt("resets", shown.Resets).MaybeInt("streak", shown.Streak).MaybeInt("recharges", shown.Recharges)
		t = t.MaybeTrue("closed", shown.Closed).MaybeInt("closes", shown.Closes).Close()
	}
	return t.CloseOrDrop(start).MaybeAmounts("last_absence", shownAbsence(in))
}

// shownAbsence returns what doubling would give, if any offer doubles.
func shownAbsence(in *Instance) amount.Map {
	if !slices.ContainsFunc(in.Content.Offers, func(offer *game.Offer) bool { return offer.Double }) {
		return nil
	}
	return in.Known(in.LastAbsence)
}
