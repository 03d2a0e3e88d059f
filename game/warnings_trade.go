package game

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
)

// trade is a way to turn one currency into another, at once and without limit.
type trade struct {
	by       reviewer
	offer    *Offer
	from, to Item
	// gain is the logarithm of what one unit becomes. It decides only a warning, so a float will do.
	gain float64
}

// reviewTrades looks for a trade, or a loop of them, that ends with more than it began, under all discounts.
func reviewTrades(reviewers []reviewer) {
	const remedy = "give it a cooldown or a daily_limit"
	var trades []trade
	for _, r := range reviewers {
		for _, offer := range r.Offers {
			switch {
			case !offer.isUnlimited() || len(offer.Cost) == 0 || offer.CostFormulas != nil || offer.holdsItselfBack():
			case exceeds(offer.Reward, FlatPrice(offer, everything{})):
				r.warnf(offer, "gives back more than it costs, without limit; %s", remedy)
			case len(offer.Cost) == 1:
				trades = append(trades, tradesOf(r, offer)...)
			}
		}
	}
	if loop := gainfulLoop(trades); loop != nil {
		var names []string
		for _, t := range loop {
			names = append(names, t.offer.ID)
		}
		loop[0].by.warnf(loop[0].offer, "begins a loop of trades that ends with more than it began: %s; %s",
			strings.Join(names, ", then "), remedy)
	}
}

// exceeds reports whether a reward gives back all of a cost, and more.
func exceeds(reward, cost Bundle) bool {
	rest := reward.Map()
	for _, part := range cost {
		if rest[part.ID].Cmp(part.Amount) < 0 {
			return false
		}
		rest[part.ID] = rest[part.ID].Sub(part.Amount)
	}
	return slices.ContainsFunc(reward, func(given Entry) bool { return !rest[given.ID].IsZero() })
}

func tradesOf(r reviewer, offer *Offer) (trades []trade) {
	cost := FlatPrice(offer, everything{})[0]
	net := cost.Amount.Sub(offer.Reward.Map()[cost.ID])
	for _, given := range offer.Reward {
		if given.ID != cost.ID && !given.Amount.IsZero() && !net.IsZero() {
			gain := logarithm(given.Amount) - logarithm(net)
			trades = append(trades, trade{r, offer, r.Item(cost.ID), r.Item(given.ID), gain})
		}
	}
	return trades
}

func logarithm(a amount.Amount) float64 {
	var mantissa big.Float
	exponent := new(big.Float).SetInt(a.Millionths()).MantExp(&mantissa)
	fraction, _ := mantissa.Float64()
	return math.Log2(fraction) + float64(exponent)
}

// gainfulLoop returns a loop whose gains add up to more than 0, or nil. It is the Bellman-Ford algorithm.
func gainfulLoop(trades []trade) []trade {
	const rounding, longestLoop = 1e-9, 64
	best, last := map[Item]float64{}, map[Item]int{}
	var improved Item
	for range longestLoop + 1 {
		improved = nil
		for i, t := range trades {
			if gain := best[t.from] + t.gain; gain > best[t.to]+rounding {
				best[t.to], last[t.to], improved = gain, i, t.to
			}
		}
		if improved == nil {
			return nil
		}
	}
	// Go back along the best trades until one comes again.
	var path []int
	for i, ok := last[improved]; ok; i, ok = last[trades[i].from] {
		at := slices.Index(path, i)
		if at < 0 {
			path = append(path, i)
			continue
		}
		path = path[at:]
		slices.Reverse(path)
		first := slices.Index(path, slices.Min(path))
		var loop []trade
		for _, i := range slices.Concat(path[first:], path[:first]) {
			loop = append(loop, trades[i])
		}
		return loop
	}
	return nil
}
