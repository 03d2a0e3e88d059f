package report

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// Result holds the figures. Lengths are milliseconds, and shares run from 0 to 1.
type Result struct {
	Players        int             `json:"players"`
	Events         int64           `json:"events"`
	Days           []Day           `json:"days"`
	Retention      []Retention     `json:"retention"`
	Sessions       Lengths         `json:"sessions"`
	Absences       Lengths         `json:"absences"`
	Currencies     []Currency      `json:"currencies"`
	Boosts         []Boost         `json:"boosts"`
	FirstPurchases []FirstPurchase `json:"first_purchases"`
	Funnel         []Stage         `json:"funnel"`
	// Payers counts the players who bought anything for money.
	Payers      int          `json:"payers,omitempty"`
	Revenue     []Revenue    `json:"revenue,omitempty"`
	Experiments []Experiment `json:"experiments,omitempty"`
}

// Day counts the players who acted on a day of UTC.
type Day struct {
	Date    string `json:"date"`
	Players int    `json:"players"`
	New     int    `json:"new"`
}

// Retention counts the new players whose Day-th day is over, and those who acted on it.
type Retention struct {
	Day      int64 `json:"day"`
	Cohort   int   `json:"cohort"`
	Returned int   `json:"returned"`
}

// Lengths sums up lengths of time. Its quantiles are by nearest rank.
type Lengths struct {
	Count  int   `json:"count"`
	Median int64 `json:"median"`
	P90    int64 `json:"p90"`
	Max    int64 `json:"max"`
}

// Currency is where a currency came from and went, largest first.
type Currency struct {
	Name
	Sources []Flow `json:"sources"`
	Sinks   []Flow `json:"sinks"`
	// AwayShare is nil if none was earned.
	AwayShare *float64 `json:"away_share,omitempty"`
}

// Flow is a source or a sink: "produced", or a type of event and its item.
type Flow struct {
	Cause  string        `json:"cause"`
	Amount amount.Amount `json:"amount"`
}

// Boost counts the copies of a boost, and the players who got any.
type Boost struct {
	Name
	Players int           `json:"players"`
	Bought  amount.Amount `json:"bought"`
	Given   amount.Amount `json:"given"`
}

// FirstPurchase is the time from a player's first action to their first purchase of an item.
type FirstPurchase struct {
	Name
	Lengths
}

// Result works out the figures so far, which later records leave as they are.
// The timeline tells which items are boosts, which currencies are shared
// and when a player is away. It must reach the revision of every record, and
// extend that of an earlier call, whose revisions are not read again.
func (a *Accumulator) Result(timeline game.Timeline) (*Result, error) {
	if err := a.rules.extend(timeline); err != nil {
		return nil, err
	}
	rules, r := a.rules, new(Result)
	var end int64
	for _, p := range a.players {
		end = max(end, min(p.latest, a.until))
	}
	var sessions, absences []int64
	for _, p := range a.players {
		r.Events += p.events
		sessions, absences = append(sessions, p.sessions...), append(absences, p.absences...)
		for _, in := range p.instances {
			switch after := rules.awayAfter[in.content]; {
			case in.start < max(a.since, 1):
			case in.pause != 0 && in.pause < in.lastMove+after:
				sessions = append(sessions, in.pause-in.start)
			case in.lastMove+after <= end:
				sessions = append(sessions, in.lastMove-in.start)
			}
		}
	}
	r.Sessions, r.Absences = summarize(sessions), summarize(absences)
	r.Players, r.Days = a.days()
	r.Retention = []Retention{a.retention(1, end), a.retention(7, end), a.retention(30, end)}
	r.Currencies, r.Boosts, r.FirstPurchases = a.currencies(rules), a.boosts(rules), a.firstPurchases()
	r.Funnel = a.funnel(rules)
	r.Payers, r.Revenue = a.revenue()
	r.Experiments = a.experiments(timeline, end)
	return r, nil
}

// rules is what the figures need of all revisions.
type rules struct {
	shared    map[string]bool
	boosts    map[Name]bool
	awayAfter map[string]int64
	// stages holds the kind of each thing that the newest rules have to reach.
	stages map[Name]string
	// experiments holds the id of each revision's, or "".
	experiments []string
	// revisions counts those that have been read.
	revisions int
}

func newRules() rules {
	return rules{shared: map[string]bool{}, boosts: map[Name]bool{}, awayAfter: map[string]int64{}}
}

func (r *rules) extend(timeline game.Timeline) error {
	for ; r.revisions < len(timeline); r.revisions++ {
		g, err := timeline.Load(r.revisions + 1)
		if err != nil {
			return err
		}
		r.experiments = append(r.experiments, cmp.Or(g.Experiment, new(game.Experiment)).ID)
		r.stages = map[Name]string{}
		for _, variant := range slices.Backward(g.WithVariants()) {
			maps.Copy(r.stages, stagesOf(variant))
			r.add(variant)
		}
	}
	return nil
}

func (r *rules) add(g *game.Game) {
	for _, c := range g.Currencies {
		r.shared[c.ID] = true
	}
	for _, content := range g.Contents {
		r.awayAfter[content.ID] = content.Offline.After
		for _, boost := range content.Boosts {
			r.boosts[Name{content.ID, boost.ID}] = true
		}
	}
}

func (r *rules) currency(n Name) Name {
	if r.shared[n.ID] {
		n.Content = ""
	}
	return n
}

func (n Name) compare(other Name) int {
	return cmp.Or(cmp.Compare(n.Content, other.Content), cmp.Compare(n.ID, other.ID))
}

func summarize(lengths []int64) Lengths {
	n := len(lengths)
	if n == 0 {
		return Lengths{}
	}
	slices.Sort(lengths)
	return Lengths{n, lengths[(n-1)/2], lengths[(9*n-1)/10], lengths[n-1]}
}

func (a *Accumulator) isNew(p *player) bool { return p.first >= max(a.since, 1) && !p.isImported }

func (a *Accumulator) days() (players int, days []Day) {
	active, joined := map[int64]int{}, map[int64]int{}
	for _, p := range a.players {
		for _, day := range p.days {
			active[day]++
		}
		if len(p.days) > 0 {
			players++
		}
		if a.isNew(p) {
			joined[p.first/duration.Day]++
		}
	}
	days = []Day{}
	for _, day := range slices.Sorted(maps.Keys(active)) {
		days = append(days, Day{
			time.UnixMilli(day * duration.Day).UTC().Format(time.DateOnly), active[day], joined[day],
		})
	}
	return players, days
}

func (a *Accumulator) retention(n, end int64) Retention {
	r := Retention{Day: n}
	for _, p := range a.players {
		if day := p.first/duration.Day + n; a.isNew(p) && day < end/duration.Day {
			r.Cohort++
			if _, returned := slices.BinarySearch(p.days, day); returned {
				r.Returned++
			}
		}
	}
	return r
}

func (a *Accumulator) currencies(rules rules) []Currency {
	flows, earned, away := map[flow]amount.Amount{}, map[Name]amount.Amount{}, map[Name]amount.Amount{}
	for _, p := range a.players {
		for f, n := range p.flows {
			f.currency = rules.currency(f.currency)
			add(flows, f, n)
		}
		for name, n := range p.earned {
			add(earned, rules.currency(name), n)
			add(away, rules.currency(name), p.away[name].Min(n))
		}
		for _, end := range p.ended {
			for id, n := range end.earned {
				name := rules.currency(Name{end.content, id})
				add(earned, name, n)
				if end.isPaused || end.length >= rules.awayAfter[end.content] {
					add(away, name, n)
				}
			}
		}
	}
	currencies := []Currency{}
	for _, f := range slices.SortedFunc(maps.Keys(flows), func(x, y flow) int {
		return cmp.Or(x.currency.compare(y.currency), flows[y].Cmp(flows[x]), cmp.Compare(x.cause, y.cause),
			cmp.Compare(x.item, y.item))
	}) {
		if len(currencies) == 0 || currencies[len(currencies)-1].Name != f.currency {
			currencies = append(currencies, Currency{
				f.currency, []Flow{}, []Flow{}, share(away[f.currency], earned[f.currency]),
			})
		}
		c, line := &currencies[len(currencies)-1], Flow{strings.TrimSpace(string(f.cause) + " " + f.item), flows[f]}
		if f.sink {
			c.Sinks = append(c.Sinks, line)
		} else {
			c.Sources = append(c.Sources, line)
		}
	}
	return currencies
}

func share(part, whole amount.Amount) *float64 {
	if whole.IsZero() {
		return nil
	}
	ratio, _ := new(big.Rat).SetFrac(part.Millionths(), whole.Millionths()).Float64()
	return &ratio
}

func (a *Accumulator) boosts(rules rules) []Boost {
	boosts := []Boost{}
	for _, name := range slices.SortedFunc(maps.Keys(rules.boosts), Name.compare) {
		b := Boost{Name: name}
		for _, p := range a.players {
			if bought, given := p.bought[name], p.given[name]; !bought.IsZero() || !given.IsZero() {
				b.Players, b.Bought, b.Given = b.Players+1, b.Bought.Add(bought), b.Given.Add(given)
			}
		}
		boosts = append(boosts, b)
	}
	return boosts
}

func (a *Accumulator) firstPurchases() []FirstPurchase {
	waits := map[Name][]int64{}
	for _, p := range a.players {
		for item, at := range p.firstBought {
			if at >= a.since && !p.isImported {
				waits[item] = append(waits[item], at-p.first)
			}
		}
	}
	purchases := []FirstPurchase{}
	for item, lengths := range waits {
		purchases = append(purchases, FirstPurchase{item, summarize(lengths)})
	}
	slices.SortFunc(purchases, func(x, y FirstPurchase) int {
		return cmp.Or(cmp.Compare(x.Median, y.Median), x.compare(y.Name))
	})
	return purchases
}
