package bots

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// mostPurchases bounds those of one look.
const mostPurchases = 100

// shopper spends in one content during one look. It wants what pays for itself soonest, counted from now.
type shopper struct {
	*solo
	content *game.Content
	income  income
	// done holds what it will not try again, and saved the currencies that it keeps for something better.
	done  map[purchase]bool
	saved map[string]bool
}

// purchase names an option.
type purchase struct {
	attempt
	// units is set for a lot that is weighed as one purchase, and manager for one that ends with that upgrade.
	units   int64
	manager string
}

// option is a move with a price.
type option struct {
	move
	key purchase
	// wait is the seconds until it is affordable, and payback those from then until it has paid for itself.
	wait, payback float64
	// hasMerit says that the payback is measured, and not assumed.
	hasMerit bool
}

func (s *solo) invest(c *game.Content) error {
	shop := &shopper{solo: s, content: c, done: map[purchase]bool{}, saved: map[string]bool{}}
	for range mostPurchases {
		shop.income = s.estimate(s.player, c)
		if s.rhythm.hasOutgrown(shop.income, s.measuredAt[c]) {
			maps.DeleteFunc(s.gains, func(key purchase, _ gain) bool { return key.content == c.ID })
			s.measuredAt[c] = shop.income
		}
		best, found := shop.choose()
		if !found {
			break
		}
		if err := shop.buy(best); err != nil {
			return err
		}
	}
	return nil
}

// choose returns the best option that is affordable, and takes nothing that a better one is being saved for.
func (s *shopper) choose() (best option, found bool) {
	options := s.options()
	clear(s.saved)
	s.progress.forgetSaving(s.content.ID)
	for {
		options = slices.DeleteFunc(options, s.takesSavings)
		if best, found = s.best(options); !found || best.wait == 0 {
			return best, found
		}
		s.saveFor(best)
		options = slices.DeleteFunc(options, func(o option) bool { return o.key == best.key })
	}
}

func (s *shopper) takesSavings(o option) bool {
	for id := range o.price {
		if s.saved[id] {
			return true
		}
	}
	return false
}

// saveFor keeps what an option lacks, unless it cannot be had in this visit and the store will fill anyway.
func (s *shopper) saveFor(o option) {
	var earning float64
	for id, lacks := range s.lacking(o.price) {
		s.saved[id] = s.saved[id] || o.wait <= s.rhythm.left || !s.income.overflows(id)
		earning = max(earning, s.rhythm.timeToEarn(roughly(lacks), s.income.earned[id].minus(s.income.used[id])))
	}
	s.progress.noteSaving(s.content.ID, o.request.Item, earning)
}

// best weighs only the options that could win, which are in order of their wait.
func (s *shopper) best(options []option) (best option, found bool) {
	for {
		found = false
		for _, o := range options {
			if found && o.wait >= best.wait+best.payback {
				break
			}
			if s.weigh(&o); !math.IsInf(o.payback, 1) && (!found || o.wait+o.payback < best.wait+best.payback) {
				best, found = o, true
			}
		}
		if !found || !s.gains[best.key].isStale {
			return best, found
		}
		delete(s.gains, best.key)
	}
}

// options lists what can be had now or by waiting, soonest first.
func (s *shopper) options() (options []option) {
	in := s.player.State().Instances[s.content.ID]
	for _, m := range s.contents[s.content.ID].offered(in) {
		if !slices.Contains(purchases, m.kind) || !s.wants(s.content, in, m) {
			continue
		}
		m.request.Count = ""
		single := option{move: m, key: purchase{attempt: attempt{s.content.ID, m.request.Item, m.kind}}}
		for _, o := range append(s.lots(single, in), single) {
			if o.wait = s.waitFor(o.price); !math.IsInf(o.wait, 1) && !s.done[o.key] {
				options = append(options, o)
			}
		}
	}
	slices.SortStableFunc(options, func(a, b option) int {
		return cmp.Or(cmp.Compare(a.wait, b.wait), cmp.Compare(a.kind, b.kind))
	})
	return options
}

var purchases = []kind{buyFirstUnit, buyUpgrade, startTimer, finishTimer, buyBoost, trade, buyUnits}

func (s *shopper) quantity(id string) amount.Amount {
	return s.player.Instance(s.content.ID).Quantity(s.content.Item(id))
}

func (s *shopper) lacking(price amount.Map) (lacks amount.Map) {
	for id, cost := range price {
		lacks.Add(id, cost.Sub(s.quantity(id)))
	}
	return lacks
}

// waitFor is infinite if nothing brings in what is lacking, or the store cannot hold it.
func (s *shopper) waitFor(price amount.Map) (wait float64) {
	limits := s.player.Instance(s.content.ID).Limits()
	for id, lacks := range s.lacking(price) {
		currency, ok := s.content.Item(id).(*game.Currency)
		if !ok || price[id].Cmp(limits.Max(currency)) > 0 {
			return math.Inf(1)
		}
		wait = max(wait, s.rhythm.timeToEarn(roughly(lacks), s.income.net(id)), math.SmallestNonzeroFloat64)
	}
	return s.rhythm.untilPresent(wait)
}

func (s *shopper) buy(o option) error {
	if o.kind == buyUnits && o.key.units == 0 {
		o.request.Count = s.handful(o)
	}
	meetsPrice := false
	if o.kind == trade {
		o.request.Count, meetsPrice = s.tradesNeeded(o)
	}
	accepted, err := s.make(s.content, o.move)
	if accepted && err == nil && o.key.manager != "" {
		_, err = s.make(s.content, o.hire())
	}
	isRepeatable := o.kind == buyUpgrade || o.kind == buyUnits && o.hasMerit || meetsPrice
	s.done[o.key] = !accepted || !isRepeatable
	if !accepted {
		return err
	}
	if o.hasMerit {
		s.progress.noteMerit(s.content.ID, o.key.item, o.key.manager)
	}
	upgrade, _ := s.content.Item(o.request.Item).(*game.Upgrade)
	for key, g := range s.gains {
		g.isStale = true
		isTarget := upgrade != nil && targets(upgrade, key.item)
		if key.item == o.key.item || isTarget || o.kind == buyFirstUnit && len(g.rises) == 0 {
			delete(s.gains, key)
		} else {
			s.gains[key] = g
		}
	}
	return err
}

func targets(u *game.Upgrade, generator string) bool {
	return slices.ContainsFunc(u.Effects, func(e game.Effect) bool { return slices.Contains(e.Target, generator) })
}
