package game

import "github.com/idlewell/idlewell/game/amount"

const maxNotices = 32

// Notice asks for word to a player who is away. Exactly one of its causes is set.
type Notice struct {
	ID string `json:"-"`
	Label
	// Fills is a currency that reaches its max, or a generator that holds all it can.
	Fills string `json:"fills,omitempty"`
	// RunsOut is a currency that falls short, or a repeat generator that halts for that reason.
	RunsOut string `json:"runs_out,omitempty"`
	// Ends is a timer or a boost.
	Ends string `json:"ends,omitempty"`
	// Capped is for when the offline cap stops the generators.
	Capped bool `json:"capped,omitempty"`
}

var noticeCauses = []string{"fills", "runs_out", "ends", "capped"}

func (c contentParser) parseNotices() {
	for _, p := range c.body.optional("notices").pairs() {
		if len(c.Notices) == maxNotices {
			p.key.forbidf("a content has at most %d notices", maxNotices)
		}
		c.Notices = append(c.Notices, c.parseNotice(p.key.id(), p.value))
	}
}

func (c contentParser) parseNotice(id string, n node) *Notice {
	f := n.fields(append([]string{"name", "meta"}, noticeCauses...)...)
	notice := &Notice{
		ID: id, Label: parseLabel(f), Capped: f.optional("capped").flag(),
		Fills:   c.parseCause(f.optional("fills"), "a currency with a max, or a generator of mode collect", canFill),
		RunsOut: c.parseCause(f.optional("runs_out"), "a currency that is used up, or a repeat generator", c.canRunOut),
		Ends:    c.parseCause(f.optional("ends"), "a boost, or a timer that neither repeats nor acts", endsOnce),
	}
	causes, isExcused := 0, false
	for _, key := range noticeCauses {
		if f.optional(key).present() {
			causes++
		}
		isExcused = isExcused || f.excused(key)
	}
	switch capped := f.optional("capped"); {
	case causes > 1 || causes == 0 && !isExcused:
		n.failf("the notice %s needs exactly one of %v", id, noticeCauses)
	case capped.present() && !notice.Capped:
		capped.failf("write `capped: true`, or leave the notice out")
	case notice.Capped && c.Offline.Cap == nil && !n.isVariant():
		capped.forbidf("%s has no offline.cap, so this notice would never come", c.ID)
	}
	return notice
}

// parseCause reads the id of an item. A variant may leave a notice with nothing to tell of.
func (c contentParser) parseCause(n node, wanted string, isWanted func(Item) bool) string {
	if !n.present() {
		return ""
	}
	if item, ok := reference[Item](c, n, "item"); ok && !isWanted(item) && !n.isVariant() {
		n.forbidf("%s takes %s, which the %s %q is not", n.key, wanted, item.Kind(), n.Value)
	}
	return n.Value
}

func canFill(item Item) bool {
	if generator, ok := item.(*Generator); ok {
		return generator.Mode == ModeCollect
	}
	currency, ok := item.(*Currency)
	return ok && currency.Max.Cmp(amount.Ceiling()) < 0
}

func (c contentParser) canRunOut(item Item) bool {
	if generator, ok := item.(*Generator); ok {
		return generator.Mode == ModeRepeat && len(generator.Uses) > 0
	}
	return c.users[item.base().ID] != nil
}

func endsOnce(item Item) bool {
	if timer, ok := item.(*Timer); ok {
		return !timer.Repeat && timer.Do == nil
	}
	_, isBoost := item.(*Boost)
	return isBoost
}
