package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"sort"
	"time"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/projector"
)

const timeout = 2 * time.Second

var errTimeout = errors.New("timeout")

// fakeLog stands in for JetStream. The contract tests hold it to the real thing while it has no faults.
type fakeLog struct {
	*clock
	// faultRate is the percentage of calls that each kind of fault strikes.
	faultRate int
	struck    map[string]int
	// deposedAt, unless 0, is the last sequence of a server that has lost the lead and still answers.
	deposedAt uint64
	// trustedFrom is when all replicas will have heard from one leader again.
	trustedFrom time.Time

	lastSeq  uint64
	all      []storedRecord
	byPlayer map[string][]storedRecord
}

type storedRecord struct {
	seq  uint64
	data []byte
}

func (s storedRecord) entry() *eventlog.Entry {
	entry := &eventlog.Entry{Seq: s.seq}
	if err := json.Unmarshal(s.data, &entry.Record); err != nil {
		panic(err)
	}
	return entry
}

func newFakeLog(c *clock) *fakeLog {
	return &fakeLog{clock: c, struck: map[string]int{}, byPlayer: map[string][]storedRecord{}}
}

func (l *fakeLog) strikes(fault string) bool {
	if !l.chance(l.faultRate) {
		return false
	}
	l.struck[fault]++
	return true
}

func (l *fakeLog) travel() { l.sleep(l.upTo(5 * time.Millisecond)) }

func (l *fakeLog) timeOut() error {
	l.sleep(timeout)
	return errTimeout
}

// holds reports whether a player's last record is at a sequence.
func (l *fakeLog) holds(player string, seq uint64) bool {
	records := l.byPlayer[player]
	if len(records) == 0 {
		return seq == 0 || seq == eventlog.AnySequence
	}
	return seq == records[len(records)-1].seq || seq == eventlog.AnySequence
}

func (l *fakeLog) Append(_ context.Context, record *eventlog.Record, after uint64) (uint64, error) {
	data, err := json.Marshal(record)
	if err != nil {
		return 0, err
	}
	player := record.Player
	write := func() (uint64, error) {
		if !l.holds(player, after) {
			return 0, eventlog.ErrConflict
		}
		l.lastSeq++
		l.all = append(l.all, storedRecord{l.lastSeq, data})
		l.byPlayer[player] = append(l.byPlayer[player], storedRecord{l.lastSeq, data})
		return l.lastSeq, nil
	}
	if l.strikes("late write") { // it arrives even if its writer has crashed
		l.after(l.upTo(5*timeout), func() { _, _ = write() })
		return 0, l.timeOut()
	}
	l.travel()
	switch {
	case l.strikes("lost write"):
		return 0, l.timeOut()
	case l.strikes("write in flight"):
		return 0, eventlog.ErrConflict
	}
	seq, err := write()
	l.travel()
	switch {
	case l.strikes("lost ack"):
		return 0, l.timeOut()
	case l.strikes("conflict with its own resend"):
		return 0, eventlog.ErrConflict
	}
	return seq, err
}

func (l *fakeLog) Confirm(_ context.Context, player string, seq uint64) error {
	l.travel()
	if l.strikes("lost write") {
		return l.timeOut()
	}
	defer l.travel()
	if !l.holds(player, seq) {
		return eventlog.ErrConflict
	}
	l.lastSeq++
	return nil
}

func (l *fakeLog) Last(_ context.Context, player string) (*eventlog.Entry, error) {
	l.travel()
	if l.strikes("lost read") {
		return nil, l.timeOut()
	}
	defer l.travel()
	records := l.byPlayer[player]
	if l.deposedAt != 0 && l.chance(50) {
		l.struck["stale read"]++
		records = records[:sort.Search(len(records), func(i int) bool { return records[i].seq > l.deposedAt })]
	}
	if len(records) == 0 {
		return nil, nil
	}
	return records[len(records)-1].entry(), nil
}

func (l *fakeLog) Read(_ context.Context, player string, first, last uint64) iter.Seq2[*eventlog.Entry, error] {
	return func(yield func(*eventlog.Entry, error) bool) {
		l.travel()
		for _, record := range l.byPlayer[player] {
			if record.seq < first || record.seq > last {
				continue
			}
			if l.chance(20) && l.strikes("lost read") {
				yield(nil, l.timeOut())
				return
			}
			if !yield(record.entry(), nil) {
				return
			}
		}
	}
}

// Replay knows only the option Latest.
func (l *fakeLog) Replay(_ context.Context, options eventlog.ReplayOptions) iter.Seq2[*eventlog.Entry, error] {
	return func(yield func(*eventlog.Entry, error) bool) {
		for _, record := range l.all {
			entry := record.entry()
			if (!options.Latest || l.holds(entry.Player, entry.Seq)) && !yield(entry, nil) {
				return
			}
		}
	}
}

// depose has the leader lose the lead, and go on answering reads for a time.
func (l *fakeLog) depose(length time.Duration) {
	if l.now.Before(l.trustedFrom) {
		return
	}
	l.deposedAt, l.trustedFrom = l.lastSeq, l.now.Add(length+time.Second)
	l.after(length, func() { l.deposedAt = 0 })
}

// fakeSnapshots may give any snapshot that was ever saved, or none.
type fakeSnapshots struct {
	log   *fakeLog
	saved map[string][][]byte
}

func (s fakeSnapshots) Load(_ context.Context, player string, timeline game.Timeline) (*projector.Player, error) {
	s.log.travel()
	saved := s.saved[player]
	if len(saved) == 0 || s.log.strikes("lost snapshot") {
		return nil, projector.ErrNoSnapshot
	}
	data := saved[len(saved)-1]
	if s.log.chance(30) {
		data = saved[s.log.random.IntN(len(saved))]
	}
	return projector.UnmarshalSnapshot(data, timeline)
}
