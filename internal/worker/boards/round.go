package boards

import (
	"cmp"
	"math/big"
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/btree"

	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// entry is a member's place in a round. What orders it may change only while it is out of the round's tree.
type entry struct {
	// isHidden is the member's, and magnitude the score's. With them, most comparisons follow no pointer, which on a
	// large board would be most of their cost.
	isHidden  bool
	group     int64
	magnitude uint64
	score     amount.Amount
	joined    int64

	member *member
	round  *round
	// version and at say which state of the player the score is of.
	version, at int64
	isFinal     bool
}

// round is one that has no result yet.
type round struct {
	registry.Round
	// lastEnd is the latest close that any entry has named, and lastFinal the latest of a final score.
	lastEnd, lastFinal int64
	// order holds the entries by group and rank. Those of hidden members come last.
	order *btree.BTreeG[*entry]
	// unscored counts the entries that are shown and not final.
	unscored int
	// groupsOf is 0 on a board without groups. filled counts those who have been put into lastGroup.
	groupsOf, lastGroup, filled int64
	// after is how far the log had been read before its first final score, or nil.
	after []uint64
}

func newRound(name registry.Round) *round {
	return &round{Round: name, order: btree.NewBTreeGOptions(isBefore, btree.Options{NoLocks: true})}
}

// isBefore puts equal scores in the order in which their players joined.
func isBefore(a, b *entry) bool {
	switch {
	case a.isHidden != b.isHidden:
		return b.isHidden
	case a.group != b.group:
		return a.group < b.group
	case a.magnitude != b.magnitude:
		return a.magnitude > b.magnitude
	}
	order := cmp.Or(b.score.Cmp(a.score), cmp.Compare(a.joined, b.joined))
	return order < 0 || order == 0 && a.member.id < b.member.id
}

// magnitudeOf returns the length and the first bits of a score. A higher score never has a lower one.
func magnitudeOf(score amount.Amount) uint64 {
	const firstBits = 48
	digits := score.Millionths()
	length := digits.BitLen()
	return uint64(length)<<firstBits | new(big.Int).Rsh(digits, uint(max(length-firstBits, 0))).Uint64()
}

func (r *round) add(e *entry) {
	e.isHidden, e.magnitude = e.member.isHidden, magnitudeOf(e.score)
	r.order.Set(e)
	if !e.isFinal && !e.isHidden {
		r.unscored++
	}
}

// ends returns when it closes, or 0 for never. The final scores decide, as new rules may have brought that forward.
func (r *round) ends() int64 {
	if r.unscored > 0 {
		return r.lastEnd
	}
	return cmp.Or(r.lastFinal, r.lastEnd)
}

func (r *round) remove(e *entry) {
	r.order.Delete(e)
	if !e.isFinal && !e.isHidden {
		r.unscored--
	}
}

// setGroup is for an entry that is out of the tree.
func (r *round) setGroup(e *entry, group int64) {
	if e.group == group {
		return
	}
	e.group = group
	if group > r.lastGroup {
		r.lastGroup, r.filled = group, 0
	}
	if group == r.lastGroup {
		r.filled++
	}
}

// seatAll gives a group to each entry that lacks one, in the order in which they joined, and returns those.
func (r *round) seatAll() (seated []*entry) {
	if r.groupsOf == 0 {
		return nil
	}
	r.order.Scan(func(e *entry) bool {
		isWaiting := e.group == 0 && !e.isHidden
		if isWaiting {
			seated = append(seated, e)
		}
		return isWaiting
	})
	slices.SortFunc(seated, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.joined, b.joined), strings.Compare(a.member.id, b.member.id))
	})
	for _, e := range seated {
		group := r.lastGroup
		if group == 0 || r.filled >= r.groupsOf {
			group++
		}
		r.remove(e)
		r.setGroup(e, group)
		r.add(e)
	}
	return seated
}

func (r *round) at(place int) *entry {
	e, _ := r.order.GetAt(place)
	return e
}

// search returns the first place in a span for which a test holds. It must hold for all after that too.
func (r *round) search(span registry.Span, test func(*entry) bool) int {
	return span.First + sort.Search(span.End-span.First, func(i int) bool { return test(r.at(span.First + i)) })
}

// spanOf returns the places of a group.
func (r *round) spanOf(group int64) registry.Span {
	span := registry.Span{End: r.order.Len()}
	isPast := func(e *entry) bool { return e.isHidden || e.group > group }
	if last, isAny := r.order.Max(); isAny && isPast(last) {
		span.End = r.search(span, isPast)
	}
	if group > 0 {
		span.First = r.search(span, func(e *entry) bool { return e.group == group })
	}
	return span
}

// placeOf returns that of an entry in its group's span.
func (r *round) placeOf(wanted *entry, group registry.Span) int {
	return r.search(group, func(e *entry) bool { return !isBefore(e, wanted) })
}

// ranked visits a part of a group's span, with each entry's rank.
func (r *round) ranked(group, part registry.Span, visit func(e *entry, rank int64)) {
	if part.First >= part.End {
		return
	}
	first, place := r.at(part.First), part.First
	// best is the first place that has the score of the entry at hand.
	best, score := place, first.score
	if place > group.First && r.at(place-1).score.Cmp(score) == 0 {
		above := registry.Span{First: group.First, End: place}
		best = r.search(above, func(e *entry) bool { return e.score.Cmp(score) == 0 })
	}
	r.order.Ascend(first, func(e *entry) bool {
		if e.score.Cmp(score) != 0 {
			best, score = place, e.score
		}
		visit(e, int64(best-group.First+1))
		place++
		return place < part.End
	})
}

// places returns all who are shown, in order of group and rank.
func (r *round) places() []registry.Place {
	places := make([]registry.Place, 0, r.order.Len())
	for first := 0; first < r.order.Len() && !r.at(first).isHidden; first = len(places) {
		group := r.spanOf(r.at(first).group)
		r.ranked(group, group, func(e *entry, rank int64) {
			places = append(places, registry.Place{Player: e.member.id, Group: e.group, Rank: rank, Score: e.score})
		})
	}
	return places
}
