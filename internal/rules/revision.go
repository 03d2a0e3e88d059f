package rules

import (
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
)

// revisions move a player from one game file of the timeline to the next.
type revisions struct{ inert }

// ChangeAfter returns the revision that follows another, and when on the
// player's clock it applies. That is never before the player's last event.
func (r *Run) ChangeAfter(revision int) (next int, at int64) {
	next = r.Timeline.Next(revision)
	if next == 0 {
		return 0, Never
	}
	return next, max(r.Timeline[next-1].At+r.Player.Skipped, r.Player.At)
}

// ChangeRules logs the change to a revision.
func (r *Run) ChangeRules(revision int) {
	r.changeTo(revision, r.Player.Enrolment.under(r.Timeline.Game(revision), r.Player.ID))
}

// changeTo logs the change to one variant of a revision, which may be the present one.
func (r *Run) changeTo(revision int, enrolment Enrolment) {
	p, next := r.Player, enrolment.rulesIn(r.Timeline.Game(revision))
	r.logRenames(next)
	// Which currencies are new has to be seen before the change installs them.
	var installs []event.Event
	for _, in := range p.Instances {
		content := next.Content(in.ContentID)
		if content == nil {
			continue
		}
		if gained := startValues(content.Currencies, in.Balances); gained != nil {
			installs = append(installs, event.Event{Type: event.ItemsInstalled, Instance: in.ID, Gained: gained})
		}
	}
	r.emit(event.Event{
		Type: event.RulesChanged, From: p.Rules.Hash, To: next.Hash, Revision: revision,
		Gained: startValues(next.Currencies, p.Balances), Experiment: enrolment.Experiment, Variant: enrolment.Variant,
	})
	// A read that made a seed and stored nothing would let the player roll again.
	r.MustStore = r.EnsureSeed() || r.MustStore
	for _, e := range installs {
		r.emit(e)
	}
	for in := range p.Active {
		for _, m := range Mechanics {
			m.followRules(r, in)
		}
	}
}

func (revisions) playerApplier(t event.Type) playerApplier {
	if t == event.RulesChanged {
		return applyRulesChanged
	}
	return nil
}

func applyRulesChanged(c *change) error {
	next, err := c.timeline.Load(c.Revision)
	if err != nil {
		return err
	}
	if next == nil {
		return ErrUnknownRevision
	}
	c.player.Enrolment = EnrolmentOf(c.Event)
	c.player.Bind(c.Revision, next)
	if err := c.post(); err != nil {
		return err
	}
	for in := range c.player.Active {
		installItems(in, c.At)
		c.in = in
		c.settle()
	}
	return nil
}

func (revisions) applier(t event.Type, _ game.Item) applier {
	if t == event.ItemsInstalled {
		return ledgerOnly
	}
	return nil
}
