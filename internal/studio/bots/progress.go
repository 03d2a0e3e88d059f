package bots

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/projector"
)

// Progress is how far a lone bot got.
type Progress struct {
	Routine Routine `json:"routine"`
	// Reached is in order of time, and has every prestige. Never is in order of content and id.
	Reached []Step  `json:"reached"`
	Never   []Thing `json:"never"`
	Pace

	defaultContent string
	// waiting holds the kind of each thing that is not reached yet, by content and item.
	waiting map[[2]string]string
	// levels holds the highest level that each upgrade has had, in the same way.
	levels map[[2]string]int64
	visit  int64
}

// Thing is an item, or with no Item a content or its prestige.
type Thing struct {
	Content string `json:"content"`
	Kind    string `json:"kind"`
	Item    string `json:"item,omitempty"`
	// Level is set for a level of an upgrade after its first.
	Level int64 `json:"level,omitempty"`
}

// Step is the reaching of a thing.
type Step struct {
	Thing
	// After is the milliseconds since the start, and Visit the visit that first saw it, from 1.
	After int64 `json:"after"`
	Visit int64 `json:"visit"`
	// Gain is a prestige's.
	Gain amount.Amount `json:"gain,omitzero"`
}

// The kinds of thing that are no item. In waiting, they stand under names that no item can have.
const contentKind, prestigeKind = "content", "prestige"

func newProgress(g *game.Game, routine Routine) *Progress {
	p := &Progress{Routine: routine, Reached: []Step{}, Never: []Thing{}, waiting: map[[2]string]string{}}
	p.levels, p.Pace, p.defaultContent = map[[2]string]int64{}, newPace(), g.Contents[0].ID
	for _, c := range g.Contents {
		p.waiting[[2]string{c.ID, " " + contentKind}] = contentKind
		if c.Prestige != nil {
			p.waiting[[2]string{c.ID, " " + prestigeKind}] = prestigeKind
		}
		for id := range c.ItemIDs() {
			if _, isCurrency := c.Item(id).(*game.Currency); !isCurrency {
				p.waiting[[2]string{c.ID, id}] = c.Item(id).Kind()
			}
		}
	}
	return p
}

func thing(key [2]string, kind string) Thing {
	if kind == contentKind || kind == prestigeKind {
		return Thing{Content: key[0], Kind: kind}
	}
	return Thing{Content: key[0], Kind: kind, Item: key[1]}
}

func (p *Progress) reach(content, item string, at int64) {
	key := [2]string{content, item}
	if kind, waiting := p.waiting[key]; waiting {
		p.Reached = append(p.Reached, Step{Thing: thing(key, kind), After: at - p.Routine.Start, Visit: p.visit})
		delete(p.waiting, key)
	}
}

// noteEvent relies on each instance having the id of its content.
func (p *Progress) noteEvent(e *event.Event) {
	p.noteEarnings(e)
	switch e.Type {
	case event.Installed:
		p.reach(e.Instance, " "+contentKind, e.At)
	case event.Prestiged:
		prestige := Thing{Content: e.Instance, Kind: prestigeKind}
		p.Reached = append(p.Reached, Step{prestige, e.At - p.Routine.Start, p.visit, e.Count})
		delete(p.waiting, [2]string{e.Instance, " " + prestigeKind})
	case event.GoalActivated, event.GoalReset:
		return
	}
	p.reach(e.Instance, e.Item, e.At)
	for id := range e.Drawn {
		p.reach(e.Instance, id, e.At)
	}
	for id := range e.Items {
		p.reach(e.Instance, id, e.At)
	}
}

// noteInstance finds what comes with no event: start values, units that a chain made, and the player's past.
func (p *Progress) noteInstance(in *projector.Instance, now int64) {
	for key, kind := range p.waiting {
		if key[0] != in.ID || kind == prestigeKind {
			continue
		}
		item := in.Content.Item(key[1])
		g, isGenerator := item.(*game.Generator)
		_, isRunning := in.Timers[key[1]]
		isOwned := isGenerator && g.Mode != game.ModeRepeat && !in.Quantity(g).IsZero() // that must be started
		if kind == contentKind || isOwned || isRunning || in.Levels[key[1]] > 0 || in.Goals[key[1]] {
			p.reach(key[0], key[1], now)
		}
	}
}

func (p *Progress) isNew(content, item string) bool {
	_, isWaiting := p.waiting[[2]string{content, item}]
	return isWaiting
}

func (p *Progress) noteLevels(player *projector.Player) {
	for in := range player.Active {
		for id, level := range in.Levels {
			key := [2]string{in.ContentID, id}
			p.levels[key] = max(p.levels[key], level)
		}
	}
}

func (p *Progress) finish(g *game.Game) {
	for key, level := range p.levels {
		if u := g.Content(key[0]).Item(key[1]).(*game.Upgrade); level > 0 && level < u.MaxLevel {
			p.Never = append(p.Never, Thing{Content: key[0], Kind: u.Kind(), Item: u.ID, Level: level + 1})
		}
	}
	for key, kind := range p.waiting {
		p.Never = append(p.Never, thing(key, kind))
	}
	slices.SortFunc(p.Never, byName)
	slices.SortFunc(p.Reached, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.After, b.After), byName(a.Thing, b.Thing))
	})
	p.finishPace(g)
}

func byName(a, b Thing) int {
	return cmp.Or(cmp.Compare(a.Content, b.Content), cmp.Compare(a.Item, b.Item), cmp.Compare(a.Kind, b.Kind))
}

// Print writes the progress as a table.
func (p *Progress) Print(w io.Writer) error {
	t, r := display.Table(w), p.Routine
	fmt.Fprintf(t, "Visits of %s, %d a day, for %dd from %s.\n\n",
		display.Span(r.Length), r.Visits, r.Days, display.Time(r.Start))
	fmt.Fprintln(t, "AFTER\tVISIT\tCONTENT\tREACHED")
	for _, step := range p.Reached {
		what := step.name()
		if step.Kind == prestigeKind {
			what += " for " + step.Gain.Short()
		}
		fmt.Fprintf(t, "%s\t%d\t%s\t%s\n", display.Span(step.After), step.Visit, step.Content, what)
	}
	for _, missed := range p.Never {
		fmt.Fprintf(t, "never\t-\t%s\t%s\n", missed.Content, missed.name())
	}
	if len(p.Never) == 0 {
		fmt.Fprintln(t, "\nEverything was reached.")
	}
	p.printPace(t)
	return t.Flush()
}

func (t Thing) name() string {
	if t.Item == "" {
		return t.Kind
	}
	if t.Level > 0 {
		return fmt.Sprintf("%s %s, level %d", t.Kind, t.Item, t.Level)
	}
	return t.Kind + " " + t.Item
}
