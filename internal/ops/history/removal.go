package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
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
	removals := removedItems(present, next)
	if len(removals) == 0 {
		return nil, nil
	}
	players, _, err := h.foldAll(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range players {
		if p.Erased {
			continue
		}
		p = Present(h.timeline, p, now)
		for i := range removals {
			if removals[i].isOwnedBy(p) {
				removals[i].Owners++
			}
		}
	}
	return removals, nil
}

func removedItems(present, next *game.Game) (removals []Removal) {
	for _, content := range present.Contents {
		// All contents have the shared currencies.
		kept := keptIDs(cmp.Or(next.Content(content.ID), next.Contents[0]))
		for _, id := range slices.Sorted(content.ItemIDs()) {
			currency, _ := content.Item(id).(*game.Currency)
			switch isShared := currency != nil && currency.Shared; {
			case isShared && !kept[id] && content == present.Contents[0]:
				removals = append(removals, Removal{Item: id})
			case !isShared && (!kept[id] || next.Content(content.ID) == nil):
				removals = append(removals, Removal{Content: content.ID, Item: id})
			}
		}
	}
	return removals
}

func keptIDs(content *game.Content) map[string]bool {
	kept := map[string]bool{}
	for id := range content.ItemIDs() {
		kept[id], kept[game.FormerID(content.Item(id))] = true, true
	}
	return kept
}

func (r Removal) isOwnedBy(p *projector.Player) bool {
	if r.Content == "" {
		return !p.Balances[r.Item].IsZero()
	}
	for in := range p.Active {
		if in.ContentID == r.Content && !in.Quantity(in.Content.Item(r.Item)).IsZero() {
			return true
		}
	}
	return false
}

// foldAll builds every player from the log alone.
func (h *History) foldAll(ctx context.Context) (players map[string]*projector.Player, events int, err error) {
	players = map[string]*projector.Player{}
	for entry, err := range h.covered(ctx, h.Log.Replay(ctx, eventlog.ReplayOptions{})) {
		if err != nil {
			return nil, 0, err
		}
		if players[entry.Player] == nil {
			players[entry.Player] = &projector.Player{ID: entry.Player}
		}
		if err := catchup.Fold(h.timeline, players[entry.Player], entry); err != nil {
			return nil, 0, err
		}
		events += len(entry.Events)
	}
	return players, events, nil
}
