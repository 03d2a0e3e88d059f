package boards

import (
	"cmp"
	"maps"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// member is a player whom the boards know something of.
type member struct {
	id, name string
	entries  []*entry
	// version is that of their last record, and refreshed is when their scores were last worked out, in real time.
	version, refreshed int64
	// isHidden is for one who is banned or erased.
	isHidden bool
}

// Sighting is a player's scores at an instant, whether or not the log has a record of that.
type Sighting struct {
	Player  string            `json:"player"`
	Version int64             `json:"version"`
	At      int64             `json:"at"`
	Ranking *eventlog.Ranking `json:"ranking,omitempty"`
}

// table holds every round that has no result yet. It does no I/O, and is not safe for concurrent use.
type table struct {
	members map[string]*member
	// roster lists the members, for a sweep to go through bit by bit.
	roster []*member
	rounds map[registry.Round]*round
	// closed holds, by board and in order, when each round that has a result began.
	closed map[string][]int64
	// followed is the last sequence read of each stream.
	followed []uint64
}

func newTable(streams int) *table {
	return &table{
		members: map[string]*member{}, rounds: map[registry.Round]*round{}, closed: map[string][]int64{},
		followed: make([]uint64, streams),
	}
}

func (t *table) member(id string) *member {
	m := t.members[id]
	if m == nil {
		m = &member{id: id}
		t.members[id], t.roster = m, append(t.roster, m)
	}
	return m
}

// follow takes a player's record. One that was taken before may come again, if all after it do too.
func (t *table) follow(record *eventlog.Entry) {
	if record.Ranking == nil && t.members[record.Player] == nil && !record.IsTombstone() {
		return
	}
	last := &record.Events[len(record.Events)-1]
	ranking := cmp.Or(record.Ranking, new(eventlog.Ranking))
	m := t.member(record.Player)
	m.name, m.version = ranking.Name, last.Version
	m.refreshed = min(last.At, record.Stored.UnixMilli()) // an import is of the past, and a skip of the future
	m.setHidden(ranking.Banned || record.IsTombstone())
	for _, standing := range ranking.Final {
		t.place(m, standing, last.Version, standing.Ends, func(e *entry) {
			e.isFinal, e.round.lastFinal = true, max(e.round.lastFinal, standing.Ends)
			if e.round.after == nil {
				e.round.after = slices.Clone(t.followed)
			}
		})
	}
	t.placeOpen(m, ranking.Open, last.Version, last.At)
	t.leave(m, func(e *entry) bool {
		return record.IsTombstone() || !e.isFinal && e.version <= last.Version && !e.isAmong(ranking.Open)
	})
}

// sight takes scores that no record has. They may have passed a close that is not logged yet, so they take the player
// out of no round that closes.
func (t *table) sight(s Sighting, now int64) {
	if m := t.members[s.Player]; m == nil && s.Ranking == nil || m != nil && m.version > s.Version {
		return
	}
	ranking := cmp.Or(s.Ranking, new(eventlog.Ranking))
	m := t.member(s.Player)
	m.name, m.refreshed = ranking.Name, now
	m.setHidden(ranking.Banned)
	t.placeOpen(m, ranking.Open, s.Version, s.At)
	t.leave(m, func(e *entry) bool {
		return e.round.lastEnd == 0 && e.version <= s.Version && !e.isAmong(ranking.Open)
	})
}

func (t *table) placeOpen(m *member, open []event.Standing, version, at int64) {
	for _, standing := range open {
		t.place(m, standing, version, at, func(e *entry) { e.isFinal = false })
	}
}

// place puts a member into a round, unless it has a result or has them from a later state.
func (t *table) place(m *member, standing event.Standing, version, at int64, change func(*entry)) {
	name := registry.Round{Board: standing.Board, Start: standing.Round}
	if t.isClosed(name) {
		return
	}
	r := t.rounds[name]
	if r == nil {
		r = newRound(name)
		t.rounds[name] = r
	}
	e := m.entryIn(r)
	switch {
	case e == nil:
		e = &entry{member: m, round: r}
		m.entries = append(m.entries, e)
	case e.version > version || e.version == version && e.at > at:
		return
	default:
		r.remove(e)
	}
	e.score, e.joined, e.version, e.at = standing.Score, standing.Joined, version, at
	r.setGroup(e, cmp.Or(standing.Group, e.group))
	r.lastEnd, r.groupsOf = max(r.lastEnd, standing.Ends), cmp.Or(standing.GroupsOf, r.groupsOf)
	change(e)
	r.add(e)
}

func (t *table) leave(m *member, isLeft func(*entry) bool) {
	m.entries = slices.DeleteFunc(m.entries, func(e *entry) bool {
		if !isLeft(e) {
			return false
		}
		if e.round.remove(e); e.round.order.Len() == 0 {
			delete(t.rounds, e.round.Round)
		}
		return true
	})
}

func (m *member) entryIn(r *round) *entry {
	for _, e := range m.entries {
		if e.round == r {
			return e
		}
	}
	return nil
}

func (m *member) setHidden(isHidden bool) {
	if m.isHidden == isHidden {
		return
	}
	for _, e := range m.entries {
		e.round.remove(e)
	}
	m.isHidden = isHidden
	for _, e := range m.entries {
		e.round.add(e)
	}
}

func (e *entry) isAmong(standings []event.Standing) bool {
	return slices.ContainsFunc(standings, func(s event.Standing) bool {
		return s.Board == e.round.Board && s.Round == e.round.Start
	})
}

func (t *table) isClosed(name registry.Round) bool {
	_, isClosed := slices.BinarySearch(t.closed[name.Board], name.Start)
	return isClosed
}

// close notes that a round has a result, and lets go of its entries.
func (t *table) close(name registry.Round) {
	if at, isKnown := slices.BinarySearch(t.closed[name.Board], name.Start); !isKnown {
		t.closed[name.Board] = slices.Insert(t.closed[name.Board], at, name.Start)
	}
	r := t.rounds[name]
	if r == nil {
		return
	}
	delete(t.rounds, name)
	r.order.Scan(func(e *entry) bool {
		e.member.entries = slices.DeleteFunc(e.member.entries, func(other *entry) bool { return other == e })
		return true
	})
}

// starts lists in order when each round of a board began, up to a time.
func (t *table) starts(board string, until int64) []int64 {
	starts := slices.Clone(t.closed[board])
	for name := range maps.Keys(t.rounds) {
		if name.Board == board {
			starts = append(starts, name.Start)
		}
	}
	slices.Sort(starts)
	return slices.DeleteFunc(starts, func(start int64) bool { return start > until })
}

// bookmark returns the sequences after which the log has every final score that no result has.
func (t *table) bookmark() []uint64 {
	after := slices.Clone(t.followed)
	for _, r := range t.rounds {
		for stream, seq := range r.after {
			after[stream] = min(after[stream], seq)
		}
	}
	return after
}
