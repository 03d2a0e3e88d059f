package rules

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// prices shows what the items that cost the same each time would cost now. Others show their own.
type prices struct{ inert }

// ware is such an item.
type ware struct {
	id    string
	price game.Bundle
	// isAtLimit says that it would give nothing now.
	isAtLimit bool
	// reward is set if it has a formula.
	reward amount.Map
}

func allWares(p *Player, in *Instance) []ware {
	found := make([]ware, 0, 8)
	for _, m := range Mechanics {
		found = m.wares(found, p, in)
	}
	return found
}

func atLimit(wares []ware) (ids []string) {
	for _, w := range wares {
		if w.isAtLimit {
			ids = append(ids, w.id)
		}
	}
	slices.Sort(ids)
	return ids
}

func rewards(wares []ware) (byID map[string]amount.Map) {
	for _, w := range wares {
		if w.reward != nil {
			put(&byID, w.id, w.reward)
		}
	}
	return byID
}

func (prices) show(view *wire.Instance, p *Player, in *Instance) {
	wares := allWares(p, in)
	view.Prices = map[string]amount.Map{}
	for _, w := range wares {
		if len(w.price) > 0 {
			view.Prices[w.id] = w.price.Map()
		}
	}
	view.AtLimit, view.Rewards = atLimit(wares), rewards(wares)
}

func (prices) write(t jsonout.Text, p *Player, in *Instance) jsonout.Text {
	wares, start := allWares(p, in), len(t)
	t = t.Open("prices")
	for _, w := range wares {
		t = openBundle(t, w.id, w.price).CloseOrDrop(len(t))
	}
	return t.CloseOrDrop(start).MaybeStrings("at_limit", atLimit(wares)).MaybeNested("rewards", rewards(wares))
}

// buyUnits buys on top of so many units or levels, with room for so many more.
func (d *decision) buyUnits(listed *game.Pricing, priced, room amount.Amount) *wire.Error {
	e := &d.event
	if refusal := d.readCount(); refusal != nil {
		return refusal
	}
	if listed.Cost == nil {
		return refuse(wire.ErrNotForSale, "%s is not for sale", e.Item)
	}
	if refusal := d.checkUnlocked(); refusal != nil {
		return refusal
	}
	if e.Count.Cmp(room) > 0 {
		return refuse(wire.ErrAtLimit, "there is room for %s more %s", room.Short(), e.Item)
	}
	if game.CountsSingly(d.item) {
		return d.buySingly(listed, priced, room)
	}
	pricing := listed.Discounted(d.in)
	if d.request.Count == wire.CountMax {
		// If not even one is affordable, the refusal below names the price of one.
		if most := pricing.Affordable(priced, room, d.holding); !most.IsZero() {
			e.Count = most
		}
	}
	if pricing.Hopeless(priced, e.Count) {
		return refuse(wire.ErrCannotAfford, "%s %s cost more than 1e3000", e.Count.Short(), e.Item)
	}
	return d.charge(pricing.Price(priced, e.Count), e.Count)
}

// buySingly buys an item whose price or when must be worked out for each unit.
func (d *decision) buySingly(listed *game.Pricing, priced, room amount.Amount) *wire.Error {
	wanted, refusal := d.wantedSingly(room)
	if refusal != nil {
		return refusal
	}
	// A when may read what the purchase changes, so a copy of the player goes through each unit.
	var trial *Run
	if wanted > 1 && game.BaseOf(d.item).When != nil {
		trial = d.forkBlind()
	}
	var total game.Bundle
	for bought := range wanted {
		count, price := amount.New(bought+1), unitPrice(d.in, listed, priced.Add(amount.New(bought)))
		total = sum(total, price)
		if d.isDry && trial == nil && bought > 0 && bought+1 < wanted {
			continue // a timer that affords the first unit waits for the price of them all
		}
		if trial != nil {
			refusal = checkUnlocked(trial.Player.Instance(d.in.ID), d.item)
		}
		if refusal == nil {
			refusal = d.charge(total, count)
		}
		if refusal != nil {
			return d.stopShort(amount.New(bought), refusal)
		}
		d.event.Count = count
		d.ChargeFormulas()
		if trial != nil {
			single := event.Event{Type: event.Bought, Instance: d.in.ID, Item: d.event.Item, Count: one}
			setCost(&single, d.in, price)
			trial.apply(&single)
		}
	}
	return nil
}

// unitPrice returns the price of one unit or level on top of so many, under the discounts in force.
func unitPrice(in *Instance, listed *game.Pricing, n amount.Amount) game.Bundle {
	return listed.Discounted(pricedAt{in, n}).Price(n, one)
}

// sum adds two prices of one item. The first may be nil.
func sum(a, b game.Bundle) game.Bundle {
	total := slices.Clone(b)
	for i := range a {
		total[i].Amount = total[i].Amount.Add(a[i].Amount)
	}
	return total
}

// holding returns how much the instance has of something that a cost names.
func (d *decision) holding(id string) amount.Amount { return d.in.Quantity(d.in.Content.Item(id)) }

// charge puts the price of count of the item into the event, if the player has that much.
func (d *decision) charge(price game.Bundle, count amount.Amount) *wire.Error {
	if refusal := d.checkAffords(price, count); refusal != nil {
		return refusal
	}
	setCost(&d.event, d.in, price)
	return nil
}

func (d *decision) checkAffords(price game.Bundle, count amount.Amount) *wire.Error {
	for _, part := range price {
		balance := d.holding(part.ID)
		if balance.Cmp(part.Amount) >= 0 {
			continue
		}
		d.lack = game.Entry{ID: part.ID, Amount: part.Amount.Sub(balance)}
		if d.by != "" { // nobody reads the message
			return &wire.Error{Code: wire.ErrCannotAfford}
		}
		cost, have := tellApart(part.Amount, balance)
		return refuse(wire.ErrCannotAfford, "%s %s cost %s %s; the balance is %s",
			count.Short(), d.event.Item, cost, part.ID, have)
	}
	return nil
}

func setCost(e *event.Event, in *Instance, price game.Bundle) {
	e.Spent, e.Taken = nil, nil
	for _, part := range price {
		if isCurrency(in.Content.Item(part.ID)) {
			e.Spent.Add(part.ID, part.Amount)
		} else {
			e.Taken.Add(part.ID, part.Amount)
		}
	}
}

// tellApart writes a cost and a lesser balance so that they do not look alike.
func tellApart(cost, balance amount.Amount) (string, string) {
	const readable = 24 // digits
	switch {
	case cost.Short() != balance.Short():
		return cost.Short(), balance.Short()
	case len(cost.String()) <= readable:
		return cost.String(), balance.String()
	}
	return cost.Short(), cost.Sub(balance).Short() + " less"
}
