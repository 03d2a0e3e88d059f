package backup

import (
	"context"
	"slices"
	"strconv"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/byplayer"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
)

// Extent says how far a backup is known to hold every record. A repair then
// knows that a loss within it has hurt nobody whom the backup does not restore.
type Extent struct {
	// Epoch is the log's. In another, the sequences mean other records.
	Epoch string `json:"epoch"`
	// Through holds a sequence for each stream, by name.
	Through map[string]uint64 `json:"through"`
}

// tally holds the records that a backup copies against the broker's own count.
// They differ if the broker hides a message with a wrong checksum.
type tally struct {
	log *eventlog.Log
	// first and last are each stream's, and due is how many records between them are not yet copied.
	first, last []uint64
	due         []int64
}

func newTally(ctx context.Context, log *eventlog.Log) (*tally, error) {
	t := &tally{log: log}
	for stream := range log.Layout().Streams {
		// Fences and marks are the only subjects with one word after their kind.
		others := jsapi.Details{Subjects: protocol.Subjects(log.Game()).Join("*", strconv.Itoa(stream))}
		info, err := jsapi.Info(ctx, log.JetStream(), log.StreamName(stream), others)
		if err != nil {
			return nil, err
		}
		due := info.State.Msgs
		for _, count := range info.State.Subjects {
			due -= count
		}
		t.first, t.last = append(t.first, info.State.FirstSeq), append(t.last, info.State.LastSeq)
		t.due = append(t.due, int64(due))
	}
	return t, nil
}

func (t *tally) add(entry *eventlog.Entry) {
	if stream := t.log.Stream(entry.Player); entry.Seq >= t.first[stream] && entry.Seq <= t.last[stream] {
		t.due[stream]--
	}
}

// findHidden returns the losses that have kept records out of the copy. A count is also off after an
// erasure meanwhile, or with a record of several messages, so the log is read again to tell.
func (t *tally) findHidden(ctx context.Context) (losses []damage.Loss, err error) {
	if !slices.ContainsFunc(t.due, func(due int64) bool { return due != 0 }) {
		return nil, nil
	}
	found, leaders, err := damage.Audit(ctx, byplayer.Reader{Log: t.log}, nil)
	if err != nil {
		return nil, err
	}
	for _, loss := range found {
		if loss.Replica == "" || loss.Replica == leaders[loss.Stream] {
			losses = append(losses, loss)
		}
	}
	return losses, nil
}

// extent leaves out each stream whose count is off, as it also is after an erasure meanwhile.
func (t *tally) extent(epoch string) *Extent {
	extent := &Extent{Epoch: epoch, Through: map[string]uint64{}}
	for stream, due := range t.due {
		if due == 0 {
			extent.Through[t.log.StreamName(stream)] = t.last[stream]
		}
	}
	return extent
}
