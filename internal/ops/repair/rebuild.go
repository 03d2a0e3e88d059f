package repair

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/ops/checkpoint"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/record"
	"github.com/idlewell/idlewell/projector"
)

// Origin is where a lost record was found.
type Origin string

// The origins. A record that some replica still has is not lost.
const (
	fromLog    Origin = "log"
	FromBackup Origin = "backup"
	FromBytes  Origin = "surviving bytes"
)

// Player is what becomes of one player.
type Player struct {
	ID string `json:"player"`
	// PutBack counts the lost records that were found, by origin.
	PutBack map[Origin]int `json:"put_back,omitempty"`
	// Snapshot lists the events that a snapshot stands in for. The state is exact, and their details are gone.
	Snapshot []Events `json:"snapshot,omitempty"`
	Erased   bool     `json:"erased,omitempty"`
	// Lost lists the events that are nowhere.
	Lost []Events `json:"lost,omitempty"`
	// Unreadable counts last messages that cannot be read, and that nothing replaces.
	Unreadable int `json:"unreadable,omitempty"`
	// Redone counts the later requests that are decided again without what is lost,
	// and Refused lists those that then fail.
	Redone  int       `json:"redone,omitempty"`
	Refused []Refused `json:"refused,omitempty"`
	// Ignored names the sources that tell another history of the player.
	Ignored []string `json:"ignored,omitempty"`

	// Checkpoint says that theirs was lost, and is made again from the archive.
	Checkpoint bool `json:"checkpoint,omitempty"`

	// records is the new history after the archive, and replaced holds the old records that are not in it.
	records, replaced []*eventlog.Record
	// version is the last of that history, and checkpoint is nil unless some of it is archived.
	version    int64
	checkpoint *eventlog.Record
	// found is how many of the log's lost messages are accounted for, at least.
	found uint64
}

// Events is a run of a player's events.
type Events struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// After and Before are times on the player's clock between which they were, or 0 if unknown.
	After  int64 `json:"after,omitempty"`
	Before int64 `json:"before,omitempty"`
}

// Refused is a recorded request that the rules refuse without what is lost.
type Refused struct {
	ID      string          `json:"id"`
	Request json.RawMessage `json:"request"`
	Reason  string          `json:"reason"`
}

func (p *Player) isWhole() bool {
	return len(p.Lost) == 0 && p.Unreadable == 0 && p.Redone == 0 && len(p.Refused) == 0
}

// candidate is a record that may have a place in the history.
type candidate struct {
	*eventlog.Record
	source
	isPlaced bool
}

func (c *candidate) firstVersion() int64 { return c.Events[0].Version }

// builder makes one player's history. It takes records in order of version for as long as one
// fits, bridges a gap with a snapshot if it can, and decides all that comes after a real loss again.
type builder struct {
	*Player
	timeline game.Timeline
	state    *projector.Player
	// candidates is in order of version and then of trust.
	candidates []*candidate
	snapshots  []*projector.Player
}

func rebuild(timeline game.Timeline, id string, e *evidence) *Player {
	b := &builder{Player: &Player{ID: id, PutBack: map[Origin]int{}}, timeline: timeline, state: e.archived.Player}
	logged, unreadable := e.records(id)
	b.collect(b.takeCheckpoints(logged), e)
	defer b.sum(e.archived)
	if b.Erased = b.state.Erased; b.Erased {
		return b.Player
	}
	if b.erase(e.snapshot) {
		b.found += uint64(len(e.lostBeforeErasure))
		return b.Player
	}
	for hasGrown := true; hasGrown; {
		hasGrown = b.placeNext() || b.bridge()
	}
	b.Unreadable = max(unreadable-int(b.found), 0)
	b.redoRest(e.reached)
	if len(b.Lost) > 0 {
		b.Unreadable = 0 // they are among those
	}
	for _, c := range b.candidates {
		if c.origin == fromLog && !c.isPlaced {
			b.replaced = append(b.replaced, c.Record)
		}
	}
	return b.Player
}

// takeCheckpoints returns the other records. A checkpoint can bridge a gap, as a snapshot can.
func (b *builder) takeCheckpoints(logged []*eventlog.Record) []*eventlog.Record {
	b.Checkpoint = b.state.Version > 0 && !slices.ContainsFunc(logged, record.IsBase)
	if b.Checkpoint {
		b.found++
	}
	return slices.DeleteFunc(logged, func(r *eventlog.Record) bool {
		if r.Checkpoint == nil {
			return false
		}
		if snapshot, err := projector.UnmarshalSnapshot(r.Checkpoint.State, b.timeline); err == nil {
			b.snapshots = append(b.snapshots, snapshot)
		}
		return true
	})
}

// sum notes where the history ends, and what it starts from.
func (b *builder) sum(archived *checkpoint.Maker) {
	b.version = archived.Player.Version
	if len(b.records) > 0 {
		b.version = lastVersion(b.records[len(b.records)-1])
	}
	if archived.Player.Version > 0 {
		b.checkpoint, _ = archived.Record() // plain data
	}
}

func (b *builder) collect(logged []*eventlog.Record, e *evidence) {
	byVersion := map[int64]*eventlog.Record{}
	for _, record := range slices.Backward(logged) {
		byVersion[record.Events[0].Version] = record
	}
	for _, record := range logged {
		b.candidates = append(b.candidates, &candidate{Record: record, source: source{origin: fromLog}})
	}
	contradicts := func(record *eventlog.Record) bool {
		own := byVersion[record.Events[0].Version]
		return own != nil && !isAlike(own, record)
	}
	for _, from := range slices.SortedFunc(maps.Keys(e.outside), compareTrust) {
		records := e.outside[from]
		if from.isRolledBack {
			records = sharedPast(records, byVersion)
		}
		if !from.isUnchecked && slices.ContainsFunc(records, contradicts) {
			b.Ignored = append(b.Ignored, from.name)
			continue
		}
		for _, record := range records {
			if byVersion[record.Events[0].Version] == nil {
				b.candidates = append(b.candidates, &candidate{Record: record, source: from})
			}
		}
	}
	slices.SortStableFunc(b.candidates, func(x, y *candidate) int {
		return cmp.Compare(x.firstVersion(), y.firstVersion())
	})
	for _, c := range b.candidates {
		// An earlier repair's snapshot can bridge a new gap too.
		if snapshot, err := projector.UnmarshalSnapshot(c.State, b.timeline); err == nil {
			b.snapshots = append(b.snapshots, snapshot)
		}
	}
	if e.snapshot != nil {
		b.snapshots = append(b.snapshots, e.snapshot)
	}
}

// sharedPast returns a source's records up to the last one that the log has too. No restore has undone those.
func sharedPast(records []*eventlog.Record, logged map[int64]*eventlog.Record) []*eventlog.Record {
	for i, record := range slices.Backward(records) {
		if own := logged[record.Events[0].Version]; own != nil && isAlike(own, record) {
			return records[:i+1]
		}
	}
	return nil
}

func compareTrust(x, y source) int {
	if x.isUnchecked != y.isUnchecked {
		if x.isUnchecked {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(x.origin, y.origin), cmp.Compare(x.name, y.name))
}

func isAlike(x, y *eventlog.Record) bool {
	xEvents, _ := json.Marshal(x.Events) // plain data
	yEvents, _ := json.Marshal(y.Events)
	return x.ID == y.ID && bytes.Equal(xEvents, yEvents)
}

// erase reports whether the player was erased, and then leaves them a tombstone. No source may bring them back.
func (b *builder) erase(snapshot *projector.Player) bool {
	isLogged := b.state.Version > 0 ||
		slices.ContainsFunc(b.candidates, func(c *candidate) bool { return c.origin == fromLog })
	// A wrong byte in an unchecked tombstone could name a player who is alive.
	at := slices.IndexFunc(b.candidates, func(c *candidate) bool {
		return c.IsTombstone() && (!c.isUnchecked || !isLogged)
	})
	switch {
	case at >= 0:
		b.records = []*eventlog.Record{b.candidates[at].Record}
	case snapshot != nil && snapshot.Erased:
		erased := event.Event{Type: event.Erased, Version: snapshot.Version, At: snapshot.At}
		b.records = []*eventlog.Record{
			{Player: b.ID, Rules: snapshot.Rules.Hash, Revision: snapshot.Revision, Events: []event.Event{erased}},
		}
	default:
		return false
	}
	b.Erased = true
	if at < 0 || b.candidates[at].origin != fromLog {
		b.found++
	}
	return true
}

// placeNext appends the most trusted record that follows the state, and reports whether there is one.
func (b *builder) placeNext() bool {
	next := b.state.Version + 1
	first, _ := slices.BinarySearchFunc(b.candidates, next, func(c *candidate, version int64) int {
		return cmp.Compare(c.firstVersion(), version)
	})
	for _, c := range b.candidates[first:] {
		if c.firstVersion() != next {
			break
		}
		// With no checksum to vouch for a record, the rules must give the very same events.
		if c.isUnchecked && history.Agrees(b.timeline, b.state, c.Record) != nil || !b.append(c.Record) {
			continue
		}
		c.isPlaced = true
		if c.origin != fromLog {
			b.PutBack[c.origin]++
			b.found++
		}
		return true
	}
	return false
}

// append reports whether a record can be folded, and then adds it to the history.
func (b *builder) append(record *eventlog.Record) bool {
	next := b.state.Clone()
	// The sequence is not known yet. Any but 0 lets the player remember the request.
	if catchup.Fold(b.timeline, next, &eventlog.Entry{Record: *record, Seq: uint64(len(b.records) + 1)}) != nil {
		return false
	}
	b.state, b.records = next, append(b.records, record)
	return true
}

// bridge crosses a gap to the first snapshot after it, and reports whether there is one.
func (b *builder) bridge() bool {
	for _, snapshot := range b.snapshots {
		events := Events{First: b.state.Version + 1, Last: snapshot.Version, After: b.state.At, Before: snapshot.At}
		record, err := catchup.Restore(b.state, snapshot)
		if err == nil && b.append(record) {
			b.Snapshot = append(b.Snapshot, events)
			b.found++
			return true
		}
	}
	return false
}

// redoRest notes what is lost, and decides the requests of all records that found no place again, each at its own time.
func (b *builder) redoRest(reached int64) {
	placed := b.state.Version
	version, at := b.state.Version, b.state.At
	for i, c := range b.candidates {
		// Two records of one version are from a time when the first was hidden. The second was decided without it.
		isFork := c.origin == fromLog && i > 0 && b.candidates[i-1].firstVersion() == c.firstVersion()
		if c.isPlaced || c.isUnchecked || !isFork && c.firstVersion() <= max(placed, version) {
			continue
		}
		if c.firstVersion() > version+1 {
			b.Lost = append(b.Lost, Events{
				First: version + 1, Last: c.firstVersion() - 1, After: at, Before: c.Events[0].At,
			})
			b.found++
		}
		if c.origin != fromLog {
			b.PutBack[c.origin]++
			b.found++
		}
		version, at = max(version, lastVersion(c.Record)), max(at, c.Events[len(c.Events)-1].At)
		b.redo(c.Record)
	}
	if reached > version {
		b.Lost = append(b.Lost, Events{First: version + 1, Last: reached, After: at})
		b.found++
	}
}

func (b *builder) redo(old *eventlog.Record) {
	if old.Request == nil && b.state.Version == 0 {
		return
	}
	record, err := history.Redo(b.timeline, b.state, old)
	switch {
	case err != nil:
		b.Refused = append(b.Refused, Refused{ID: old.ID, Request: old.Request, Reason: err.Error()})
	case record != nil && b.append(record) && record.Request != nil:
		b.Redone++
	}
}
