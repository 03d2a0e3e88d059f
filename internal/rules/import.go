package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// imports create a player as another backend knew them. Their events are at the time when they were last seen, under
// today's rules, so their first return is an absence like any other.
type imports struct{ inert }

func (imports) decider(action wire.Action, _ game.Item) decider {
	if action == wire.Import {
		return importPlayer
	}
	return nil
}

func importPlayer(d *decision) *wire.Error {
	p, save := d.Player, d.request.Save
	switch {
	case p.Version > 0:
		return refuse(wire.ErrAlreadyExists, "player %q exists, and an import never overwrites", p.ID)
	case save == nil:
		return refuse(wire.ErrBadRequest, `import needs "save"`)
	case save.LastSeen > p.At:
		return refuse(wire.ErrBadRequest, "last_seen is in the future")
	case save.LastSeen != 0:
		p.At = save.LastSeen
	}
	d.welcomeAs(Enrolment{}.under(p.Rules, p.ID), p.Rules)
	d.EnsureSeed()
	parts, refusal := splitSave(p.Rules, save)
	if refusal == nil {
		refusal = CheckData(p.Rules, save.Data, protocol.Backend)
	}
	if refusal != nil {
		return refusal
	}
	// The default content goes last, as the action's own event.
	for _, content := range slices.Backward(p.Rules.Contents) {
		if parts[content] == nil {
			continue
		}
		d.event = event.Event{Type: event.Imported, Instance: content.ID, Import: new(event.Import)}
		if refusal := d.importInto(content, parts[content]); refusal != nil {
			return refusal
		}
		if content != p.Rules.Contents[0] {
			d.emit(d.event)
		}
	}
	d.event.Data, d.event.Reason = save.Data, d.request.Reason
	return nil
}

// splitSave returns what a save says of each content, under the content's own ids. The default one is always there.
func splitSave(g *game.Game, save *wire.Save) (parts map[*game.Content]*wire.Save, refusal *wire.Error) {
	parts = map[*game.Content]*wire.Save{g.Contents[0]: {}}
	place := func(name string, add func(part *wire.Save, id string)) {
		content, id, unknown := findSaved(g, name)
		if refusal != nil || unknown != nil {
			refusal = cmp.Or(refusal, unknown)
			return
		}
		if parts[content] == nil {
			parts[content] = new(wire.Save)
		}
		add(parts[content], id)
	}
	for _, field := range []func(*wire.Save) *amount.Map{
		func(s *wire.Save) *amount.Map { return &s.Items },
		func(s *wire.Save) *amount.Map { return &s.Earned },
		func(s *wire.Save) *amount.Map { return &s.Bought },
		func(s *wire.Save) *amount.Map { return &s.Prestiged },
	} {
		amounts := *field(save)
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			place(name, func(part *wire.Save, id string) {
				if has(*field(part), id) {
					refusal = refuse(wire.ErrBadRequest, "%s is given twice", id)
				}
				put(field(part), id, amounts[name])
			})
		}
	}
	for _, name := range save.Goals {
		place(name, func(part *wire.Save, id string) { part.Goals = append(part.Goals, id) })
	}
	return parts, cmp.Or(refusal, checkSharedOnce(g, parts))
}

// checkSharedOnce refuses a shared currency's one balance in two contents.
func checkSharedOnce(g *game.Game, parts map[*game.Content]*wire.Save) *wire.Error {
	var given []string
	for _, content := range g.Contents {
		if parts[content] == nil {
			continue
		}
		for id := range parts[content].Items {
			if currency, is := content.Item(id).(*game.Currency); is && currency.Shared {
				given = append(given, id)
			}
		}
	}
	slices.Sort(given)
	for i := 1; i < len(given); i++ {
		if given[i] == given[i-1] {
			return refuse(wire.ErrBadRequest, "%s is given twice, as all contents share it", given[i])
		}
	}
	return nil
}

// findSaved resolves "item" or "content.item".
func findSaved(g *game.Game, name string) (content *game.Content, id string, _ *wire.Error) {
	content, id = g.Contents[0], name
	if before, after, isElsewhere := strings.Cut(name, "."); isElsewhere {
		if content, id = g.Content(before), after; content == nil {
			hint := ident.Suggest(before, slices.Values(contentIDs(g)))
			return nil, "", refuse(wire.ErrUnknownContent, "the game has no content %.70q%s", before, hint)
		}
	}
	if content.Schedule != nil {
		return nil, "", refuse(wire.ErrNotOpen, "%s is a limited-time event, which cannot be imported", content.ID)
	}
	if content.Item(id) == nil {
		hint := ident.Suggest(id, content.ItemIDs())
		return nil, "", refuse(wire.ErrUnknownItem, "%s has no item %.70q%s", content.ID, id, hint)
	}
	return content, id, nil
}

// CheckSaved reports whether a save may name an item, be it as "content.item".
func CheckSaved(g *game.Game, name string) *wire.Error {
	_, _, refusal := findSaved(g, name)
	return refusal
}

// importInto installs a content, and fills in the event that gives its instance what a save says.
func (d *decision) importInto(content *game.Content, save *wire.Save) *wire.Error {
	d.request.Instance = content.ID
	installed := event.Event{Type: event.Installed}
	if refusal := cmp.Or(d.prepareInstall(&installed, content), checkSave(content, save)); refusal != nil {
		return refusal
	}
	d.emit(installed)
	in, e := d.Player.Instance(content.ID), &d.event
	for _, id := range slices.Sorted(maps.Keys(save.Items)) {
		if refusal := setQuantity(e, in, content.Item(id), save.Items[id]); refusal != nil {
			return refusal
		}
	}
	for _, def := range content.Generators {
		// Units that other generators made were not bought, and would put the price out of reach.
		if bought, isGiven := save.Bought[def.ID]; isGiven {
			put(&e.Import.Priced, def.ID, def.Start.Add(bought).Capped())
		} else if count, isGiven := save.Items[def.ID]; isGiven && !def.Fed {
			put(&e.Import.Priced, def.ID, count)
		}
	}
	for id, earned := range save.Earned {
		d.Player.Earn(in, id, zero, earned)
		tally(&d.spilled, in.ID, id, earned)
	}
	if def := content.Prestige; def != nil {
		gained, isGiven := save.Prestiged[def.Currency]
		if e.Import.Prestiged = gained; !isGiven {
			e.Import.Prestiged = save.Items[def.Currency]
		}
	}
	e.Import.Goals = slices.Compact(slices.Sorted(slices.Values(save.Goals)))
	return nil
}

func checkSave(content *game.Content, save *wire.Save) *wire.Error {
	isGenerator := func(item game.Item) bool { _, is := item.(*game.Generator); return is }
	isGoal := func(item game.Item) bool { _, is := item.(*game.Goal); return is }
	isHeld := func(item game.Item) bool { return mechanicOf(item).isGivable() && !isTable(item) }
	isPrestige := func(item game.Item) bool {
		return content.Prestige != nil && content.Prestige.Currency == game.BaseOf(item).ID
	}
	for _, field := range []struct {
		name  string
		ids   []string
		takes func(game.Item) bool
	}{
		{"items", slices.Sorted(maps.Keys(save.Items)), isHeld},
		{"earned", slices.Sorted(maps.Keys(save.Earned)), isCurrency},
		{"bought", slices.Sorted(maps.Keys(save.Bought)), isGenerator},
		{"prestiged", slices.Sorted(maps.Keys(save.Prestiged)), isPrestige},
		{"goals", save.Goals, isGoal},
	} {
		for _, id := range field.ids {
			if item := content.Item(id); !field.takes(item) {
				return refuse(wire.ErrWrongItem, "the %s %s cannot stand in %s", item.Kind(), id, field.name)
			}
		}
	}
	return cmp.Or(
		checkItems(content, wire.Request{Items: save.Items}), checkItems(content, wire.Request{Items: save.Bought}))
}

// setQuantity puts into an event what takes an item from its start value to another.
func setQuantity(e *event.Event, in *Instance, item game.Item, wanted amount.Amount) *wire.Error {
	id, start := game.BaseOf(item).ID, in.Quantity(item)
	more, less := wanted.Sub(start), start.Sub(wanted)
	if isCurrency(item) {
		e.Gained.Add(id, more)
		e.Lost.Add(id, less)
		return nil
	}
	if fits := mechanicOf(item).fit(in, item, more, in.player.At); !more.IsZero() && fits.Cmp(more) < 0 {
		return refuse(wire.ErrAtLimit, "the %s %s goes up to %s, not %s",
			item.Kind(), id, start.Add(fits).Short(), wanted.Short())
	}
	e.Items.Add(id, more)
	e.Taken.Add(id, less)
	return nil
}

func (imports) applier(t event.Type, _ game.Item) applier {
	if t == event.Imported {
		return applyImported
	}
	return nil
}

// applyImported leaves the instance away. Runs and missions count from here, or lifetime earnings would pay again.
func applyImported(c *change) {
	in, imported := c.in, cmp.Or(c.Import, new(event.Import))
	for _, id := range imported.Goals {
		in.Goals = with(in.Goals, id, true)
	}
	for _, def := range in.Content.Generators {
		if priced, isGiven := imported.Priced[def.ID]; isGiven {
			setPriced(in, def, priced)
		}
	}
	for id, mission := range in.Missions {
		mission.EarnedBefore = nil
		in.Missions[id] = mission
	}
	in.Prestiged, in.EarnedBeforeRun, in.AwayAt = imported.Prestiged, maps.Clone(in.Earned), c.At
	in.bind(c.player, in.Content)
	c.player.keep(c.Data)
	startReport(in, c.At)
	in.News.IsSilent = true
}
