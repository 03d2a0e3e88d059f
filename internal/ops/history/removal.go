package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/text/display"
	"github.com/idlewell/idlewell/projector"
)

// Removal is an item that new rules lack, with nothing to take its place.
type Removal struct {
	// Content is "" for a shared currency.
	Content string `json:"content,omitempty"`
	Item    string `json:"item"`
	// Owners counts the players who have any of it.
	Owners int `json:"owners"`
}

func (r Removal) String() string {
	name := strings.TrimPrefix(r.Content+"."+r.Item, ".")
	text := fmt.Sprintf("This removes %s, owned by %s.", name, display.Count(r.Owners, "player"))
	if r.Owners > 0 {
		text += fmt.Sprintf(" If it has a new id, give that item `was: %s`.", r.Item)
	}
	return text
}

// Removals lists what next removes from the present rules, and who owns it at a real time.
// It reads the whole log, unless nothing is removed.
func (h *History) Removals(ctx context.Context, present, next *game.Game, now int64) ([]Removal, error) {
	removals := removedInAnyVariant(present, next)
	if len(removals) == 0 {
		return nil, nil
	}
	s, err := h.startSweep(ctx)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	err = s.eachFolded(ctx, func(timeline game.Timeline, p *projector.Player, _ int) error {
		if p.Erased {
			return nil
		}
		p = Present(timeline, p, now)
		mu.Lock()
		defer mu.Unlock()
		for i := range removals {
			if removals[i].isOwnedBy(p) && !removals[i].isKeptIn(rules.VariantAfter(p, next)) {
				removals[i].Owners++
			}
		}
		return nil
	})
	return removals, err
}

// removedInAnyVariant looks at each way from a variant of the present rules to one of the next.
func removedInAnyVariant(present, next *game.Game) (removals []Removal) {
	for i, from := range present.WithVariants() {
		successors := next.WithVariants()
		if present.Experiment != nil && next.Experiment != nil && present.Experiment.ID == next.Experiment.ID {
			successors = successors[:1]
			if i > 0 {
				successors[0] = cmp.Or(next.Variant(present.Experiment.Variants[i-1].ID), successors[0])
			}
		}
		for _, item := range itemsOf(from) {
			isRemovedIn := func(to *game.Game) bool { return !item.isKeptIn(to) }
			if slices.ContainsFunc(successors, isRemovedIn) && !slices.Contains(removals, item) {
				removals = append(removals, item)
			}
		}
	}
	return removals
}

func itemsOf(g *game.Game) (items []Removal) {
	for _, content := range g.Contents {
		for _, id := range slices.Sorted(content.ItemIDs()) {
			currency, _ := content.Item(id).(*game.Currency)
			if isShared := currency != nil && currency.Shared; !isShared {
				items = append(items, Removal{Content: content.ID, Item: id})
			} else if content == g.Contents[0] { // all contents have the shared currencies
				items = append(items, Removal{Item: id})
			}
		}
	}
	return items
}

func (r Removal) isKeptIn(next *game.Game) bool {
	content := next.Content(cmp.Or(r.Content, next.Contents[0].ID))
	if content == nil {
		return false
	}
	if content.Item(r.Item) != nil {
		return true
	}
	for id := range content.ItemIDs() {
		if game.FormerID(content.Item(id)) == r.Item {
			return true
		}
	}
	return false
}

func (r Removal) isOwnedBy(p *projector.Player) bool {
	if r.Content == "" {
		return !p.Balances[r.Item].IsZero()
	}
	for in := range p.Active {
		if item := in.Content.Item(r.Item); in.ContentID == r.Content && item != nil && !in.Quantity(item).IsZero() {
			return true
		}
	}
	return false
}
