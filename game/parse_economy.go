package game

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const maxDailyLimit = 1_000_000

func parseTimezone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%.40q is not the name of a time zone, such as UTC or America/New_York", name)
	}
	return zone, nil
}

func (c contentParser) parseGoal(g *Goal, n node) {
	f := n.fields("earned", "count", "effects", "reward")
	g.Condition, g.Effects, g.Reward = c.parseCondition(f), c.parseEffects(f.optional("effects"), nil), c.parseReward(f.optional("reward"))
	if len(g.Earned)+len(g.Count) == 0 && !f.excused("earned") && !f.excused("count") {
		c.keys[g].failf("a goal needs earned, count or both")
	}
}

func (c contentParser) parseCondition(f fields) Condition {
	return Condition{
		Earned: parseBundle(f.optional("earned"), func(p pair) amount.Amount {
			reference[*Currency](c, p.key, "currency")
			return p.value.positive(one)
		}),
		Count: parseBundle(f.optional("count"), func(p pair) amount.Amount {
			reference[*Generator](c, p.key, "generator")
			return p.value.whole(one)
		}),
	}
}

func (c contentParser) parseOffer(o *Offer, n node) {
	f := n.fields("cost", "reward", "cooldown", "daily_limit", "backend", "warp", "double", "requires")
	o.Cost, o.Reward = c.parseCost(f.optional("cost")), c.parseReward(f.optional("reward"))
	o.Cooldown, o.Warp = f.optional("cooldown").optionalDuration(), f.optional("warp").optionalDuration()
	o.Backend, o.Double = f.optional("backend").flag(), f.optional("double").flag()
	if limit := f.optional("daily_limit"); limit.present() {
		o.DailyLimit = limit.upTo(maxDailyLimit, 1)
	}
	c.parseBase(&o.Base, f, o.Cost)
}

// parseAccess reads when and for whom a content is open. All contents have their items by now.
func (c contentParser) parseAccess() {
	f := c.body
	c.Requires = parseBundle(f.optional("requires"), func(p pair) amount.Amount {
		c.checkRequired(p.key)
		return p.value.positive(one)
	})
	c.BackendInstalls = choice(f.optional("install"), "player", "backend") == "backend"
	if schedule := f.optional("schedule"); schedule.present() {
		c.Schedule = c.parseSchedule(schedule)
	}
	for _, entry := range f.optional("final").list() {
		terms := entry.fields("earned", "count", "reward")
		c.Final = append(c.Final, Final{c.parseCondition(terms), parseBundle(terms.required("reward"), func(p pair) amount.Amount {
			if currency, ok := reference[*Currency](c, p.key, "currency"); ok && !currency.Shared {
				p.key.failf("%q ends with the event; a final reward is in shared currencies", currency.ID)
			}
			return p.value.amount(one)
		})})
		if c.Schedule == nil {
			entry.failf("final rewards need a schedule, whose end gives them")
		}
	}
	for _, key := range []string{"requires", "install", "schedule"} {
		if n := f.optional(key); n.present() && c.Content == c.game.Contents[0] {
			n.failf("the first content is always open, so it cannot have %s", key)
		}
	}
}

func (c contentParser) checkRequired(key node) {
	var known []string
	for _, currency := range c.game.Currencies {
		known = append(known, currency.ID)
	}
	for _, other := range c.game.Contents {
		for id, item := range other.items {
			if _, isOffer := item.(*Offer); other != c.Content && !isOffer {
				known = append(known, other.ID+"."+id)
			}
		}
	}
	if !slices.Contains(known, key.Value) {
		key.failf("%.140q is neither a shared currency nor an item of another content, written as content.item%s", key.Value, ident.Suggest(key.Value, slices.Values(known)))
	}
}

func (c contentParser) parseSchedule(n node) *Schedule {
	f := n.fields("start", "duration", "every")
	s := &Schedule{Duration: f.required("duration").duration(1), Every: f.optional("every").optionalDuration(), timezone: c.game.Timezone}
	s.Start = scalar(f.required("start"), 0, func(text string) (int64, error) {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), s.timezone); err == nil && t.Year() < 2200 && t.Unix() >= -86_400 {
				return t.UnixMilli(), nil
			}
		}
		return 0, errors.New("write a time from 1970 to 2199, such as 2027-01-02T18:00 or 2027-01-02T18:00Z")
	})
	if s.Every > 0 && s.Every < s.Duration {
		f.optional("every").failf("every must be at least the duration")
	}
	return s
}
