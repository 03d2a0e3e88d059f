package projector

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
)

// AppendState appends JSON that means the same as that of State.
//
// Every reply carries it, and building maps of generators and upgrades only to
// encode them was half of an action's cost. So those are written directly. Ids
// and amounts have no character that JSON escapes.
func (p *Player) AppendState(text []byte) ([]byte, error) {
	text = append(append(text, `{"player":"`...), p.ID...)
	text = strconv.AppendInt(append(text, `","version":`...), p.Version, 10)
	text = strconv.AppendInt(append(text, `,"at":`...), p.At, 10)
	text = append(append(append(text, `,"rules":"`...), p.Rules.Hash...), `","balances":{`...)
	for _, c := range p.Rules.Currencies {
		text = appendAmount(appendKey(text, c.ID), p.Balances[c.ID])
	}
	text = append(text, `},"instances":{`...)
	for in := range p.Active {
		rest, err := json.Marshal(p.overview(in))
		if err != nil {
			return nil, err
		}
		text = append(appendKey(text, in.ID), rest[:len(rest)-1]...)
		text = append(in.appendUpgrades(in.appendGenerators(text, p.At)), '}')
	}
	return append(text, "}}"...), nil
}

func (in *Instance) appendGenerators(text []byte, now int64) []byte {
	if len(in.Content.Generators) == 0 {
		return text
	}
	text = append(text, `,"generators":{`...)
	for i, def := range in.Content.Generators {
		g, rate := in.Generators[def.ID], in.Rate(i)
		text = appendAmount(append(appendKey(text, def.ID), `{"count":`...), g.Count)
		text = appendBundle(text, "price", in.GeneratorPrice(i))
		text = appendBundle(text, "payout", in.shownPayout(i, now))
		text = appendAmount(append(text, `,"speed":`...), millionths(rate.Speed))
		text = strconv.AppendInt(append(text, `,"cycle":`...), def.Cycle, 10)
		text = appendAmount(append(text, `,"progress":`...), millionths(g.Progress))
		text = strconv.AppendBool(append(text, `,"running":`...), g.Running)
		text = strconv.AppendBool(append(text, `,"automated":`...), rate.Automated)
		if held := in.Known(g.Held); held != nil {
			entries, _ := json.Marshal(held) // amounts always encode
			text = append(append(text, `,"held":`...), entries...)
		}
		text = append(text, '}')
	}
	return append(text, '}')
}

func (in *Instance) appendUpgrades(text []byte) []byte {
	if len(in.Content.Upgrades) == 0 {
		return text
	}
	text = append(text, `,"upgrades":{`...)
	for i, def := range in.Content.Upgrades {
		text = strconv.AppendInt(append(appendKey(text, def.ID), `{"level":`...), in.Levels[def.ID], 10)
		price := in.UpgradePrice(i)
		if text = appendBundle(text, "price", price); price != nil && len(price) == 0 {
			text = append(text, `,"price":{}`...)
		}
		text = append(text, '}')
	}
	return append(text, '}')
}

// appendBundle appends a member for the entries above 0, if there are any.
func appendBundle(text []byte, key string, bundle game.Bundle) []byte {
	if !slices.ContainsFunc(bundle, func(entry game.Entry) bool { return !entry.Amount.IsZero() }) {
		return text
	}
	text = append(appendKey(text, key), '{')
	for _, entry := range bundle {
		if !entry.Amount.IsZero() {
			text = appendAmount(appendKey(text, entry.ID), entry.Amount)
		}
	}
	return append(text, '}')
}

func appendKey(text []byte, key string) []byte {
	if text[len(text)-1] != '{' {
		text = append(text, ',')
	}
	return append(append(append(text, '"'), key...), `":`...)
}

func appendAmount(text []byte, a amount.Amount) []byte {
	text, _ = a.AppendText(append(text, '"')) // it cannot fail
	return append(text, '"')
}
