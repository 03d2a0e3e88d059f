package game

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/internal/text/ident"
)

// Admits returns an error if g may not be appended. It holds g against every
// revision, because players keep the state of a removed item.
//
// Of the revisions from Defer it parses the first, and those that may tell
// something new. Each was admitted in its day, so the newest that has an item
// speaks for all that do.
func (t Timeline) Admits(g *Game) error {
	if len(t) == 0 {
		return nil
	}
	first, err := t.Load(1)
	if err != nil {
		return err
	}
	if g.ID != first.ID {
		return fmt.Errorf("the file is for game %q, not %q", g.ID, first.ID)
	}
	if was, is := first.Contents[0].ID, g.Contents[0].ID; was != is {
		return fmt.Errorf("the first content may not change: it is %q, and the file has %q; add `default: %[1]s`",
			was, is)
	}
	conflicts := map[string]error{}
	var unseen []itemName
	for _, variant := range g.WithVariants() {
		unseen = append(unseen, itemNames(variant)...)
	}
	for _, revision := range slices.Backward(t) {
		old := revision.Game
		if d := old.deferred; d != nil {
			if len(unseen) == 0 || !mayDeclare(d.source(), unseen) {
				continue
			}
			if old, err = d.parse(); err != nil {
				return err
			}
		}
		for _, was := range old.WithVariants() {
			for _, variant := range g.WithVariants() {
				noteKindChanges(conflicts, was, variant)
			}
			unseen = slices.DeleteFunc(unseen, was.declares)
		}
	}
	var errs []error
	for _, id := range slices.Sorted(maps.Keys(conflicts)) {
		errs = append(errs, conflicts[id])
	}
	return errors.Join(errs...)
}

// itemName is an id whose kind an older revision may contradict. With a
// content it is that content's own item. With none, all that matters is whether
// the id is of a shared currency, which any revision that has it anywhere tells.
type itemName struct{ content, id string }

func itemNames(g *Game) (names []itemName) {
	for _, currency := range g.Currencies {
		names = append(names, itemName{id: currency.ID})
	}
	for _, content := range g.Contents {
		for id := range content.items {
			names = append(names, itemName{id: id}, itemName{content.ID, id})
		}
		for id := range content.heirs() {
			names = append(names, itemName{id: id}, itemName{content.ID, id})
		}
	}
	return names
}

func (g *Game) declares(name itemName) bool {
	return slices.ContainsFunc(g.Contents, func(c *Content) bool {
		return (name.content == "" || name.content == c.ID) && c.Item(name.id) != nil
	})
}

// mayDeclare reports, without parsing it, whether a file can declare any of the names.
func mayDeclare(source []byte, names []itemName) bool {
	// Only an escape or UTF-16 can spell an id in other bytes than its own.
	if bytes.ContainsAny(source, "\\\x00") {
		return true
	}
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(string(source), ident.IsForeign) {
		words[word] = true
	}
	return slices.ContainsFunc(names, func(name itemName) bool {
		return words[name.id] && (name.content == "" || words[name.content])
	})
}

func noteKindChanges(conflicts map[string]error, old, g *Game) {
	for _, was := range old.Contents {
		current := g.Content(was.ID)
		if current == nil {
			current = &Content{shared: g.Contents[0].shared}
		}
		heirs := current.heirs()
		for id := range was.ItemIDs() {
			noteKindChange(conflicts, id, was.Item(id), current.Item(id))
			if heir, old := heirs[id], was.Item(id); heir != nil && heir.Kind() != old.Kind() {
				conflicts[id] = fmt.Errorf("the %s %q cannot take over from the %s %q",
					heir.Kind(), heir.base().ID, old.Kind(), id)
			}
		}
	}
	for _, was := range old.Currencies {
		for _, current := range g.Contents {
			noteKindChange(conflicts, was.ID, was, current.Item(was.ID))
		}
	}
}

func noteKindChange(conflicts map[string]error, id string, was, is Item) {
	if is != nil && is.Kind() != was.Kind() && conflicts[id] == nil {
		conflicts[id] = fmt.Errorf(
			"%q may not change its kind from %s to %s; give the new item another id", id, was.Kind(), is.Kind())
	}
}
