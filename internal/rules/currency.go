package rules

import (
	"errors"
	"fmt"
	"maps"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// currencies keeps the balances. They change only by an event's ledger, and by production.
type currencies struct{ inertItem }

func isCurrency(item game.Item) bool {
	_, is := item.(*game.Currency)
	return is
}

// Balance returns the balance of a currency of the instance, or of a shared one.
func (p *Player) Balance(in *Instance, currency string) amount.Amount {
	return p.balancesOf(in, currency)[currency]
}

// balancesOf returns the balances that a currency is among. in may be nil.
func (p *Player) balancesOf(in *Instance, currency string) amount.Map {
	if _, shared := p.Balances[currency]; shared || in == nil {
		return p.Balances
	}
	return in.Balances
}

func (p *Player) setBalance(in *Instance, currency string, balance amount.Amount) {
	p.balancesOf(in, currency)[currency] = balance
	if has(p.Balances, currency) {
		for each := range p.Active {
			each.forgetReadersOf(currency)
		}
		return
	}
	if in == nil || in.Content == nil {
		return
	}
	in.forgetReadersOf(currency)
	if def, ok := in.Content.Item(currency).(*game.Currency); ok && len(def.Effects) > 0 {
		clear(in.rates)
	}
}

// Earn notes that an instance's generators and timers credited an amount of a
// currency, and earned more that spilled over the ceiling.
//
// Deprecated: it serves the rules themselves.
func (p *Player) Earn(in *Instance, currency string, credited, spilled amount.Amount) {
	p.setBalance(in, currency, p.Balance(in, currency).Add(credited))
	earned := credited.Add(spilled)
	in.Earned.Add(currency, earned)
	in.EarnedSince.Add(currency, earned)
	noteSharedEarnings(p, in, currency, credited)
}

func (p *Player) consume(in *Instance, currency string, used amount.Amount) {
	p.setBalance(in, currency, in.Balances[currency].Sub(used))
	in.News.Consumed.Add(currency, used)
}

// consume takes what a flow or a repeat generator has used up.
func (r *Run) consume(in *Instance, currency string, used amount.Amount) {
	r.Player.consume(in, currency, used)
	tally(&r.consumed, in.ID, currency, used)
}

// postProduction books what a stored event says was produced and used up before it.
func (c *change) postProduction() error {
	found := 0
	for _, in := range c.player.Instances {
		produced, ok := c.Produced[in.ID]
		if ok {
			found++
		}
		for currency, credited := range produced {
			if in.ID == c.Instance { // that part comes after the cost and any reset
				credited = credited.Sub(c.Earned[currency])
			}
			c.player.Earn(in, currency, credited, zero)
		}
		for currency, spilled := range c.Spilled[in.ID] {
			c.player.Earn(in, currency, zero, spilled)
		}
		for currency, used := range c.Consumed[in.ID] {
			if balance := in.Balances[currency]; balance.Cmp(used) < 0 {
				return fmt.Errorf("it uses %s %s of a balance of %s", used, currency, balance)
			}
			c.player.consume(in, currency, used)
		}
	}
	if found != len(c.Produced) {
		return errors.New("an instance that is not open produced")
	}
	return nil
}

// post books what the event itself gave, paid and reset.
func (c *change) post() error {
	p := c.player
	for currency, gain := range c.Gained {
		p.setBalance(c.in, currency, p.Balance(c.in, currency).Add(gain))
	}
	for _, debits := range []amount.Map{c.Spent, c.Lost} {
		for currency, debit := range debits {
			balance := p.Balance(c.in, currency)
			if balance.Cmp(debit) < 0 {
				return fmt.Errorf("it takes %s %s from a balance of %s", debit, currency, balance)
			}
			p.setBalance(c.in, currency, balance.Sub(debit))
		}
	}
	return nil
}

// postEarned books a reward that counts as earned, and that no report counts so.
func (c *change) postEarned() {
	for currency, earned := range c.Earned {
		c.player.setBalance(c.in, currency, c.player.Balance(c.in, currency).Add(earned))
		c.in.Earned.Add(currency, earned)
		noteSharedEarnings(c.player, c.in, currency, earned)
	}
}

// earnedBefore returns what the instance had earned before the event's own reward. Call it once generators have
// settled: a fold books what they release at the start of the event, so that must count as before in a decision too.
func (c *change) earnedBefore(currency string) amount.Amount {
	return c.in.Earned[currency].Sub(c.Earned[currency])
}

// produce finds the millisecond in which each currency reaches its max, for the report.
func (currencies) produce(p *passage) {
	if p.only != "" || p.isWarp {
		return
	}
	for _, def := range p.in.Content.Currencies {
		if def.Max.Cmp(amount.Ceiling()) == 0 || !p.run.awaitsFilling(p.in, def.ID) || isStore(p.in, def.ID) {
			continue
		}
		room := p.in.Limits().Max(def).Sub(p.in.Balances[def.ID])
		fills := func(length int64) bool { return p.yield(def.ID, length).Cmp(room) >= 0 }
		if length := p.to - p.from; !room.IsZero() && fills(length) {
			p.run.noteFilled(p.in, def.ID, p.from+FirstTrue(length, length, fills))
		}
	}
}

func (currencies) book(p *passage) {
	for _, entry := range p.paid {
		p.credit(entry.ID, entry.Amount)
	}
}

func (p *passage) credit(id string, earned amount.Amount) {
	if p.run.credit(p.in, id, earned, p.end()) && p.run.StopsWhenFull {
		p.turned = true
	}
}

func (r *Run) creditAll(in *Instance, amounts amount.Map) {
	for id, earned := range amounts {
		r.credit(in, id, earned, r.Player.At)
	}
}

// credit adds to a balance as much as fits under its max, and reports whether that filled it.
func (r *Run) credit(in *Instance, id string, earned amount.Amount, at int64) (filled bool) {
	if r.Replaying {
		return false
	}
	currency := in.Content.Item(id).(*game.Currency)
	balance, limit := r.Player.Balance(in, id), in.Limits().Max(currency)
	credited := fitting(earned, balance, limit)
	var spilled amount.Amount
	if currency.Shared {
		spilled = earned.Sub(credited)
	}
	r.Player.Earn(in, id, credited, spilled)
	tally(&r.produced, in.ID, id, credited)
	tally(&r.spilled, in.ID, id, fitting(spilled, r.spilled[in.ID][id], amount.Ceiling()))
	filled = !credited.IsZero() && balance.Add(credited).Cmp(limit) >= 0 && currency.Max.Cmp(amount.Ceiling()) < 0
	if filled {
		r.noteFilled(in, id, at)
	}
	return filled
}

// TakeEarned returns what an instance has earned and used up since the last event or call. No event will then carry it.
func (r *Run) TakeEarned(instance string) (earned, consumed amount.Map) {
	earned, consumed = r.produced[instance], r.consumed[instance]
	earned.AddAll(r.spilled[instance])
	r.produced, r.spilled, r.consumed = nil, nil, nil
	return earned, consumed
}

// tally adds to an event's totals. They may pass the ceiling, as a flow can use up any amount again and again.
func tally(totals *map[string]amount.Map, instance, currency string, a amount.Amount) {
	if a.IsZero() {
		return
	}
	m := (*totals)[instance]
	put(&m, currency, m[currency].Add(a))
	put(totals, instance, m)
}

// fitting returns how much of n fits between a balance and a limit. That is
// mostly the ceiling, whose 3,000 digits are not worth a subtraction.
func fitting(n, balance, limit amount.Amount) amount.Amount {
	if balance.Add(n).Cmp(limit) <= 0 {
		return n
	}
	return limit.Sub(balance)
}

// underCeiling returns how much of a gain fits, where the currency's max does not apply.
func (p *Player) underCeiling(in *Instance, currency string, gain amount.Amount) amount.Amount {
	return fitting(gain, p.Balance(in, currency), amount.Ceiling())
}

// startValues returns the start values of the currencies that are not among the balances.
func startValues(definitions []*game.Currency, balances amount.Map) (values amount.Map) {
	for _, c := range definitions {
		if _, known := balances[c.ID]; !known {
			values.Add(c.ID, c.Start)
		}
	}
	return values
}

// install sets no start value, as that belongs in the ledger.
func (currencies) install(in *Instance, _ int64) {
	for _, def := range in.Content.Currencies {
		in.Balances[def.ID] = in.Balances[def.ID].Capped()
	}
}

func (currencies) hasState(in *Instance, id string) bool { return has(in.Balances, id) }

func (currencies) rename(in *Instance, from, to string) {
	move(in.Balances, from, to)
	move(in.Earned, from, to)
	in.EarnedBeforeRun = moved(in.EarnedBeforeRun, from, to)
}

func (currencies) quantity(in *Instance, item game.Item) amount.Amount {
	def := item.(*game.Currency)
	if def.Shared && in.player != nil {
		return in.player.Balances[def.ID]
	}
	return in.Balances[def.ID]
}

func (currencies) questions(game.Item) []wire.When { return []wire.When{wire.WhenFull} }

func (currencies) isComplete(p *Player, in *Instance, item game.Item) bool {
	def := item.(*game.Currency)
	return p.Balance(in, def.ID).Cmp(in.Limits().Max(def)) >= 0
}

func (currencies) show(view *wire.Instance, _ *Player, in *Instance) {
	view.Balances = showBalances(in.Content.Currencies, in.Balances)
	view.Earned = in.Known(in.Earned)
	view.Max = maps.Clone(in.Limits().Raised)
}

func showBalances(definitions []*game.Currency, balances amount.Map) amount.Map {
	shown := make(amount.Map, len(definitions))
	for _, c := range definitions {
		shown[c.ID] = balances[c.ID]
	}
	return shown
}

func (currencies) write(t jsonout.Text, _ *Player, in *Instance) jsonout.Text {
	t = writeBalances(t, in.Content.Currencies, in.Balances)
	t = writeKnown(t, in, "earned", in.Earned)
	return t.MaybeAmounts("max", in.Limits().Raised)
}

func writeBalances(t jsonout.Text, definitions []*game.Currency, balances amount.Map) jsonout.Text {
	t = t.Open("balances")
	for _, c := range definitions {
		t = t.Amount(c.ID, balances[c.ID])
	}
	return t.Close()
}
