package backup

import (
	"context"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/display"
)

// Cutoff leaves out of one restore what happened after a time. It goes by the times of events, which unlike those of
// the broker outlast a restore or a repair. Any start of a player's records is a state that they had.
type Cutoff struct {
	at int64
	// revisions is how many are kept: up to the one that was in force.
	revisions int
	// skipped holds how far some players' clocks are ahead, and stopped those of whom a record has been left out.
	skipped map[string]int64
	stopped map[string]bool
	// banned holds the bans so far. The registry has heard of later changes to those in lateBans, and of latePrizes.
	banned, lateBans map[string]bool
	latePrizes       map[registry.Round]bool
}

// NewCutoff returns that of a time in Unix milliseconds, given what Check has said of the last backup.
func NewCutoff(last *Summary, at int64) (*Cutoff, error) {
	if at > last.Taken {
		return nil, fmt.Errorf("the backup ends at %s, before %s", display.Time(last.Taken), display.Time(at))
	}
	var timeline game.Timeline
	for _, file := range last.files {
		timeline = append(timeline, game.Revision{At: file.At})
	}
	return &Cutoff{
		at: at, revisions: timeline.InForce(at), skipped: map[string]int64{}, stopped: map[string]bool{},
		banned: map[string]bool{}, lateBans: map[string]bool{}, latePrizes: map[registry.Round]bool{},
	}, nil
}

// Loss is what a cutoff leaves out.
type Loss struct {
	Records int
	// Rules holds the last revisions.
	Rules []eventlog.GameFile
}

// Preview goes through a chain as a restore would, and so uses the cutoff up. It calls undone with each purchase and
// each refund that is left out, as the money has moved all the same.
func (c *Cutoff) Preview(ctx context.Context, from Chain, undone func(*eventlog.Record)) (loss Loss, err error) {
	isOfMoney := func(e event.Event) bool { return e.Type == event.Revoked || e.Transaction != "" || e.Purchase != nil }
	for _, file := range from {
		_, files, err := read(file, func(record *eventlog.Record) error {
			if c.keeps(record) {
				return ctx.Err()
			}
			loss.Records++
			if slices.ContainsFunc(record.Events, isOfMoney) {
				undone(record)
			}
			return ctx.Err()
		}, ignoreEntry)
		if err != nil {
			return loss, err
		}
		loss.Rules = files[min(c.revisions, len(files)):]
	}
	return loss, nil
}

// keeps takes each record in turn. It keeps every erasure, however late.
func (c *Cutoff) keeps(record *eventlog.Record) bool {
	c.follow(record)
	return !c.stopped[record.Player] || record.IsTombstone()
}

func (c *Cutoff) follow(record *eventlog.Record) {
	player := record.Player
	for i := range record.Events {
		if skip := record.Events[i].Duration; skip > 0 {
			c.skipped[player] += skip
		}
	}
	// An import has the time when its player was last seen, but today's rules.
	if record.Events[len(record.Events)-1].At-c.skipped[player] > c.at || record.Revision > c.revisions {
		c.stopped[player] = true
	}
	for i := range record.Events {
		c.note(player, &record.Events[i])
	}
}

func (c *Cutoff) note(player string, e *event.Event) {
	isLate, isOfBan := c.stopped[player], e.Type == event.Banned || e.Type == event.Unbanned
	switch {
	case isOfBan && isLate:
		c.lateBans[player] = true
	case isOfBan:
		c.banned[player] = e.Type == event.Banned
	case e.Prize != nil && isLate:
		c.latePrizes[registry.Round{Board: e.Prize.Board, Start: e.Prize.Round}] = true
	}
}

// rewind has a restored registry agree with the records that were kept. Claims and links stay.
func (c *Cutoff) rewind(ctx context.Context, r registry.Registry) error {
	for player := range c.lateBans {
		list := r.Unban
		if c.banned[player] {
			list = r.Ban
		}
		if err := list(ctx, player); err != nil {
			return err
		}
	}
	gifts, err := r.Gifts(ctx, c.at)
	for _, gift := range gifts {
		if err == nil && gift.Sent > c.at {
			err = r.WithdrawGift(ctx, gift.Name)
		}
	}
	if err != nil {
		return err
	}
	return r.EachResult(ctx, func(result *registry.Result) error {
		if result.Ends > c.at {
			return r.RemoveResult(ctx, result)
		}
		if c.latePrizes[result.Round] {
			return r.MarkUnpaid(ctx, result.Round)
		}
		return nil
	})
}
