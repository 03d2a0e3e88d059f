package game

import "slices"

// Revision is a game file and the time, in Unix milliseconds, from which it applies.
type Revision struct {
	// Game has only its Hash if the revision is from Defer. Timeline.Game and Timeline.Load give the rules.
	Game *Game
	At   int64
}

// Timeline is the append-only history of a game's rules. Revisions are
// numbered from 1, so revision n is Timeline[n-1].
type Timeline []Revision

// Defer returns a longer timeline, whose last revision is parsed only when its
// rules are asked for. The file must have been admitted after the others.
//
// A parsed revision stays in memory while it is in use. So do the newest that
// were parsed, up to 8 MiB of their files.
func (t Timeline) Defer(source []byte, hash string, at int64) Timeline {
	standIn := &Game{Hash: hash, deferred: newDeferred(len(t)+1, hash, source, t.kept())}
	return append(slices.Clip(t), Revision{Game: standIn, At: at})
}

// kept returns what the timeline's deferred revisions share, or a new one.
func (t Timeline) kept() *keptGames {
	for _, revision := range t {
		if d := revision.Game.deferred; d != nil {
			return d.kept
		}
	}
	return &keptGames{byRevision: map[int]*Game{}, limit: maxKeptSource}
}

// Load returns the rules of revision n, or nil if there is none. It does no
// I/O, and fails only for a revision from Defer that cannot be parsed.
func (t Timeline) Load(n int) (*Game, error) {
	if n < 1 || n > len(t) {
		return nil, nil
	}
	g := t[n-1].Game
	if g == nil || g.deferred == nil {
		return g, nil
	}
	return g.deferred.load()
}

// Game is Load for a caller that cannot fail. It panics with Load's error.
func (t Timeline) Game(n int) *Game {
	g, err := t.Load(n)
	if err != nil {
		panic(err)
	}
	return g
}

// Next returns the revision that follows revision n, or 0. A revision never
// applies if one appended after it takes effect sooner: that is how a
// scheduled change is withdrawn.
func (t Timeline) Next(n int) int {
	next := 0
	for candidate := len(t); candidate > n; candidate-- {
		if next == 0 || t[candidate-1].At <= t[next-1].At {
			next = candidate
		}
	}
	return next
}

// InForce returns the revision that applies at a time. The first revision also
// covers all time before it.
func (t Timeline) InForce(at int64) int {
	n := len(t)
	for n > 1 && t[n-1].At > at {
		n--
	}
	return n
}
