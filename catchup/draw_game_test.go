package catchup_test

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/game"
)

type object = map[string]any

func pick[T any](t *rapid.T, options ...T) T { return options[roll(t, len(options))] }

func chance(t *rapid.T, percent int) bool { return roll(t, 32) >= 32-(percent*32+50)/100 }

// roll draws evenly from 0 to n-1. rapid favours small numbers, which would
// starve the later options; 0 still gives 0, so that failures shrink.
func roll(t *rapid.T, n int) int {
	width, drawn := bits.Len(uint(n-1)), 0
	if n&(n-1) != 0 {
		width += 2 // which keeps the options' odds close
	}
	for range width {
		drawn *= 2
		if coin.Draw(t, "") {
			drawn++
		}
	}
	return drawn * n >> width
}

var coin = rapid.Bool()

// maybe sets a key to one of the options, half of the time.
func maybe(t *rapid.T, o object, key string, options ...any) {
	if chance(t, 50) {
		o[key] = pick(t, options...)
	}
}

func ms(n int) string { return fmt.Sprintf("%dms", n) }

// gameDraw draws a game file whose lengths are a few milliseconds, so that
// boundaries often coincide. An id always has the same kind, so any drawn game
// may follow any other on a timeline.
type gameDraw struct {
	t                           *rapid.T
	tick                        int
	shared                      []string
	currencies                  []string // those that may be paid
	spendable                   []string // those, and energy
	generators                  []string
	chain                       []string // each makes the one before it
	upgrades, rewards, required []string
	stores                      []string // the currencies with a max, but for energy
	capped, hasChance           bool
	discounts, tries            *[]object
}

func drawGame(t *rapid.T) *game.Game { return gameDraw{t: t, hasChance: true}.game() }

func drawGameWithoutChance(t *rapid.T) *game.Game { return gameDraw{t: t}.game() }

func (d gameDraw) game() *game.Game {
	t := d.t
	d.tick, d.shared = pick(t, 1, 2, 5), pick(t, []string{"gems"}, []string{"gems", "keys"})
	d.discounts, d.tries = new([]object), new([]object)
	contents := object{"main": d.content()}
	if chance(t, 60) {
		contents["side"] = d.access(d.content())
	}
	file := object{
		"game": "drawn", "tick": ms(d.tick), "timezone": pick(t, "UTC", "UTC", "UTC", "Asia/Tokyo"),
		"contents":   contents,
		"currencies": section(d.shared, func() object { return object{"start": pick(t, 500, 20, 0)} }),
	}
	file["currencies"].(object)["vip"] = object{} // nothing pays it over time
	for {
		source := encode(t, file)
		g, err := game.Parse("drawn", []byte(source))
		if err != nil && d.replaceRefusedTry(err) {
			continue
		}
		if err == nil || len(*d.discounts) == 0 || !strings.Contains(err.Error(), " discount") {
			t.Log(source)
			require.NoError(t, err)
			return g
		}
		// Discounts go, one by one, until the loader takes the rest.
		clear((*d.discounts)[0])
		(*d.discounts)[0]["bonus"] = 0
		*d.discounts = (*d.discounts)[1:]
	}
}

func section(ids []string, item func() object) object {
	o := object{}
	for _, id := range ids {
		o[id] = item()
	}
	return o
}

// some keeps the first id and most of the others.
func (d gameDraw) some(ids ...string) []string {
	return append(ids[:1:1], slices.DeleteFunc(ids[1:], func(string) bool { return chance(d.t, 25) })...)
}

func (d gameDraw) content() object {
	t, own := d.t, d.some("cash", "wood")
	boosts, timers, goals := d.some("b1", "b2"), d.some("t1", "t2", "t3"), d.some("q1", "q2", "q3")
	d.currencies = slices.Concat(own, d.shared)
	d.generators = d.some("g1", "g2", "g3", "g4")
	d.upgrades = d.some("u1", "u2")
	if n := len(d.generators); n > 1 && chance(t, 65) {
		d.chain = d.generators[roll(t, n-1):]
	}
	d.spendable = append(slices.Clone(d.currencies), "energy")
	hasWork := chance(t, 50)
	if hasWork {
		d.spendable = append(d.spendable, "s1", "s2", "logs")
	}
	d.rewards = slices.Concat(d.spendable, d.generators, d.upgrades, boosts, []string{"angels", "vip"})
	d.required = slices.Concat(d.rewards, timers, goals)
	currencies, offline := section(own, d.currency), object{"after": ms(pick(t, 10, 1, 25, 1000))}
	currencies["energy"] = object{"start": pick(t, 5, 0, 7), "max": 5, "keep": chance(t, 25)}
	currencies["angels"] = object{}
	if takers := d.makeNone(); len(takers) > 0 {
		currencies["angels"] = object{"effects": []object{{"bonus": "0.02", "target": pick[any](t, takers, takers[0])}}}
	}
	maybe(t, offline, "rate", "0.5", "0.333333", 0, 2)
	maybe(t, offline, "cap", "10ms", "0ms", "33ms")
	_, d.capped = offline["cap"]
	for _, id := range own {
		if _, has := currencies[id].(object)["max"]; has {
			d.stores = append(d.stores, id)
		}
	}
	content := object{
		"offline": offline, "currencies": currencies, "groups": []string{"x", "y"},
		"generators": d.forSale(d.generators, d.generator),
		"upgrades":   d.forSale(d.upgrades, func(string) object { return d.upgrade() }),
		"boosts":     d.forSale(boosts, func(string) object { return d.boost() }),
		"timers":     d.forSale(timers, d.timer),
		"offers":     d.forSale(d.some("o1", "o2", "o3"), func(string) object { return d.offer() }),
		"goals":      section(goals, d.goal),
	}
	maybe(t, content, "milestones", d.milestones(""))
	if chance(t, 80) {
		content["prestige"] = object{
			"currency": pick(t, "angels", "gems"), "from": pick(t, "cash", "cash", "gems"),
			"scale": pick(t, "1", "2.5"), "divisor": pick(t, "1", "7.5"), "power": pick(t, "1/2", "1/3", "0.4"),
		}
	}
	d.enrich(content)
	if hasWork {
		d.addWork(content)
	}
	if chance(t, 50) {
		d.addActingTimers(content)
	}
	return content
}

// item adds keep, and a cost unless the item is not for sale.
func (d gameDraw) item(o object, mayBeFree bool) object {
	o["keep"] = chance(d.t, 25)
	switch {
	case chance(d.t, 12):
	case mayBeFree && chance(d.t, 15):
		o["cost"] = object{}
	default:
		o["cost"] = d.bundle(d.spendable, "1", "3.738", "0.700001", "12")
	}
	return o
}

func (d gameDraw) bundle(ids []string, amounts ...string) object {
	return object{pick(d.t, ids...): pick(d.t, amounts...), pick(d.t, ids[0], pick(d.t, ids...)): pick(d.t, amounts...)}
}

func (d gameDraw) currency() object {
	o := object{"start": pick(d.t, "300", "40.5", "0"), "keep": chance(d.t, 25)}
	maybe(d.t, o, "max", "320", "50.25", "1e6")
	return o
}

func (d gameDraw) generator(id string) object {
	t := d.t
	o := object{
		"cycle": ms(pick(t, 5, 2, 7, 10, 30)), "pays": d.bundle(d.currencies, "1", "0.333333", "2.5", "0.000001"),
		"start": pick(t, 1, 0, 3), "growth": pick(t, "1.07", "1.5", "2"),
		"mode": pick(t, "auto", "start", "collect"), "holds": pick(t, 1, 2, 5),
	}
	if place := slices.Index(d.chain, id); place >= 0 {
		o["mode"] = "auto"
		if place > 0 {
			made := d.bundle(d.chain[:place], "1", "2")
			made[d.chain[place-1]] = pick(t, 1, 1, 3)
			if chance(t, 30) {
				maps.Copy(made, o["pays"].(object))
			}
			o["pays"] = made
		}
	}
	maybe(t, o, "milestones", d.milestones(id))
	return d.item(o, false)
}

func (d gameDraw) upgrade() object {
	return d.item(object{"effects": d.effects(), "max_level": pick(d.t, 1, 3), "growth": pick(d.t, "1", "1.15")}, true)
}

func (d gameDraw) boost() object {
	o := object{
		"effects": d.effects(), "duration": ms(pick(d.t, 10, 3, 20, 45)),
		"stacking": pick(d.t, "extend", "refresh", "stack"), "max_stacks": pick(d.t, 2, 3),
	}
	maybe(d.t, o, "max_duration", "15ms", "50ms")
	return d.item(o, true)
}

func (d gameDraw) timer(id string) object {
	o := d.timerWithoutQuiet(id)
	o["quiet"] = chance(d.t, 40)
	return o
}

func (d gameDraw) timerWithoutQuiet(id string) object {
	t := d.t
	if id == "t2" && chance(t, 70) {
		return d.item(object{
			"duration": ms(d.tick * pick(t, 2, 1, 5)), "refill": true, "autostart": chance(t, 85),
			"reward": object{"energy": pick(t, "1", "0.75", "2")},
		}, true)
	}
	repeat, continuous := chance(t, 40), chance(t, 35)
	o := object{
		"duration": ms(d.tick * pick(t, 2, 1, 5, 10)), "repeat": repeat, "continuous": continuous,
		"autostart": chance(t, 40),
	}
	if repeat || continuous {
		o["reward"] = d.bundle(d.currencies, "1", "0.25")
	} else {
		o["reward"] = d.bundle(d.rewards, "1", "2")
		maps.Copy(o["reward"].(object), d.bundle(d.rewards, "1"))
		maybe(t, o, "finish", object{"cost": object{"gems": "0.5"}, "per": "3ms"},
			object{"cost": d.bundle(d.spendable, "1")}, object{"cost": object{}})
		o["duration"] = ms(d.tick * pick(t, 2, 1, 5, 10, 30))
	}
	return d.item(o, true)
}
