package bench

import (
	"context"
	"fmt"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/duration"
)

func (r run) veteran(ctx context.Context, example string) (veteran, error) {
	g, err := loadExample(r.Examples, example)
	if err != nil {
		return veteran{}, err
	}
	return newVeteran(ctx, g)
}

// cost times one decision, again and again.
func (v veteran) cost(ctx context.Context, calls int, request wire.Request, after int64) sample {
	return meanMicroseconds(calls, func() error {
		next, err := v.decide(request, after)
		if err != nil {
			return err
		}
		rules.Recycle(next.player)
		return ctx.Err()
	})
}

// examples measures decisions alone, with no broker and no reply.
func (r run) examples(ctx context.Context, _ int) error {
	resume := wire.Request{Action: wire.Resume}
	for _, example := range []string{"clicker", "ranks"} {
		v, err := r.veteran(ctx, example)
		if err != nil {
			return err
		}
		l := line{name: "catch-up of ten years on " + example + ".yaml, against one day", unit: " µs", atMost: 1.5}
		years, day := v.cost(ctx, 200, resume, 3650*duration.Day), v.cost(ctx, 200, resume, duration.Day)
		if _, err := r.compare(l, years, day); err != nil {
			return err
		}
	}
	for _, example := range []string{"village", "dimensions", "skills"} {
		v, err := r.veteran(ctx, example)
		if err == nil {
			err = r.absences(ctx, v, example+".yaml")
		}
		if err != nil {
			return err
		}
	}
	purchase, err := r.action(ctx, "lemonade", "cash", wire.Request{Action: wire.Buy, Item: "lemonade"})
	if err != nil {
		return err
	}
	for _, request := range []wire.Request{{Action: wire.Buy, Item: "bee"}, {Action: wire.Redeem, Item: "tap"}} {
		action, err := r.action(ctx, "clicker", "honey", request)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%s %s on clicker.yaml, against a purchase on lemonade.yaml", request.Action, request.Item)
		if _, err := r.compare(line{name: name, unit: " µs", atMost: 2}, action, purchase); err != nil {
			return err
		}
	}
	return nil
}

// absences holds a veteran's return after a day against one after ten years, and against stepping through its ticks.
func (r run) absences(ctx context.Context, v veteran, name string) error {
	resume := wire.Request{Action: wire.Resume}
	years, day := v.cost(ctx, 40, resume, 3650*duration.Day), v.cost(ctx, 40, resume, duration.Day)
	l := line{name: "catch-up of ten years on " + name + ", against one day", unit: " µs", atMost: 2}
	if _, err := r.compare(l, years, day); err != nil {
		return err
	}
	tick := v.rules.Timeline[0].Game.Tick
	step := meanMicroseconds(2000, func() error {
		v.player = catchup.Decide(v.rules, v.player, wire.Request{Action: wire.ReadState}, v.player.At+tick).Present
		return ctx.Err()
	})
	l = line{name: "the same day, times faster than stepping through its ticks", unit: " µs", speedup: true}
	_, err := r.compare(l, day, func() (float64, error) {
		each, err := step()
		return each * float64(duration.Day/tick), err
	})
	return err
}

// action times a request of a veteran who is present and has enough of a currency, a second after their last.
func (r run) action(ctx context.Context, example, currency string, request wire.Request) (sample, error) {
	v, err := r.veteran(ctx, example)
	grant := wire.Request{Action: wire.Grant, Items: amount.Map{currency: amount.MustParse("1e25")}}
	for _, before := range []wire.Request{grant, {Action: wire.Resume}, request} {
		if err == nil {
			v, err = v.decide(before, duration.Second)
		}
	}
	return v.cost(ctx, 20_000, request, duration.Second), err
}
