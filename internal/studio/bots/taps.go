package bots

import (
	"cmp"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
)

// isTap holds for a free offer that can be taken more often than the bot looks, and does not save its charges up.
func isTap(o *game.Offer) bool {
	isFree := len(o.Cost)+len(o.CostFormulas)+len(o.Reset) == 0 && !o.Backend
	return isFree && o.Charges == 0 && o.Allowance().Count == 0 && o.Cooldown < lookInterval && !o.Double
}

// tapUntil keeps generators running, and takes quick offers, between two looks. It leaves the clock as it was.
func (s *solo) tapUntil(end int64) error {
	look := s.now
	defer func() { s.now = look }()
	// A tap that is too soon would only be refused, so each waits for its time.
	next := map[attempt]int64{}
	for s.now += tapInterval; s.now < end; s.now += tapInterval {
		for _, c := range s.game.Contents {
			for _, t := range s.tapsIn(c) {
				key := attempt{c.ID, t.request.Item, t.kind}
				if s.now < cmp.Or(next[key], look+t.every) {
					continue
				}
				next[key] = s.now + t.every
				if _, err := s.make(c, t.move); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// tap is a move that can be made every so many milliseconds.
type tap struct {
	move
	every int64
}

func (s *solo) tapsIn(c *game.Content) (taps []tap) {
	in := s.player.Instance(c.ID)
	if in == nil {
		return nil
	}
	for i, def := range c.Generators {
		if def.Mode != game.ModeStart || in.Quantity(def).IsZero() || in.Rate(i).Automated || in.Rate(i).Speed == 0 {
			continue
		}
		start := move{kind: runCycle, request: wire.Request{Action: wire.Start, Item: def.ID}}
		taps = append(taps, tap{start, def.Cycle * 1e6 / in.Rate(i).Speed})
	}
	for _, def := range c.Offers {
		if isTap(def) {
			redeem := move{kind: takeOffer, request: wire.Request{Action: wire.Redeem, Item: def.ID}}
			taps = append(taps, tap{redeem, def.Cooldown})
		}
	}
	return taps
}
