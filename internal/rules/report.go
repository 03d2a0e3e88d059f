package rules

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
)

// maxListed bounds each list of a report. The latest entries stay, and its totals count all.
const maxListed = 32

// reports tell a player what has happened in an instance since their last activity.
type reports struct{ inert }

// News is what the next report will say, besides an instance's EarnedSince and ExpiredSince.
// Its lists, its Halted and its Marks are never changed in place.
type News struct {
	Gained      amount.Map       `json:"gained,omitempty"`
	Lost        amount.Map       `json:"lost,omitempty"`
	Made        amount.Map       `json:"made,omitempty"`
	Goals       []string         `json:"goals,omitempty"`
	Ended       []string         `json:"ended,omitempty"`
	Grants      []event.Grant    `json:"grants,omitempty"`
	CappedSince *int64           `json:"capped_since,omitempty"`
	Consumed    amount.Map       `json:"consumed,omitempty"`
	Bought      amount.Map       `json:"bought,omitempty"`
	Halted      map[string]int64 `json:"halted,omitempty"`
	// Tries is also what offline.actions limits.
	Tries int64 `json:"tries,omitempty"`
	// Marks depend on amounts, which a fold does not work out. So the next event carries them.
	Marks event.Marks `json:"marks,omitzero"`
	// Notified lists the notices that have gone out. IsSilent has none go out to an imported player who never came.
	Notified []string `json:"notified,omitempty"`
	IsSilent bool     `json:"silent,omitempty"`
}

// carriesReport holds for a return, and for any resume.
func (d *decision) carriesReport() bool {
	return d.request.Action == wire.Resume || IsAway(d.in, d.Player.At) && protocol.IsActivity(&d.event)
}

func reportOf(p *Player, in *Instance) *event.Report {
	report := &event.Report{
		From: in.LastActivity, To: p.At,
		Earned: in.Known(in.EarnedSince), Expired: in.Known(in.ExpiredSince),
	}
	if IsAway(in, p.At) {
		report.AwaySince = new(in.AwayAt)
		report.Brief = !p.isFirstEdition() && p.At-in.AwayAt < in.Content.Offline.After
	}
	if !p.isFirstEdition() {
		addNews(report, in)
	}
	return report
}

func addNews(report *event.Report, in *Instance) {
	news := &in.News
	report.Gained, report.Lost, report.Made = in.Known(news.Gained), in.Known(news.Lost), in.Known(news.Made)
	report.Goals, report.Ended, report.Grants = news.Goals, news.Ended, news.Grants
	report.Filled, report.CappedSince = news.Marks.Filled, news.CappedSince
	report.Consumed, report.RanOut, report.Halted = in.Known(news.Consumed), news.Marks.RanOut, news.Halted
	report.Bought, report.Tries, report.OutOfTries = in.Known(news.Bought), news.Tries, isOutOfTries(in)
	if in.AwayAt < report.To {
		for id, earned := range report.Earned {
			report.EarnedAway.Add(id, earned.Sub(news.Marks.EarnedPresent[id]))
		}
	}
	for id := range report.Expired {
		if repeatedForNothing(in, id, report) {
			report.Idle = append(report.Idle, id)
		}
	}
	slices.Sort(report.Idle)
}

// startReport begins the time that the next report tells of.
func startReport(in *Instance, now int64) {
	in.LastActivity = now
	in.EarnedSince, in.ExpiredSince, in.News = nil, nil, News{}
}

// produce comes before anything is booked.
func (reports) produce(p *passage) {
	if p.isWarp || p.only != "" || p.run.Player.isFirstEdition() {
		return
	}
	if p.isCapped && p.in.News.CappedSince == nil {
		p.in.News.CappedSince = new(p.from)
	}
	if p.from == p.in.AwayAt && !p.run.Replaying && len(p.in.EarnedSince) > 0 {
		p.in.News.Marks.EarnedPresent = maps.Clone(p.in.EarnedSince)
		p.run.noteMarks(p.in)
	}
}

func (reports) book(p *passage) {
	if !p.run.Player.isFirstEdition() {
		p.in.News.Made.AddAll(p.made)
	}
}

// awaitsFilling reports whether the instant at which an item fills would be news.
func (r *Run) awaitsFilling(in *Instance, id string) bool {
	return !r.Replaying && !r.IsTrial && !r.Player.isFirstEdition() && !has(in.News.Marks.Filled, id)
}

func (r *Run) noteFilled(in *Instance, id string, at int64) {
	if !r.awaitsFilling(in, id) {
		return
	}
	in.News.Marks.Filled = with(in.News.Marks.Filled, id, at)
	r.noteMarks(in)
}

func (r *Run) noteRanOut(in *Instance, id string, at int64) {
	if !r.IsTrial && !has(in.News.Marks.RanOut, id) {
		in.News.Marks.RanOut = with(in.News.Marks.RanOut, id, at)
		r.noteMarks(in)
	}
}

func (r *Run) noteMarks(in *Instance) {
	if !slices.Contains(r.marked, in) {
		r.marked = append(r.marked, in)
	}
}

// takeMarks returns the marks that have changed since the last event, unless it has started their report afresh.
func (r *Run) takeMarks() (marks map[string]event.Marks) {
	for _, in := range r.marked {
		isEmpty := in.News.Marks.Filled == nil && in.News.Marks.EarnedPresent == nil && in.News.Marks.RanOut == nil
		if isEmpty || r.Player.Instance(in.ID) != in {
			continue
		}
		if marks == nil {
			marks = map[string]event.Marks{}
		}
		marks[in.ID] = in.News.Marks
	}
	r.marked = nil
	return marks
}

// noteNews adds an event that has been applied to the news of each instance.
func (c *change) noteNews() {
	if c.player.isFirstEdition() {
		return
	}
	for in := range c.player.Active {
		if marks, ok := c.Marks[in.ID]; ok {
			in.News.Marks = marks
		}
		switch {
		case c.Type == event.Renamed, c.Type == event.Imported:
		case in.ID != c.Instance:
			c.noteFromElsewhere(&in.News)
		case c.At > in.LastActivity || c.isFromBackend() || len(in.News.Grants) > 0:
			// Anything else at that instant was in the reply to the activity.
			c.noteOwn(&in.News)
		}
	}
}

func (c *change) isFromBackend() bool {
	return c.Type == event.Granted || c.Type == event.Awarded || c.Type == event.Revoked || c.Type == event.Gifted
}

func (c *change) noteOwn(news *News) {
	var gained, lost amount.Map
	for _, part := range []amount.Map{c.Gained, c.Items, c.Windfall, c.Earned} {
		gained.AddAll(part)
	}
	for _, part := range []amount.Map{c.Spent, c.Lost, c.Taken} {
		lost.AddAll(part)
	}
	if c.reset != nil {
		gained.AddAll(c.reset.gained)
		lost.AddAll(c.reset.lost)
	}
	if c.Type == event.Bought { // by a timer, as the player's own purchase starts the report afresh
		gained.Add(c.Item, c.Count)
		news.Bought.Add(c.Item, c.Count)
	}
	news.Gained.AddAll(gained)
	news.Lost.AddAll(lost)
	if c.Type == event.Halted {
		news.Halted = with(news.Halted, c.Item, c.At)
	}
	if c.Type == event.GoalReached && !slices.Contains(news.Goals, c.Item) {
		news.Goals = append(slices.Clip(news.Goals), c.Item)
	}
	if c.isFromBackend() {
		grant := event.Grant{
			Type: c.Type, At: c.At, Item: c.Item, Gained: gained, Lost: lost, Reason: c.Reason,
			Name: c.Name, Prize: c.Prize,
		}
		news.Grants = appendLatest(news.Grants, grant)
	}
}

// noteFromElsewhere notes what another instance's event, or the player's own, did to shared currencies.
func (c *change) noteFromElsewhere(news *News) {
	for id := range c.player.Balances {
		news.Gained.Add(id, c.Gained[id])
		news.Lost.Add(id, c.Spent[id].Add(c.Lost[id]))
	}
	if c.Type == event.Ended {
		news.Ended = appendLatest(news.Ended, c.Instance)
	}
}

// noteSharedEarnings tells the other instances of what one has earned in a shared currency.
func noteSharedEarnings(p *Player, earner *Instance, currency string, credited amount.Amount) {
	if len(p.Instances) == 1 || p.isFirstEdition() || !has(p.Balances, currency) {
		return
	}
	// Not only the active ones: a change of rules may release earnings, which a replay books before it.
	for _, in := range p.Instances {
		if in != earner {
			in.News.Gained.Add(currency, credited)
		}
	}
}

func appendLatest[E any](list []E, entry E) []E {
	return append(slices.Clip(list[max(len(list)+1-maxListed, 0):]), entry)
}

func (reports) rename(in *Instance, from, to string) {
	news := &in.News
	for _, m := range []amount.Map{
		in.EarnedSince, in.ExpiredSince, news.Gained, news.Lost, news.Made, news.Consumed, news.Bought,
	} {
		move(m, from, to)
	}
	news.Goals, news.Halted = replaced(news.Goals, from, to), moved(news.Halted, from, to)
	news.Marks = event.Marks{
		Filled:        moved(news.Marks.Filled, from, to),
		RanOut:        moved(news.Marks.RanOut, from, to),
		EarnedPresent: moved(news.Marks.EarnedPresent, from, to),
	}
}
