package game

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Revision is a game file and the time, in Unix milliseconds, from which it applies.
type Revision struct {
	Game *Game
	At   int64
}

// Timeline is the append-only history of a game's rules. Revisions are
// numbered from 1, so revision n is Timeline[n-1].
type Timeline []Revision

// Game returns the rules of revision n, or nil if there is none.
func (t Timeline) Game(n int) *Game {
	if n < 1 || n > len(t) {
		return nil
	}
	return t[n-1].Game
}

// Next returns the revision that follows revision n, or 0. A revision never
// applies if one appended after it takes effect sooner: that is how a
// scheduled change is withdrawn.
func (t Timeline) Next(n int) int {
	next := 0
	for candidate := len(t); candidate > n; candidate-- {
		if next == 0 || t[candidate-1].At <= t[next-1].At {
			next = candidate
		}
	}
	return next
}

// InForce returns the revision that applies at a time. The first revision also
// covers all time before it.
func (t Timeline) InForce(at int64) int {
	n := len(t)
	for n > 1 && t[n-1].At > at {
		n--
	}
	return n
}

// Admits returns an error if g may not be appended. It holds g against every
// revision, because players keep the state of a removed item.
func (t Timeline) Admits(g *Game) error {
	if len(t) == 0 {
		return nil
	}
	first := t[0].Game
	if g.ID != first.ID {
		return fmt.Errorf("the file is for game %q, not %q", g.ID, first.ID)
	}
	if was, is := first.Contents[0].ID, g.Contents[0].ID; was != is {
		return fmt.Errorf("the first content may not change: it is %q, and the file has %q", was, is)
	}
	conflicts := map[string]error{}
	for _, revision := range t {
		for _, old := range revision.Game.Contents {
			current := g.Content(old.ID)
			if current == nil {
				current = &Content{shared: g.Contents[0].shared}
			}
			for id := range old.ItemIDs() {
				noteKindChange(conflicts, id, old.Item(id), current.Item(id))
			}
		}
		for _, old := range revision.Game.Currencies {
			for _, current := range g.Contents {
				noteKindChange(conflicts, old.ID, old, current.Item(old.ID))
			}
		}
	}
	var errs []error
	for _, id := range slices.Sorted(maps.Keys(conflicts)) {
		errs = append(errs, conflicts[id])
	}
	return errors.Join(errs...)
}

func noteKindChange(conflicts map[string]error, id string, was, is Item) {
	if is != nil && is.Kind() != was.Kind() {
		conflicts[id] = fmt.Errorf("%q may not change its kind from %s to %s; give the new item another id", id, was.Kind(), is.Kind())
	}
}
