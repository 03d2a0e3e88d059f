package catchup_test

import (
	"maps"
	"slices"
	"strings"
)

// These add flows, work that repeats and timers that act to a drawn content.

// stocks are the currencies that flows use, each before those that it can be made into. Repeat generators use logs.
var stocks = []string{"s1", "s2", "s3"}

func (d gameDraw) addWork(content object) {
	t, generators := d.t, content["generators"].(object)
	for _, id := range append(slices.Clone(stocks), "logs") {
		currency := object{"start": pick(t, "0", "3", "40.5"), "keep": chance(t, 25)}
		maybe(t, currency, "max", "10", "2.5", "45")
		content["currencies"].(object)[id] = currency
	}
	maps.Copy(generators, d.forSale(d.some("f1", "f2", "f3", "f4"), d.flow))
	maps.Copy(generators, d.forSale(d.some("r1", "r2", "r3"), d.repeat))
	if chance(t, 50) {
		maps.Copy(generators, d.forSale([]string{"d1", "d2", "d3"}, d.dimension))
		delete(content, "milestones") // a chain would reach them, which rules out some effects
		maybe(t, content["goals"].(object), "q3", object{"count": object{"d1": pick(t, 3, 20)}})
	}
	maybe(t, content["goals"].(object), "q2", object{"earned": d.bundle(stocks, "5", "60"), "effects": d.effects()})
}

func (d gameDraw) flow(id string) object {
	t := d.t
	o := object{
		"mode": "flow", "cycle": ms(pick(t, 5, 3, 20)), "start": pick(t, 1, 1, 0, 3), "growth": "1.5",
		"priority": pick(t, 0, 0, 1, -1), "stoppable": chance(t, 50),
	}
	firstPaid := pick(t, 1, 1, 2, 3)
	if id == "f1" {
		firstPaid = 0
	} else {
		o["uses"] = d.bundle(stocks[:firstPaid], "1", "0.333333", "2.5", "0.000001")
	}
	o["pays"] = d.bundle(slices.Concat(stocks[firstPaid:], d.currencies[:1]), "1", "0.700001", "3")
	return d.item(o, false)
}

func (d gameDraw) repeat(id string) object {
	t := d.t
	o := object{
		"mode": "repeat", "slot": "hands", "cycle": ms(pick(t, 5, 2, 7)), "start": pick(t, 1, 1, 0, 2), "growth": "2",
		"pays": object{"logs": pick(t, "1", "0.4")},
	}
	if id != "r1" {
		o["uses"], o["pays"] = object{"logs": pick(t, "1", "0.333333", "4")}, d.bundle(d.currencies, "1", "0.5")
	}
	if d.hasChance {
		maybe(t, o, "drops", []object{{"one_in": 3, "reward": d.bundle(d.currencies, "1")}})
	}
	return d.item(o, false)
}

// dimension is a tier of a chain of flows.
func (d gameDraw) dimension(id string) object {
	t := d.t
	pays := map[string][]string{"d1": d.currencies, "d2": {"d1", "cash"}, "d3": {"d2", "d1"}}[id]
	o := object{
		"mode": "flow", "cycle": ms(pick(t, 30, 7, 100)), "start": pick(t, 1, 0), "growth": "2",
		"stoppable": chance(t, 50), "pays": d.bundle(pays, "1", "0.1", "0.000003"),
	}
	o["pays"].(object)[pays[0]] = pick(t, "1", "0.3")
	effect := object{pick(t, "payout", "speed"): pick(t, "1.5", "0.333333")}
	maybe(t, o, "milestones", []object{{"at": pick(t, 2, 5, 30), "effects": []object{effect}}})
	return d.item(o, false)
}

func (d gameDraw) addActingTimers(content object) {
	t := d.t
	content["offline"].(object)["actions"] = pick(t, 40, 40, 10, 3)
	tries := possibleTries(content)
	for _, id := range d.some("a1", "t25", "z1") { // before, among and after the others
		do := maps.Clone(pick(t, tries...))
		if do["count"] != nil {
			do["count"] = pick(t, 1, 2, do["count"])
		}
		timer := object{"duration": ms(d.tick * pick(t, 2, 1, 7)), "repeat": true, "autostart": chance(t, 85), "do": do}
		timer["quiet"] = chance(t, 25)
		content["timers"].(object)[id] = d.item(timer, true)
		if _, hasLap := content["currencies"].(object)["cash"].(object)["tags"]; hasLap {
			d.tagLap(timer)
		}
		*d.tries = append(*d.tries, do)
	}
}

// possibleTries has the highest count for each that the model can go through.
func possibleTries(content object) []object {
	tries := []object{{"action": "buy", "item": "spare"}}
	content["upgrades"].(object)["spare"] = object{"cost": object{"cash": 45}, "max_level": 3}
	if content["prestige"] != nil {
		tries = append(tries, object{"action": "prestige"}, object{"action": "prestige"})
	}
	for _, section := range []string{"generators", "upgrades", "boosts", "timers", "offers"} {
		for _, id := range slices.Sorted(maps.Keys(content[section].(object))) {
			item := content[section].(object)[id].(object)
			try := func(action string, count any) {
				tries = append(tries, object{"action": action, "item": id, "count": count})
				maps.DeleteFunc(tries[len(tries)-1], func(_ string, value any) bool { return value == nil })
			}
			switch {
			case section == "offers" && item["backend"] != true:
				try("redeem", "max")
				try("redeem", "max")
			case item["cost"] == nil || section == "offers":
			case section == "timers":
				try("start", nil)
			case section == "boosts":
				try("buy", nil)
			case item["growth"] == nil:
				try("buy", 3)
			default:
				try("buy", "max")
			}
			if item["mode"] == "collect" {
				try("collect", nil)
			} else if item["mode"] == "start" || item["mode"] == "repeat" || item["stoppable"] == true {
				try("start", nil)
			}
		}
	}
	return tries
}

// replaceRefusedTry puts a safe try in the place of one that the loader may have refused.
func (d gameDraw) replaceRefusedTry(err error) bool {
	if len(*d.tries) == 0 || !strings.Contains(err.Error(), "this try could not be foreseen") {
		return false
	}
	do := (*d.tries)[0]
	clear(do)
	do["action"], do["item"] = "buy", "spare"
	*d.tries = (*d.tries)[1:]
	return true
}
