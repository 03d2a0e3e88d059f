package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
)

// Stage counts the players who reached a thing, and how long after their first action they did.
// With no ID it is a content or its prestige.
type Stage struct {
	Name
	Kind string `json:"kind"`
	Lengths
}

// These stand for what is no item, under ids that none can have.
const contentID, prestigeID = " content", " prestige"

// noteReached keeps the first time that the player had, began or did each thing.
func (p *player) noteReached(content string, e *event.Event) {
	reach := func(id string) {
		if name := (Name{content, id}); p.reached[name] == 0 {
			p.reached[name] = e.At
		}
	}
	switch e.Type {
	case event.Installed:
		reach(contentID)
	case event.Prestiged:
		reach(prestigeID)
	case event.Bought, event.Started, event.Redeemed, event.Awarded, event.GoalReached:
		reach(e.Item)
	}
	for id := range e.Items {
		reach(id)
	}
	if e.Report != nil {
		for id := range e.Report.Made {
			reach(id)
		}
	}
}

// stagesOf lists all that a player can reach, but for what they begin with and cannot buy.
func stagesOf(g *game.Game) map[Name]string {
	kinds := map[Name]string{}
	for _, c := range g.Contents {
		kinds[Name{c.ID, contentID}] = "content"
		if c.Prestige != nil {
			kinds[Name{c.ID, prestigeID}] = "prestige"
		}
		for id := range c.ItemIDs() {
			item := c.Item(id)
			generator, _ := item.(*game.Generator)
			timer, _ := item.(*game.Timer)
			isGiven := timer != nil && timer.Autostart || generator != nil &&
				generator.Cost == nil && !generator.Start.IsZero() && generator.Mode != game.ModeRepeat
			_, isCurrency := item.(*game.Currency)
			if _, isTable := item.(*game.Table); !isGiven && !isCurrency && !isTable {
				kinds[Name{c.ID, id}] = item.Kind()
			}
		}
	}
	return kinds
}

// funnel has the things of the newest rules, from the one that most players reached to those that none did.
func (a *Accumulator) funnel(rules rules) []Stage {
	stages := []Stage{}
	for name, kind := range rules.stages {
		var waits []int64
		for _, p := range a.players {
			if at := p.reached[name]; at >= max(a.since, 1) && p.first != 0 && !p.isImported {
				waits = append(waits, max(at-p.first, 0))
			}
		}
		if name.ID == contentID || name.ID == prestigeID {
			name.ID = ""
		}
		stages = append(stages, Stage{name, kind, summarize(waits)})
	}
	slices.SortFunc(stages, func(x, y Stage) int {
		return cmp.Or(y.Count-x.Count, cmp.Compare(x.Median, y.Median), x.compare(y.Name), cmp.Compare(x.Kind, y.Kind))
	})
	return stages
}

func (r *Result) printFunnel(t io.Writer) {
	fmt.Fprint(t, "\nREACHED\tPLAYERS\tMEDIAN\tP90\tMAX\n")
	for _, s := range r.Funnel {
		fmt.Fprintf(t, "%s %s\t%s\n", s.Kind, strings.TrimSuffix(s.Content+"/"+s.ID, "/"), s.cells())
	}
}
