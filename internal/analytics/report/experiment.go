package report

import (
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Experiment compares the variants of one.
type Experiment struct {
	ID string `json:"id"`
	// Variants begins with the control. Each metric has its estimates in the same order.
	Variants []Variant `json:"variants"`
	Metrics  []Metric  `json:"metrics"`
}

// Variant counts the players who have acted in one.
type Variant struct {
	ID      string `json:"id"`
	Players int    `json:"players"`
}

// Metric is a share of the players, or a mean over them.
type Metric struct {
	Name      string     `json:"name"`
	IsShare   bool       `json:"share,omitempty"`
	Estimates []Estimate `json:"estimates"`
}

// trial is a player's time in an experiment.
type trial struct {
	experiment, variant string
	// began is their first action in it, or 0.
	began    int64
	isOver   bool
	isPinned bool
	// done is their progress up to their last action, and pending what has been logged since. How much that is depends
	// on when a timer happened to wake them, so it does not count.
	done, pending progress
	// paid and refunded are by the store's currency.
	paid, refunded amount.Map
	isPayer        bool
}

type progress struct {
	goals, prestiges int64
	earned           map[Name]amount.Amount
}

// runningTrial returns the one that the player is in, or nil.
func (p *player) runningTrial() *trial {
	if len(p.trials) == 0 || p.trials[len(p.trials)-1].isOver {
		return nil
	}
	return p.trials[len(p.trials)-1]
}

// noteTrial takes any event. A player counts under the variant that they were first given.
func (p *player) noteTrial(e *event.Event) {
	t := p.runningTrial()
	if t != nil {
		t.note(p, e)
	}
	if e.Version != 1 && e.Type != event.RulesChanged && e.Type != event.Pinned {
		return
	}
	if t != nil && (e.Experiment != t.experiment || e.Variant == "") {
		t.isOver, t = true, nil
	}
	if t == nil && e.Variant != "" {
		t = &trial{experiment: e.Experiment, variant: e.Variant}
		p.trials = append(p.trials, t)
	}
	if t != nil && e.Type == event.Pinned {
		t.isPinned = true
	}
}

func (t *trial) note(p *player, e *event.Event) {
	for id, amounts := range e.Produced {
		if t.pending.earned == nil {
			t.pending.earned = map[Name]amount.Amount{}
		}
		addAll(t.pending.earned, p.instance(id).content, amounts)
	}
	switch purchase := e.Purchase; {
	case e.Type == event.GoalReached:
		t.pending.goals++
	case e.Type == event.Prestiged:
		t.pending.prestiges++
	case purchase == nil || purchase.Ad || purchase.Sandbox:
	case e.Type == event.Revoked:
		t.refunded.Add(purchase.Currency, purchase.Price)
	default:
		t.isPayer = true
		t.paid.Add(purchase.Currency, purchase.Price)
	}
}

// act takes an action of the player's own.
func (t *trial) act(at int64) {
	t.began = cmp.Or(t.began, at)
	t.done.goals += t.pending.goals
	t.done.prestiges += t.pending.prestiges
	if t.done.earned == nil {
		t.done.earned = map[Name]amount.Amount{}
	}
	for name, n := range t.pending.earned {
		add(t.done.earned, name, n)
	}
	t.pending = progress{}
}

// subject is a player who counts in an experiment.
type subject struct {
	*trial
	days []int64
}

// experiments lists them in the order in which they began.
func (a *Accumulator) experiments(timeline game.Timeline, end int64) (experiments []Experiment) {
	subjects := map[string]map[string][]subject{}
	for _, p := range a.players {
		for _, t := range p.trials {
			if t.isPinned || t.began < max(a.since, 1) {
				continue
			}
			if subjects[t.experiment] == nil {
				subjects[t.experiment] = map[string][]subject{game.Control: nil}
			}
			subjects[t.experiment][t.variant] = append(subjects[t.experiment][t.variant], subject{t, p.days})
		}
	}
	var order []string
	ends := map[string]int64{}
	for revision := 1; revision != 0 && len(subjects) > 0; revision = timeline.Next(revision) {
		id := a.rules.experiments[revision-1]
		if _, isKnown := ends[id]; !isKnown && subjects[id] != nil {
			order = append(order, id)
		}
		ends[id] = end
		if next := timeline.Next(revision); next != 0 {
			ends[id] = min(end, timeline[next-1].At)
		}
	}
	for _, id := range order {
		experiments = append(experiments, compare(id, subjects[id], ends[id]))
	}
	return experiments
}

// compare counts only the days that were over by the end.
func compare(id string, byVariant map[string][]subject, end int64) Experiment {
	x := Experiment{ID: id}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(byVariant)), func(v string) bool { return v == game.Control })
	var groups [][]subject
	earned, paid := map[Name]bool{}, map[string]bool{}
	for _, variant := range append([]string{game.Control}, others...) {
		x.Variants = append(x.Variants, Variant{variant, len(byVariant[variant])})
		groups = append(groups, byVariant[variant])
		for _, s := range byVariant[variant] {
			for name := range s.done.earned {
				earned[name] = true
			}
			for currency := range s.paid {
				paid[currency] = true
			}
		}
	}
	for _, n := range []int64{1, 7, 30} {
		x.addShare("day "+strconv.FormatInt(n, 10)+" retention", groups, func(s subject) (isSo, counts bool) {
			day := s.began/duration.Day + n
			_, returned := slices.BinarySearch(s.days, day)
			return returned, day < end/duration.Day
		})
	}
	x.addMean("goals reached", groups, func(s subject) float64 { return float64(s.done.goals) })
	x.addMean("prestiges", groups, func(s subject) float64 { return float64(s.done.prestiges) })
	for _, name := range slices.SortedFunc(maps.Keys(earned), Name.compare) {
		x.addMean("log10 earned "+name.label(), groups, func(s subject) float64 {
			return magnitude(s.done.earned[name])
		})
	}
	x.addShare("payers", groups, func(s subject) (isSo, counts bool) { return s.isPayer, true })
	for _, currency := range slices.Sorted(maps.Keys(paid)) {
		x.addMean("net "+currency+" a player", groups, func(s subject) float64 {
			return asFloat(s.paid[currency]) - asFloat(s.refunded[currency])
		})
	}
	return x
}

func (x *Experiment) addShare(name string, groups [][]subject, test func(subject) (isSo, counts bool)) {
	metric := Metric{Name: name, IsShare: true}
	for _, group := range groups {
		hits, players := 0, 0
		for _, s := range group {
			isSo, counts := test(s)
			if counts {
				players++
			}
			if counts && isSo {
				hits++
			}
		}
		metric.Estimates = append(metric.Estimates, estimateShare(hits, players))
	}
	x.add(metric)
}

func (x *Experiment) addMean(name string, groups [][]subject, value func(subject) float64) {
	metric := Metric{Name: name}
	for _, group := range groups {
		values := make([]float64, len(group))
		for i, s := range group {
			values[i] = value(s)
		}
		metric.Estimates = append(metric.Estimates, estimateMean(values))
	}
	x.add(metric)
}

func (x *Experiment) add(metric Metric) {
	for i := range metric.Estimates[1:] {
		metric.Estimates[i+1].Difference = difference(metric.Estimates[i+1], metric.Estimates[0])
	}
	x.Metrics = append(x.Metrics, metric)
}

// magnitude is log10(1 + a). Earnings span hundreds of digits, so their plain mean would be the best player's.
func magnitude(a amount.Amount) float64 {
	const millionthDigits = 6
	mantissa := new(big.Float).SetInt(a.Add(amount.New(1)).Millionths())
	exponent := mantissa.MantExp(mantissa)
	fraction, _ := mantissa.Float64()
	return max(math.Log10(fraction)+float64(exponent)*math.Log10(2)-millionthDigits, 0)
}

// asFloat keeps a price small enough to be squared.
func asFloat(a amount.Amount) float64 {
	value, _ := strconv.ParseFloat(a.String(), 64) // too large a one is infinite
	return min(value, 1e100)
}
