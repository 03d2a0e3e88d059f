package rules

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// playerData is what a player keeps and the rules ignore.
type playerData struct{ inert }

func (playerData) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Set || action == wire.Write {
		return writeData
	}
	return nil
}

func writeData(d *decision) *wire.Error {
	d.event.Data = d.request.Data
	return CheckData(d.Player.Rules, d.request.Data, protocol.SenderOf(d.request.Action))
}

// CheckData holds new values against the game file. The backend may also remove a key that this no longer has.
func CheckData(g *game.Game, data map[string]json.RawMessage, writer protocol.Sender) *wire.Error {
	for _, id := range slices.Sorted(maps.Keys(data)) {
		key := dataKey(g, id)
		switch {
		case isRemoval(data[id]) && writer == protocol.Backend:
		case key == nil:
			var known []string
			for _, key := range g.Data {
				known = append(known, key.ID)
			}
			return refuse(wire.ErrUnknownName, "the game file's data has no key %q%s",
				id, ident.Suggest(id, slices.Values(known)))
		case key.Write == "backend" && writer != protocol.Backend:
			return refuse(wire.ErrForbidden, "only the backend may write %s", id)
		case int64(len(data[id])) > key.Size && !isRemoval(data[id]):
			return refuse(wire.ErrAtLimit, "%s has %d bytes as JSON; its size is %d", id, len(data[id]), key.Size)
		}
	}
	return nil
}

func dataKey(g *game.Game, id string) *game.DataKey {
	if at := slices.IndexFunc(g.Data, func(key *game.DataKey) bool { return key.ID == id }); at >= 0 {
		return g.Data[at]
	}
	return nil
}

func isRemoval(value json.RawMessage) bool { return value == nil || string(value) == "null" }

func (playerData) playerApplier(t event.Type) playerApplier {
	if t != event.DataSet && t != event.DataWritten {
		return nil
	}
	return func(c *change) error {
		c.player.keep(c.Data)
		return c.post()
	}
}

func (p *Player) keep(data map[string]json.RawMessage) {
	for id, value := range data {
		if isRemoval(value) {
			p.Data = without(p.Data, id)
		} else {
			p.Data = with(p.Data, id, value)
		}
	}
}

// shownData leaves out the keys that the rules no longer have. It may return the player's own map.
func shownData(p *Player) map[string]json.RawMessage {
	shown := p.Data
	for id := range p.Data {
		if dataKey(p.Rules, id) == nil {
			shown = without(shown, id)
		}
	}
	return shown
}

func showData(p *Player) (data map[string]json.RawMessage) {
	for id, value := range shownData(p) {
		put(&data, id, slices.Clone(value))
	}
	return data
}

func displayName(p *Player) string {
	value := shownData(p)[protocol.NameKey]
	if value == nil {
		return ""
	}
	name, _ := protocol.Member{Value: value}.Text() // it was checked as it was written
	return name
}
