package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/projector"
)

// renaming gives the id that an item of a content has in the last of some rules, by each id that it has had.
type renaming map[itemName]string

type itemName struct{ content, id string }

func (r renaming) follow(g *game.Game) {
	for _, content := range g.Contents {
		for id := range content.ItemIDs() {
			delete(r, itemName{content.ID, id})
			if was := game.FormerID(content.Item(id)); was != "" {
				r.add(content.ID, was, id)
			}
		}
	}
}

func (r renaming) add(content, from, to string) {
	for name, id := range r {
		if name.content == content && id == from {
			r[name] = to
		}
	}
	r[itemName{content, from}] = to
}

func contentOf(instance string, p *projector.Player, g *game.Game) string {
	instance = cmp.Or(instance, g.Contents[0].ID)
	if in := p.Instance(instance); in != nil {
		return in.ContentID
	}
	return instance
}

// translate has a request name its items by their last ids.
func (r renaming) translate(request *wire.Request, p *projector.Player, g *game.Game) {
	content := contentOf(request.Instance, p, g)
	request.Item = cmp.Or(r[itemName{content, request.Item}], request.Item)
	request.Items, request.Cost = r.amounts(content, request.Items), r.amounts(content, request.Cost)
	if request.Save != nil {
		r.translateSave(request.Save, content)
	}
}

func (r renaming) translateSave(save *wire.Save, firstContent string) {
	lastName := func(name string) string {
		content, id, isElsewhere := strings.Cut(name, ".")
		if !isElsewhere {
			content, id = firstContent, name
		}
		return content + "." + cmp.Or(r[itemName{content, id}], id)
	}
	for _, amounts := range []*amount.Map{&save.Items, &save.Earned, &save.Bought, &save.Prestiged} {
		renamed := amount.Map{}
		for name, n := range *amounts {
			renamed[lastName(name)] = n
		}
		*amounts = renamed
	}
	for i, name := range save.Goals {
		save.Goals[i] = lastName(name)
	}
}

// translateResults returns a record whose custom actions and gifts name their items by their last ids.
func (r renaming) translateResults(entry *eventlog.Entry, p *projector.Player, g *game.Game) *eventlog.Entry {
	if len(r) == 0 {
		return entry
	}
	translated := *entry
	translated.Events = slices.Clone(entry.Events)
	for i := range translated.Events {
		e := &translated.Events[i]
		content := contentOf(e.Instance, p, g)
		if e.Type == event.Gifted {
			e.Gained, e.Items = r.amounts(content, e.Gained), r.amounts(content, e.Items)
		}
		if e.Call != nil {
			e.Call = new(*e.Call)
			e.Call.Cost, e.Call.Reward = r.amounts(content, e.Call.Cost), r.amounts(content, e.Call.Reward)
		}
	}
	return &translated
}

func (r renaming) amounts(content string, amounts amount.Map) (renamed amount.Map) {
	for id, n := range amounts {
		renamed.Add(cmp.Or(r[itemName{content, id}], id), n)
	}
	return renamed
}

// translateEarnings lists earnings under the ids that they have among others.
func (r renaming) translateEarnings(earned, others amount.Map) amount.Map {
	earned = maps.Clone(earned)
	for name, id := range r {
		if others[name.id].IsZero() {
			earned.Add(id, earned[name.id])
			delete(earned, name.id)
		}
	}
	return earned
}
