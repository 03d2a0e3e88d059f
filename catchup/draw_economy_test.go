package catchup_test

import (
	"slices"
	"time"
)

// forSale is a section of items, some of which have requirements.
func (d gameDraw) forSale(ids []string, item func(id string) object) object {
	all := object{}
	for _, id := range ids {
		o, required := item(id), pick(d.t, d.required...)
		if cost, _ := o["cost"].(object); chance(d.t, 20) && required != id && cost[required] == nil {
			o["requires"] = object{required: pick(d.t, 1, 1, 2)}
		}
		all[id] = o
	}
	return all
}

// access gives a content that is not the first its conditions of entry.
func (d gameDraw) access(content object) object {
	t := d.t
	if chance(t, 30) {
		content["requires"] = pick(t, object{"main.q1": 1}, object{"gems": 21}, object{"main.g1": 2, "main.cash": 45},
			object{"main.t1": 1})
	}
	if chance(t, 15) {
		content["install"] = "backend"
	}
	if chance(t, 55) {
		start := time.UnixMilli(epoch + pick[int64](t, 0, 20, -15)).UTC()
		schedule := object{"start": start.Format(time.RFC3339Nano), "duration": ms(pick(t, 40, 10, 60))}
		maybe(t, schedule, "every", "60ms", "75ms")
		content["schedule"] = schedule
		content["final"] = []object{
			{"earned": object{"cash": pick(t, 1, 30)}, "reward": d.bundle(d.shared, "5", "0.5")},
			{"count": object{"g1": pick(t, 1, 4, 20)}, "reward": d.bundle(d.shared, "1")},
		}
	}
	return content
}

func (d gameDraw) goal() object {
	t, o := d.t, object{}
	if chance(t, 50) {
		o["count"] = d.bundle(d.generators, "2", "4", "25")
	}
	if len(o) == 0 || chance(t, 25) {
		o["earned"] = d.bundle(d.currencies, "1", "7.5", "40", "300")
	}
	maybe(t, o, "effects", d.effects())
	maybe(t, o, "reward", d.bundle(d.rewards, "1", "2"))
	return o
}

func (d gameDraw) offer() object {
	t := d.t
	o := object{"backend": chance(t, 20), "double": chance(t, 25), "reward": d.bundle(d.rewards, "1", "2")}
	maybe(t, o, "cost", d.bundle(d.spendable, "1", "2.5"), object{"energy": 2})
	maybe(t, o, "cooldown", "3ms", "40ms")
	maybe(t, o, "daily_limit", 1, 2)
	maybe(t, o, "warp", "1ms", "12ms", "35ms")
	return o
}

// makeNone returns the generators that make no other, and so can take fractions.
func (d gameDraw) makeNone() []string {
	return slices.DeleteFunc(slices.Clone(d.generators), func(id string) bool { return slices.Index(d.chain, id) > 0 })
}

// milestones draws those of a generator or, with no id, of the content.
func (d gameDraw) milestones(id string) []object {
	byChain := slices.Contains(d.chain, id) || id == "" && d.chain != nil
	all := make([]object, pick(d.t, 1, 2))
	for i := range all {
		at := pick(d.t, 2, 4)
		if byChain && id != "" {
			at = pick(d.t, 2, 4, 9, 30, 200)
		}
		all[i] = object{"at": at, "effects": []object{d.effect(id, byChain)}}
	}
	return all
}

func (d gameDraw) effects() []object {
	effects := make([]object, pick(d.t, 1, 2))
	for i := range effects {
		effects[i] = d.effect("", false)
	}
	return effects
}

// effect draws one that a chain admits. Without a target it applies to own, or to all.
func (d gameDraw) effect(own string, byChain bool) object {
	t, e := d.t, object{}
	target := d.generators
	if own != "" {
		target = []string{own}
	}
	if chance(t, 50) {
		target = pick(t, []string{pick(t, d.generators...)}, d.generators)
		e["target"] = target
		if len(target) == len(d.generators) {
			maybe(t, e, "target", "works")
		}
	}
	makes := slices.ContainsFunc(target, func(id string) bool { return slices.Index(d.chain, id) > 0 })
	kind := pick(t, "payout", "payout", "bonus", "speed", "speed", "automate", "automate", "cost", "max", "offline")
	stores := d.stores
	if !byChain {
		stores = append(slices.Clone(stores), "energy")
	}
	switch {
	case kind == "payout" && makes:
		e[kind] = pick(t, 2, 3, 1, 0)
	case kind == "payout":
		e[kind] = pick(t, "2", "1.333333", "0.5")
	case kind == "bonus" && makes:
		e[kind] = 1
	case kind == "bonus":
		e[kind] = pick(t, "0.5", "0.000007")
	case kind == "speed":
		e[kind] = pick(t, "1.5", "0.333333", "1.25", "2.7", "0")
		if slices.ContainsFunc(target, func(id string) bool { return slices.Contains(d.chain, id) }) {
			e["target"] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(target, d.chain))))
		}
	case kind == "automate":
		e[kind] = true
	case kind == "cost":
		e[kind] = pick(t, "0.9", "0.333333", "0.000001")
		maybe(t, e, "target", pick(t, d.upgrades...), pick(t, d.generators...), pick(t, "b1", "t1", "o1"))
		*d.discounts = append(*d.discounts, e)
	case kind == "max" && len(stores) > 0:
		e[kind] = d.bundle(stores, "2", "30.5")
	case d.capped && chance(t, 70):
		e["offline_cap"] = pick(t, "4ms", "25ms")
	default:
		e["offline_rate"] = pick(t, "0.25", "1")
	}
	if (kind == "speed" || (kind == "payout" || kind == "bonus") && !makes) && chance(t, 30) {
		e[kind] = d.formula(factors)
	}
	if kind == "payout" || kind == "speed" {
		maybe(t, e, "group", "x", "x", "y")
	}
	return e
}
