package bots

import (
	"math"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// rhythm is a routine in seconds: the length of a visit, what is left of this one, and the absence after it.
type rhythm struct{ visit, left, absence float64 }

func seconds(ms int64) float64 { return float64(ms) / 1000 }

// yield is what comes in of one currency: in each second of a visit, and in the whole of an absence.
type yield struct{ rate, away rough }

func (y yield) minus(other yield) yield {
	return yield{y.rate.minus(other.rate), y.away.minus(other.away)}
}

// perPeriod returns what a visit and the absence after it bring.
func (r rhythm) perPeriod(y yield) rough { return y.rate.scaled(r.visit).plus(y.away) }

// timeToEarn returns the seconds from now until a yield adds up to so much.
func (r rhythm) timeToEarn(needed rough, y yield) float64 {
	if !needed.isPositive() {
		return 0
	}
	if within := needed.over(y.rate); within <= r.left {
		return within
	}
	rest := needed.minus(y.rate.scaled(r.left))
	return r.left + rest.over(r.perPeriod(y))*(r.visit+r.absence)
}

// untilPresent lengthens a wait that ends in an absence, up to the visit after it.
func (r rhythm) untilPresent(wait float64) float64 {
	if wait <= r.left {
		return wait
	}
	period := r.visit + r.absence
	return r.left + max(math.Ceil((wait-r.left)/period)*period-r.visit, seconds(lookInterval))
}

// hasOutgrown reports whether some income has doubled.
func (r rhythm) hasOutgrown(now, before income) bool {
	for id, earned := range now.earned {
		if r.perPeriod(earned).exceeds(r.perPeriod(before.earned[id]).scaled(2)) {
			return true
		}
	}
	return false
}

// income is a bot's estimate of what its generators bring, by currency. Only its choices rest on it.
type income struct {
	// used is what flows take of what is earned.
	earned, used map[string]yield
	// room holds the max of each currency that an absence fills.
	room map[string]rough
}

func (i income) overflows(currency string) bool { return i.room[currency].isPositive() }

// kept cuts a yield to what the store holds.
func (i income) kept(currency string, y yield) yield {
	if i.overflows(currency) {
		y.away = i.room[currency]
	}
	return y
}

func (i income) net(currency string) yield {
	return i.kept(currency, i.earned[currency].minus(i.used[currency]))
}

func (r rhythm) estimate(in *projector.Instance, tick int64) income {
	absence := r.absence
	if limit := in.Limits().Offline.Cap; limit != nil {
		absence = min(absence, seconds(*limit))
	}
	present := newOutlook(in, tick, r.visit, false)
	away := newOutlook(in, tick, absence, true)
	i := income{earned: map[string]yield{}, used: map[string]yield{}, room: map[string]rough{}}
	for id := range present.paid {
		if _, ok := in.Content.Item(id).(*game.Currency); ok {
			i.earned[id] = yield{present.total(id).scaled(1 / r.visit), away.total(id)}
		}
	}
	for id, used := range present.used {
		i.used[id] = yield{used, away.used[id].scaled(absence)}
	}
	for id := range i.earned {
		room := in.Limits().Max(in.Content.Item(id).(*game.Currency))
		if room.Cmp(amount.Ceiling()) < 0 && i.net(id).away.exceeds(roughly(room)) {
			i.room[id] = roughly(room)
		}
	}
	return i
}

// outlook is a visit or an absence of so many seconds, in which nothing is bought.
type outlook struct {
	in     *projector.Instance
	length float64
	// paid holds who pays each currency or generator, and used what flows take of each currency in a second.
	paid map[string][]source
	used map[string]rough
	// made remembers the answers of madeOf.
	made map[string][]rough
}

// source pays so much in a second. If it is a generator that is made, that is for each unit.
type source struct {
	generator *game.Generator
	perSecond rough
}

func newOutlook(in *projector.Instance, tick int64, length float64, isAway bool) *outlook {
	o := &outlook{in, length, map[string][]source{}, map[string]rough{}, map[string][]rough{}}
	for i, def := range in.Content.Generators {
		state := in.Generators[def.ID]
		if state.Count.IsZero() && !def.Fed || state.Stopped || def.Mode == game.ModeRepeat && !state.Running {
			continue
		}
		rate := in.Rate(i)
		pays, turnover := rate.Payout, rate.Present
		if isAway {
			pays, turnover = rate.AwayPayout, rate.Away
		}
		perSecond := cyclesPerSecond(def, rate, length, isAway)
		if def.Mode == game.ModeFlow {
			pays, perSecond = turnover.Gives, 1/seconds(tick)
			for _, entry := range turnover.Uses {
				o.used[entry.ID] = o.used[entry.ID].plus(roughly(entry.Amount).scaled(perSecond))
			}
		}
		for _, entry := range pays {
			o.paid[entry.ID] = append(o.paid[entry.ID], source{def, roughly(entry.Amount).scaled(perSecond)})
		}
	}
	return o
}

// cyclesPerSecond allows for the player, who must start or empty some generators.
func cyclesPerSecond(def *game.Generator, rate *game.Rate, length float64, isAway bool) float64 {
	unaided := float64(rate.Speed) / 1e6 / seconds(def.Cycle)
	step := seconds(lookInterval)
	if unaided > 1/step {
		step = seconds(tapInterval)
	}
	switch {
	case rate.Automated, def.Mode == game.ModeRepeat, unaided == 0, length == 0:
		return unaided
	case def.Mode == game.ModeStart && isAway:
		return min(unaided, 1/length)
	case def.Mode == game.ModeStart:
		return 1 / (step * math.Ceil(1/unaided/step))
	case isAway:
		return min(unaided, float64(def.Holds.UnitsUpTo(math.MaxInt32))/length)
	}
	return unaided
}

// madeOf returns how much of a currency or a generator has come in after t seconds, as the coefficients of t, t², ….
func (o *outlook) madeOf(id string) []rough {
	if made, known := o.made[id]; known {
		return made
	}
	o.made[id] = nil // which ends a loop
	var made []rough
	for _, s := range o.paid[id] {
		units := []rough{roughly(amount.New(1))}
		if s.generator.Fed {
			units = append([]rough{roughly(o.in.Generators[s.generator.ID].Count)}, o.madeOf(s.generator.ID)...)
		}
		for power, coefficient := range units {
			if power == len(made) {
				made = append(made, rough{})
			}
			made[power] = made[power].plus(coefficient.times(s.perSecond).scaled(1 / float64(power+1)))
		}
	}
	o.made[id] = made
	return made
}

func (o *outlook) total(id string) (sum rough) {
	for _, coefficient := range slices.Backward(o.madeOf(id)) {
		sum = sum.plus(coefficient).scaled(o.length)
	}
	return sum
}
