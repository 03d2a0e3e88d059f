package rules

import (
	"math/big"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// timers give a reward at their end, or at every tick. What is particular to those that repeat is in
// timer_repeat.go, and to those that act in timer_try.go.
type timers struct{ inertItem }

// Timer is the present interval of a running timer.
type Timer struct {
	Start int64 `json:"start"`
	Ends  int64 `json:"ends"`
	// Waiting marks a timer that waits for room in its currency. It has no interval.
	Waiting bool `json:"waiting,omitempty"`
}

// interval returns the timer's, if it is running and not waiting.
func interval(in *Instance, def *game.Timer) (t Timer, ok bool) {
	t, running := in.Timers[def.ID]
	return t, running && !t.Waiting
}

func startInterval(in *Instance, def *game.Timer, now int64) {
	in.Timers[def.ID] = Timer{Start: now, Ends: now + def.Duration}
}

func (timers) decider(action wire.Action, item game.Item) decider {
	_, ok := item.(*game.Timer)
	switch {
	case ok && action == wire.Start:
		return startTimer
	case ok && action == wire.Stop:
		return stopTimer
	case ok && action == wire.Finish:
		return finishTimer
	}
	return nil
}

func startTimer(d *decision) *wire.Error {
	def := d.item.(*game.Timer)
	if def.Cost == nil {
		return refuse(wire.ErrNotForSale, "only the backend starts %s", def.ID)
	}
	if refusal := d.checkUnlocked(); refusal != nil {
		return refusal
	}
	if _, running := d.in.Timers[def.ID]; running {
		return refuse(wire.ErrAlreadyRunning, "%s is running", def.ID)
	}
	if !d.Player.isFirstEdition() && isBuilt(d.in, def) {
		return refuse(wire.ErrAtLimit, "all that %s gives is at its top level", def.ID)
	}
	return d.charge(game.FlatPrice(def, d.in), one)
}

// isBuilt reports whether a timer gives only upgrades, and none of them would rise.
func isBuilt(in *Instance, def *game.Timer) bool {
	isAtTop := func(id string) bool {
		upgrade, ok := in.Content.Item(id).(*game.Upgrade)
		return ok && in.Levels[id] >= upgrade.MaxLevel
	}
	for id := range def.RewardFormulas {
		if !isAtTop(id) {
			return false
		}
	}
	for _, given := range def.Reward {
		if !isAtTop(given.ID) {
			return false
		}
	}
	return len(def.Reward)+len(def.RewardFormulas) > 0
}

func stopTimer(d *decision) *wire.Error {
	def := d.item.(*game.Timer)
	if def.Cost == nil {
		return refuse(wire.ErrNotForSale, "a player can neither start nor stop %s", def.ID)
	}
	if _, running := d.in.Timers[def.ID]; !running {
		return refuse(wire.ErrNotRunning, "%s is not running", def.ID)
	}
	return nil
}

func finishTimer(d *decision) *wire.Error {
	def := d.item.(*game.Timer)
	if def.Finish == nil {
		return refuse(wire.ErrNotForSale, "%s cannot be finished early", def.ID)
	}
	t, running := d.in.Timers[def.ID]
	if !running {
		return refuse(wire.ErrNotRunning, "%s is not running", def.ID)
	}
	return d.charge(def.Finish.Price(t.Ends-d.Player.At), one)
}

func (timers) applier(t event.Type, item game.Item) applier {
	_, ok := item.(*game.Timer)
	switch {
	case ok && t == event.Started:
		return func(c *change) { startInterval(c.in, c.item.(*game.Timer), c.At) }
	case ok && t == event.Stopped:
		return func(c *change) { delete(c.in.Timers, c.Item) }
	case ok && t == event.Finished:
		return func(c *change) { c.in.Timers[c.Item] = Timer{Start: c.in.Timers[c.Item].Start, Ends: c.At} }
	case ok && t == event.TimerExpired:
		return applyTimerExpired
	}
	return nil
}

func applyTimerExpired(c *change) {
	if !c.item.(*game.Timer).Repeat {
		delete(c.in.Timers, c.Item)
	}
	c.in.ExpiredSince.Add(c.Item, c.Count)
}

// produce counts the ticks of continuous timers, and the ends of repeating ones.
func (timers) produce(p *passage) {
	if p.isWarp {
		return
	}
	tick := p.run.Player.Rules.Tick
	for _, def := range p.in.Content.Timers {
		t, ok := interval(p.in, def)
		if !ok || !p.concerns(def.Reward) {
			continue
		}
		ticks := (min(p.to, t.Ends)-t.Start)/tick - (p.from-t.Start)/tick
		var ends int64
		if def.Repeat && p.to >= t.Ends {
			ticks += (p.to - t.Ends) / tick
			ends = repeat(p, def, t)
		}
		if def.Continuous {
			p.pay(def.Reward, big.NewInt(ticks))
		} else if ends > 0 {
			p.pay(def.Reward, big.NewInt(ends))
		}
	}
}

func (timers) Boundaries(found []Boundary, r *Run, in *Instance, window Window) []Boundary {
	if in.Ends != 0 {
		window = Window{Now: min(window.Now, in.Ends), Horizon: min(window.Horizon, in.Ends)}
	}
	for _, def := range in.Content.Timers {
		t, ok := interval(in, def)
		if !ok || t.Ends > window.Horizon || def.Do != nil {
			continue
		}
		at, isLogged := t.Ends, true
		if def.Repeat {
			at, isLogged = lastRepeat(r, in, def, window)
		}
		if isLogged {
			found = append(found, Boundary{At: at, In: in, Item: def.ID})
		}
	}
	return found
}

func (timers) Expire(r *Run, due Boundary, toCome []Boundary) {
	def := due.In.Content.Item(due.Item).(*game.Timer)
	switch {
	case r.resetAt[itemKey{due.In.ID, def.ID}] == due.At && r.resetAt != nil:
	case def.Do != nil:
		try(r, due.In, def)
	case def.Repeat:
		logRepeats(r, due.In, def)
	default:
		logTimerEnd(r, due.In, def, one)
	}
	r.followUp(due.In, toCome)
}

// logTimerEnd calls the studio's callback, and gives the reward unless produce has.
func logTimerEnd(r *Run, in *Instance, def *game.Timer, count amount.Amount) {
	e := event.Event{Type: event.TimerExpired, Instance: in.ID, Item: def.ID, Count: count}
	if r.Callback != nil {
		e.Callback = r.Callback(r.Player, in, def, count)
		r.MustStore = r.MustStore || e.Callback != nil
	}
	if !def.Repeat && !def.Continuous {
		reward := workOut(in, def.Reward, def.RewardFormulas)
		if e.Callback != nil {
			reward.AddAll(e.Callback.Staged)
		}
		var currency amount.Map
		currency, e.Items = splitReward(in, r.draw(&e, in, reward))
		r.creditAll(in, currency)
	}
	r.emit(e)
}

// schedule wakes nobody for the repeating timers of an instance that is away,
// so a dormant player costs nothing. Nor does it for quiet ones.
func (timers) schedule(s *scheduling, in *Instance) {
	p := s.player
	for _, def := range in.Content.Timers {
		t, ok := interval(in, def)
		if !ok || def.Do != nil {
			continue
		}
		if !def.Repeat || !def.Quiet && t.Ends <= in.AwayAt {
			s.wakeAt(t.Ends)
		}
		if !def.Continuous || def.Quiet || IsAway(in, p.At) {
			continue
		}
		ticking := record.Ticking{
			Instance: in.ID, Item: def.ID, Start: t.Start, Ends: t.Ends,
			Tick: p.Rules.Tick, Until: in.AwayAt, Skipped: p.Skipped,
		}
		if def.Repeat {
			ticking.Repeat = def.Duration
		}
		s.Ticking = append(s.Ticking, ticking)
	}
}

func (timers) install(in *Instance, now int64) {
	in.KnownTimers = slices.Clone(in.KnownTimers)
	for _, def := range in.Content.Timers {
		at, known := slices.BinarySearch(in.KnownTimers, def.ID)
		if !known {
			in.KnownTimers = slices.Insert(in.KnownTimers, at, def.ID)
		}
		t, running := in.Timers[def.ID]
		switch {
		case running && t.Ends > now:
		case running && !def.Repeat && !t.Waiting: // it came due while the rules lacked it
			in.Timers[def.ID] = Timer{Start: t.Start, Ends: now}
		case running, def.Autostart && !known:
			startInterval(in, def, now)
		}
	}
}

func (timers) reset(in *Instance, item game.Item, now int64) {
	if def := item.(*game.Timer); def.Autostart {
		startInterval(in, def, now)
	} else {
		delete(in.Timers, def.ID)
	}
}

func (timers) hasState(in *Instance, id string) bool { return slices.Contains(in.KnownTimers, id) }

func (timers) rename(in *Instance, from, to string) {
	move(in.Timers, from, to)
	in.KnownTimers = replaced(in.KnownTimers, from, to)
	slices.Sort(in.KnownTimers)
	in.KnownTimers = slices.Compact(in.KnownTimers)
}

func (timers) quantity(in *Instance, item game.Item) amount.Amount {
	if _, running := in.Timers[item.(*game.Timer).ID]; running {
		return one
	}
	return zero
}

func (timers) fit(in *Instance, item game.Item, n amount.Amount, _ int64) amount.Amount {
	return n.Min(one.Sub(in.Quantity(item)))
}

func (timers) give(in *Instance, item game.Item, _ amount.Amount, now int64) {
	startInterval(in, item.(*game.Timer), now)
}

func (timers) take(in *Instance, item game.Item, _ amount.Amount, _ int64) {
	delete(in.Timers, item.(*game.Timer).ID)
}

func (timers) purchase(game.Item) wire.Action { return wire.Start }

func (timers) wares(found []ware, _ *Player, in *Instance) []ware {
	for _, def := range in.Content.Timers {
		if def.Cost != nil {
			w := ware{id: def.ID, price: game.FlatPrice(def, in), isAtLimit: isBuilt(in, def)}
			if def.RewardFormulas != nil {
				w.reward = showReward(workOut(in, def.Reward, def.RewardFormulas))
			}
			found = append(found, w)
		}
	}
	return found
}

func (timers) show(view *wire.Instance, p *Player, in *Instance) {
	view.Timers, view.Tries = map[string]wire.Timer{}, in.News.Tries
	for _, def := range in.Content.Timers {
		t, ok := interval(in, def)
		if !ok {
			continue
		}
		shown := wire.Timer{Ends: t.Ends}
		if def.Finish != nil {
			shown.Finish = amount.Map{}
			shown.Finish.AddAll(def.Finish.Price(t.Ends - p.At).Map())
		}
		view.Timers[def.ID] = shown
	}
}

func (timers) write(text jsonout.Text, p *Player, in *Instance) jsonout.Text {
	start := len(text)
	text = text.Open("timers")
	for _, def := range in.Content.Timers {
		t, ok := interval(in, def)
		if !ok {
			continue
		}
		text = text.Open(def.ID).Int("ends", t.Ends)
		if def.Finish != nil {
			text = openBundle(text, "finish", def.Finish.Price(t.Ends-p.At)).Close()
		}
		text = text.Close()
	}
	return text.CloseOrDrop(start).MaybeInt("tries", in.News.Tries)
}
