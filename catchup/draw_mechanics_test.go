package catchup_test

import (
	"maps"
	"slices"
	"time"
)

// These add formulas, tags, trades, resets, missions and chance to a drawn content.

func (d gameDraw) formula(among map[string]modelFormula) string {
	return pick(d.t, slices.Sorted(maps.Keys(among))...)
}

// withFormula has one amount of a bundle be a formula, now and then.
func (d gameDraw) withFormula(bundle object, among map[string]modelFormula) object {
	if len(bundle) > 0 && chance(d.t, 35) {
		bundle[pick(d.t, slices.Sorted(maps.Keys(bundle))...)] = d.formula(among)
	}
	return bundle
}

// enrich goes through a content's items. It leaves a third of the contents as they are.
func (d gameDraw) enrich(content object) {
	items := func(section string, enrich func(id string, item object)) {
		all := content[section].(object)
		for _, id := range slices.Sorted(maps.Keys(all)) {
			enrich(id, all[id].(object))
		}
	}
	// Formulas and targets name these tags.
	items("generators", func(_ string, g object) { g["tags"] = []string{"works"} })
	items("goals", func(_ string, g object) { g["tags"] = []string{"trophies"} })
	if chance(d.t, 33) {
		return
	}
	content["currencies"].(object)["cash"].(object)["tags"] = "lap"
	if d.hasChance {
		content["tables"] = d.tables()
	}
	maybe(d.t, content, "effects", d.effects())
	items("generators", d.enrichGenerator)
	items("upgrades", func(id string, u object) { d.enrichPricing(id, u) })
	items("timers", d.enrichTimer)
	items("goals", d.enrichGoal)
	items("offers", d.enrichOffer)
	for _, section := range []string{"generators", "upgrades", "boosts", "timers", "offers"} {
		items(section, func(_ string, item object) {
			if chance(d.t, 15) {
				item["when"] = d.formula(anyConditions)
			}
			d.tagLap(item)
		})
	}
}

func (d gameDraw) tagLap(item object) {
	if tags, _ := item["tags"].([]string); chance(d.t, 50) {
		item["tags"] = append(tags, "lap")
	}
}

func (d gameDraw) tables() object {
	entry := func(reward object) object { return object{"weight": pick(d.t, "1", "3", "0.5"), "reward": reward} }
	rare := entry(d.bundle(d.rewards, "1"))
	rare["weight"], rare["within"] = "0.1", pick(d.t, 2, 4)
	return object{
		"x1": []object{entry(d.withFormula(d.bundle(d.rewards, "1", "2"), anyAmounts)), entry(object{"x2": 2}), rare},
		"x2": []object{entry(d.bundle(d.spendable, "1", "2.5")), entry(object{})},
	}
}

func (d gameDraw) enrichReward(item object) {
	reward, _ := item["reward"].(object)
	if reward != nil && d.hasChance && chance(d.t, 30) {
		reward[pick(d.t, "x1", "x1", "x2")] = pick(d.t, 1, 2)
	}
	d.withFormula(reward, anyAmounts)
}

// costUnits has a cost name a generator, now and then.
func (d gameDraw) costUnits(id string, item object) bool {
	cost, _ := item["cost"].(object)
	required, _ := item["requires"].(object)
	paid := pick(d.t, d.generators...)
	if cost == nil || paid == id || required[paid] != nil || !chance(d.t, 25) {
		return false
	}
	cost[paid] = pick(d.t, 1, 2)
	return true
}

func (d gameDraw) enrichPricing(id string, item object) {
	if d.costUnits(id, item) {
		delete(item, "growth")
	}
	if cost, _ := item["cost"].(object); len(cost) > 0 && chance(d.t, 30) {
		cost[pick(d.t, slices.Sorted(maps.Keys(cost))...)] = d.formula(prices)
		delete(item, "growth")
	}
}

func (d gameDraw) enrichGenerator(id string, g object) {
	d.enrichPricing(id, g)
	if g["cost"] != nil {
		maybe(d.t, g, "refund", "0.25", "0.25", "1")
	}
	if d.hasChance && g["mode"] == "auto" && !slices.Contains(d.chain, id) {
		maybe(d.t, g, "drops", []object{{"one_in": pick(d.t, 1, 3, 7), "reward": d.bundle(d.currencies, "1", "0.5")}})
	}
}

func (d gameDraw) enrichTimer(id string, timer object) {
	d.costUnits(id, timer)
	if timer["repeat"] == false && timer["continuous"] == false {
		cost, _ := timer["cost"].(object)
		d.withFormula(cost, anyAmounts)
		d.enrichReward(timer)
	}
}

func (d gameDraw) enrichGoal(id string, goal object) {
	t := d.t
	d.enrichReward(goal)
	if chance(t, 30) {
		return
	}
	delete(goal, "count")
	delete(goal, "earned")
	if chance(t, 30) {
		goal["when"] = d.formula(steadyConditions)
	} else {
		goal["since"] = pick(t, object{"earned": d.bundle(d.currencies, "1", "7.5", "40")},
			object{"spent": d.bundle(d.spendable, "1", "5")}, object{"done": object{pick(t, "o1", "g1", "t1"): 2}})
	}
	if required := pick(t, "q1", "q1", "u1", "o1", "b1", "vip"); required != id {
		maybe(t, goal, "requires", object{required: 1})
	}
	maybe(t, goal, "every", "day", "day", "week")
	d.tagLap(goal)
}

func (d gameDraw) enrichOffer(id string, o object) {
	t := d.t
	if chance(t, 20) { // a plain trade
		maps.DeleteFunc(o, func(key string, _ any) bool { return key != "cooldown" && key != "daily_limit" })
		o["cost"], o["reward"] = object{"cash": pick(t, "7", "2.5")}, d.bundle([]string{"energy", "vip"}, "1", "0.75")
	} else {
		d.costUnits(id, o)
		cost, _ := o["cost"].(object)
		d.withFormula(cost, anyAmounts)
		d.enrichReward(o)
		if chance(t, 35) {
			o["reset"] = pick(t, []string{"lap"}, []string{"works", "u1"}, []string{"energy", "o1", "t1"})
		}
	}
	o["earns"] = chance(t, 35)
	if o["cooldown"] != nil {
		maybe(t, o, "charges", 2, 6)
	}
	if o["daily_limit"] == nil {
		maybe(t, o, "limit", 3, object{"count": 4, "per": "week"})
	} else {
		maybe(t, o["reward"].(object), "angels", "=[1, 5][streak - 1]")
	}
	if chance(t, 15) {
		start := time.UnixMilli(epoch + 20).UTC().Format(time.RFC3339Nano)
		o["schedule"] = object{"start": start, "duration": "30ms", "every": "50ms"}
	}
}
