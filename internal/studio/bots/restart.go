package bots

import (
	"math"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

const (
	// leastMultiple is what a prestige must multiply income by.
	leastMultiple = 1.5
	// leastGain keeps the bot from starting over for next to nothing, where it cannot measure what a gain does.
	leastGain = 10
)

// run is the time since a prestige, or since an offer that resets.
type run struct {
	began int64
	// gained is the sum of what the earlier runs gave.
	gained amount.Amount
	// pace is the logarithm of what starting over would have multiplied income by at the last visit, for each
	// second of the run.
	pace  float64
	visit int64
}

// startOver prestiges, or takes an offer that resets, if that pays. It reports whether it did.
func (s *solo) startOver(c *game.Content) (bool, error) {
	in := s.player.State().Instances[c.ID]
	for _, m := range s.contents[c.ID].moves(in, s.player.Balances) {
		if m.kind != prestige || !s.wants(c, in, m) {
			continue
		}
		key, reward := attempt{c.ID, m.request.Item, prestige}, rewardOf(c, in, m)
		if s.runs[key] == nil {
			s.runs[key] = &run{began: s.progress.Routine.Start}
		}
		r := s.runs[key]
		if reward != nil && !s.pays(c, r, m, reward) {
			continue
		}
		accepted, err := s.make(c, m)
		if accepted {
			*r = run{began: s.now, gained: r.gained.Add(largest(reward))}
			clear(s.gains)
		}
		if accepted || err != nil {
			return accepted, err
		}
	}
	return false, nil
}

// rewardOf returns nil for an offer whose reward is constant, as waiting adds nothing to that.
func rewardOf(c *game.Content, in wire.Instance, m move) amount.Map {
	if m.request.Item == "" {
		return amount.Map{c.Prestige.Currency: in.PrestigeGain}
	}
	if c.Item(m.request.Item).(*game.Offer).RewardFormulas == nil {
		return nil
	}
	reward := amount.Map{}
	reward.AddAll(in.Rewards[m.request.Item])
	return reward
}

func largest(reward amount.Map) (most amount.Amount) {
	for _, n := range reward {
		if n.Cmp(most) > 0 {
			most = n
		}
	}
	return most
}

// pays holds once the run has passed its best pace, as a new one then multiplies income sooner than waiting does.
func (s *solo) pays(c *game.Content, r *run, m move, reward amount.Map) bool {
	gain := largest(reward)
	if gain.IsZero() || r.visit == s.progress.visit {
		return false
	}
	multiple := s.multiple(c, reward)
	if multiple == 1 { // it is for spending
		return gain.Cmp(r.gained) >= 0 && (m.request.Item != "" || gain.Cmp(amount.New(leastGain)) >= 0)
	}
	before := r.pace
	r.pace, r.visit = math.Log(multiple)/seconds(s.now-r.began+1), s.progress.visit
	return multiple >= leastMultiple && r.pace < before
}

// multiple returns the most that a reward multiplies the present income of any currency by.
func (s *solo) multiple(c *game.Content, reward amount.Map) float64 {
	rewarded := s.try(s.player, c, wire.Request{Action: wire.Grant, Items: reward})
	if rewarded == nil {
		return 1
	}
	after, most := s.estimate(rewarded, c), 1.0
	for id, earned := range s.estimate(s.player, c).earned {
		if earned.rate.isPositive() {
			most = max(most, min(after.earned[id].rate.over(earned.rate), longest))
		}
	}
	return most
}
