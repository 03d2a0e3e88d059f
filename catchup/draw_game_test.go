package catchup_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/game"
)

type object = map[string]any

func pick[T any](t *rapid.T, options ...T) T { return options[roll(t, len(options))] }

func chance(t *rapid.T, percent int) bool { return roll(t, 100) >= 100-percent }

// roll draws evenly from 0 to n-1. rapid favours small numbers, which would
// starve the later options; 0 still gives 0, so that failures shrink.
func roll(t *rapid.T, n int) int { return tenBits.Draw(t, "") * n >> 10 }

var (
	coin    = rapid.Bool()
	tenBits = rapid.Custom(func(t *rapid.T) (bits int) {
		for range 10 {
			if bits *= 2; coin.Draw(t, "") {
				bits++
			}
		}
		return bits
	})
)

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
	t          *rapid.T
	tick       int
	shared     []string
	currencies []string // those that may be paid
	generators []string
	rewards    []string
}

func drawGame(t *rapid.T) *game.Game {
	d := gameDraw{t: t, tick: pick(t, 1, 2, 5), shared: pick(t, []string{"gems"}, []string{"gems", "keys"})}
	contents := object{"main": d.content()}
	if chance(t, 50) {
		contents["side"] = d.content()
	}
	shared := section(d.shared, func() object { return object{"start": pick(t, 500, 20, 0)} })
	source := encode(t, object{"game": "drawn", "tick": ms(d.tick), "currencies": shared, "contents": contents})
	t.Log(source)
	g, err := game.Parse("drawn", []byte(source))
	require.NoError(t, err)
	return g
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
	upgrades, boosts := d.some("u1", "u2"), d.some("b1", "b2")
	d.currencies, d.generators = slices.Concat(own, d.shared), d.some("g1", "g2", "g3")
	d.rewards = slices.Concat(d.currencies, d.generators, upgrades, boosts, []string{"angels"})
	currencies, offline := section(own, d.currency), object{"after": ms(pick(t, 10, 1, 25, 1000))}
	currencies["angels"] = object{"effects": []object{d.aimed(object{"bonus": "0.02"})}}
	maybe(t, offline, "rate", "0.5", "0.333333", 0, 2)
	maybe(t, offline, "cap", "10ms", "0ms", "33ms")
	content := object{
		"offline": offline, "currencies": currencies,
		"generators": section(d.generators, d.generator), "upgrades": section(upgrades, d.upgrade),
		"boosts": section(boosts, d.boost), "timers": section(d.some("t1", "t2", "t3"), d.timer),
	}
	if chance(t, 80) {
		content["prestige"] = object{
			"currency": pick(t, "angels", "gems"), "from": pick(t, "cash", "cash", "gems"),
			"scale": pick(t, "1", "2.5"), "divisor": pick(t, "1", "7.5"), "power": pick(t, "1/2", "1/3", "0.4"),
		}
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
		o["cost"] = d.bundle(d.currencies, "1", "3.738", "0.700001", "12")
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

func (d gameDraw) generator() object {
	t := d.t
	o := object{
		"cycle": ms(pick(t, 5, 2, 7, 10, 30)), "pays": d.bundle(d.currencies, "1", "0.333333", "2.5", "0.000001"),
		"start": pick(t, 1, 0, 3), "growth": pick(t, "1.07", "1.5", "2"),
		"mode": pick(t, "auto", "start", "collect"), "holds": pick(t, 1, 2, 5),
	}
	maybe(t, o, "milestones", []object{{"at": pick(t, 2, 4), "effects": d.effects()}})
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

func (d gameDraw) timer() object {
	t := d.t
	repeat, continuous := chance(t, 40), chance(t, 35)
	o := object{"duration": ms(d.tick * pick(t, 2, 1, 5, 10)), "repeat": repeat, "continuous": continuous, "autostart": chance(t, 40)}
	if repeat || continuous {
		o["reward"] = d.bundle(d.currencies, "1", "0.25")
	} else {
		o["reward"] = d.bundle(d.rewards, "1", "2")
		maps.Copy(o["reward"].(object), d.bundle(d.rewards, "1"))
	}
	return d.item(o, true)
}

func (d gameDraw) effects() []object {
	effects := make([]object, pick(d.t, 1, 2))
	for i := range effects {
		effects[i] = d.aimed(pick(d.t,
			object{"payout": pick(d.t, "2", "1.333333", "0.5")}, object{"bonus": pick(d.t, "0.5", "0.000007")},
			object{"speed": pick(d.t, "1.5", "0.333333", "1.25", "0")}, object{"automate": true}))
	}
	return effects
}

func (d gameDraw) aimed(effect object) object {
	maybe(d.t, effect, "target", pick(d.t, d.generators...), d.generators)
	return effect
}
