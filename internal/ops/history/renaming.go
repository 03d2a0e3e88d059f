package history

import (
	"cmp"
	"maps"

	"github.com/idlewell/idlewell/client/wire"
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

// translate has a request name its items by their last ids.
func (r renaming) translate(request *wire.Request, p *projector.Player, g *game.Game) {
	content := cmp.Or(request.Instance, g.Contents[0].ID)
	if in := p.Instance(content); in != nil {
		content = in.ContentID
	}
	request.Item = cmp.Or(r[itemName{content, request.Item}], request.Item)
	var items amount.Map
	for id, n := range request.Items {
		items.Add(cmp.Or(r[itemName{content, id}], id), n)
	}
	request.Items = items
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
