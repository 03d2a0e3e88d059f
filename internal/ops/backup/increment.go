package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/jsapi"
)

// Mark is how far a backup and those before it have copied a log.
type Mark struct {
	Epoch string `json:"epoch"`
	// Last has each stream's last record.
	Last []Place `json:"last"`
}

// Place is that of a record. The time at which it was stored tells it from one of another log.
type Place struct {
	Seq    uint64 `json:"seq"`
	Stored int64  `json:"stored"`
}

// checkGoesOn fails unless a log is the one that an earlier backup has copied.
func checkGoesOn(ctx context.Context, log *eventlog.Log, epoch string, earlier *Summary) error {
	mark := earlier.Reached
	switch {
	case earlier.Game != log.Game():
		return fmt.Errorf("the earlier backup is of %s, not of %s", earlier.Game, log.Game())
	case mark == nil:
		return errors.New("the earlier backup does not say where it ends; take a whole one")
	case mark.Epoch != epoch || len(mark.Last) != log.Layout().Streams:
		return errors.New("the game has been restored, repaired or moved since the earlier backup; take a whole one")
	}
	for stream, last := range mark.Last {
		if last.Seq == 0 {
			continue
		}
		// An erasure may have replaced the record, but then there is a later one.
		found, err := jsapi.Get(ctx, log.JetStream(), log.StreamName(stream), jsapi.Query{Seq: last.Seq, NextFor: ">"})
		if err != nil {
			return err
		}
		if found == nil || found.Seq == last.Seq && found.Time.UnixMilli() != last.Stored {
			return errors.New("the log lacks the earlier backup's last record, so it is another or has lost some; " +
				"keep that backup, and take a whole one")
		}
	}
	return nil
}

// CheckFollows fails unless a backup can be restored next after another, or first if that is nil.
func (s *Summary) CheckFollows(earlier *Summary) error {
	switch {
	case earlier == nil && s.Follows != nil:
		return errors.New("it is an increment; name the whole backup that it builds on too, and those in between")
	case earlier == nil:
		return nil
	case s.Follows == nil:
		return errors.New("it is a whole backup, and so is an earlier file; name one, with its increments")
	case s.Game != earlier.Game || earlier.Reached == nil || s.Follows.Epoch != earlier.Reached.Epoch ||
		!slices.Equal(s.Follows.Last, earlier.Reached.Last):
		return errors.New("it does not go on where the file before it ends; an increment is missing, or doubled")
	}
	return nil
}
