package game

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
)

// MarshalJSON writes the game file with its defaults filled in, amounts as
// strings, durations as milliseconds, and contents and items in their order.
//
// Hash is taken from this form and is stored in every record, so a key that a
// later release adds must be left out while it has its default.
func (g *Game) MarshalJSON() ([]byte, error) {
	shared := make(object, len(g.Currencies))
	for i, c := range g.Currencies {
		shared[i] = member{c.ID, object{{"start", c.Start}}.with(c.Was != "", "was", c.Was).withLabel(c.Label)}
	}
	contents := make(object, len(g.Contents))
	for i, c := range g.Contents {
		content := object{
			{"offline", c.Offline},
			{"currencies", byID(c.Currencies)},
			{"generators", byID(c.Generators)},
			{"upgrades", byID(c.Upgrades)},
			{"boosts", byID(c.Boosts)},
			{"timers", byID(c.Timers)},
		}
		content = content.with(c.Prestige != nil, "prestige", c.Prestige).
			with(len(c.Goals) > 0, "goals", byID(c.Goals)).
			with(len(c.Offers) > 0, "offers", byID(c.Offers)).
			with(len(c.Milestones) > 0, "milestones", c.Milestones).
			with(len(c.Groups) > 0, "groups", c.Groups).
			with(len(c.Requires) > 0, "requires", c.Requires).
			with(c.BackendInstalls, "install", "backend").
			with(c.Schedule != nil, "schedule", c.Schedule).
			with(len(c.Final) > 0, "final", c.Final).
			with(len(c.Effects) > 0, "effects", c.Effects).
			with(len(c.Tables) > 0, "tables", byID(c.Tables)).
			with(len(c.Boards) > 0, "boards", keyed(c.Boards, func(b *Board) string { return b.ID })).
			with(len(c.Notices) > 0, "notices", keyed(c.Notices, func(n *Notice) string { return n.ID })).
			withLabel(c.Label)
		contents[i] = member{c.ID, content}
	}
	whole := object{{"game", g.ID}, {"tick", g.Tick}, {"currencies", shared}, {"contents", contents}}
	// A client finds the default content at the first "contents" of the text, so no meta may come before that.
	if slices.ContainsFunc(g.Currencies, func(c *Currency) bool { return c.Meta != nil }) {
		slices.Reverse(whole[2:])
	}
	return whole.with(g.Timezone.String() != "UTC", "timezone", g.Timezone.String()).
		with(g.DayStarts != 0, "day_starts", g.DayStarts).
		with(len(g.Data) > 0, "data", keyed(g.Data, func(k *DataKey) string { return k.ID })).
		with(g.Experiment != nil, "experiment", g.Experiment).
		withLabel(g.Label).MarshalJSON()
}

// MarshalJSON writes an object of amounts by id.
func (b Bundle) MarshalJSON() ([]byte, error) {
	o := make(object, len(b))
	for i, entry := range b {
		o[i] = member{entry.ID, entry.Amount}
	}
	return o.MarshalJSON()
}

func (g *Game) hash() (string, error) {
	text, err := g.MarshalJSON()
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8]), err
}

// object is a JSON object that keeps its order. Its keys need no escaping.
type object []member

type member struct {
	key   string
	value any
}

func (o object) with(present bool, key string, value any) object {
	if present {
		return append(o, member{key, value})
	}
	return o
}

func (o object) withLabel(label Label) object {
	return o.with(label.Name != "", "name", label.Name).with(label.Meta != nil, "meta", label.Meta)
}

func byID[T Item](items []T) object {
	return keyed(items, func(item T) string { return item.base().ID })
}

func keyed[T any](list []T, idOf func(T) string) object {
	o := make(object, len(list))
	for i, entry := range list {
		o[i] = member{idOf(entry), entry}
	}
	return o
}

func (o object) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, "%q:%s", m.key, value)
	}
	return append(text, '}'), nil
}
