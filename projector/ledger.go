package projector

import (
	"errors"
	"fmt"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// Earn notes that an instance's generators and timers credited an amount of a
// currency, and earned more that spilled over the ceiling.
func (p *Player) Earn(in *Instance, currency string, credited, spilled amount.Amount) {
	p.setBalance(in, currency, p.Balance(in, currency).Add(credited))
	earned := credited.Add(spilled)
	in.Earned.Add(currency, earned)
	in.EarnedSince.Add(currency, earned)
}

func (p *Player) postProduction(e *event.Event) error {
	found := 0
	for _, in := range p.Instances {
		produced, ok := e.Produced[in.ID]
		if ok {
			found++
		}
		for currency, credited := range produced {
			p.Earn(in, currency, credited, amount.Amount{})
		}
		for currency, spilled := range e.Spilled[in.ID] {
			p.Earn(in, currency, amount.Amount{}, spilled)
		}
	}
	if found != len(e.Produced) {
		return errors.New("an instance that is not open produced")
	}
	return nil
}

// post books what the event itself paid, reset and gave. in is nil for an
// event that has no instance.
func (p *Player) post(in *Instance, e *event.Event) error {
	for _, debits := range []amount.Map{e.Spent, e.Lost} {
		for currency, debit := range debits {
			balance := p.Balance(in, currency)
			if balance.Cmp(debit) < 0 {
				return fmt.Errorf("it takes %s %s from a balance of %s", debit, currency, balance)
			}
			p.setBalance(in, currency, balance.Sub(debit))
		}
	}
	for currency, gain := range e.Gained {
		p.setBalance(in, currency, p.Balance(in, currency).Add(gain))
	}
	return nil
}

func (p *Player) setBalance(in *Instance, currency string, balance amount.Amount) {
	p.purse(in, currency)[currency] = balance
	if in != nil && in.Content != nil {
		if def, ok := in.Content.Item(currency).(*game.Currency); ok && len(def.Effects) > 0 {
			clear(in.rates)
		}
	}
}
