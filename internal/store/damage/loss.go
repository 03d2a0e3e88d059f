// Package damage notices when the broker no longer has a record that it acknowledged.
//
// A broker loses messages without a word, so the evidence is kept apart from the
// log. A register holds, for each stream, how far it has reached and how many of
// its sequences are empty for a good reason. A stream that falls short of the
// one or exceeds the other has lost something. A witness file adds whose the latest records were.
package damage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/text/display"
)

// Kind is how a loss showed.
type Kind string

// The kinds of loss.
const (
	// Hole is messages that are gone from among others.
	Hole Kind = "hole"
	// Tail is a stream that ends before it did.
	Tail Kind = "tail"
	// Rewound is a stream that went back in time, and was then written to.
	Rewound Kind = "rewound"
	// Missing is a stream that is gone.
	Missing Kind = "missing"
	// Rules is game files that cannot be read.
	Rules Kind = "rules"
	// History is players whose records do not follow each other, or end before their snapshot.
	History Kind = "history"
)

// Loss is something that a stream had and has no more.
type Loss struct {
	Kind   Kind   `json:"kind"`
	Stream string `json:"stream"`
	// Replica is the server whose copy lacks it, where others may have it still.
	Replica string `json:"replica,omitempty"`
	// Messages is how many are gone, if that is known.
	Messages uint64 `json:"messages,omitempty"`
	// First and Last are sequences between which they were.
	First uint64 `json:"first,omitempty"`
	Last  uint64 `json:"last,omitempty"`
	// Players holds those who are known to be hurt, with a version that each had reached.
	Players map[string]int64 `json:"players,omitempty"`
	// Unnamed is how many of the messages are of players who are not known.
	Unnamed uint64 `json:"unnamed,omitempty"`
	// Absent is the stream's empty sequences when a hole was found. It tells one hole from the next.
	Absent uint64 `json:"absent,omitempty"`
}

// isSame reports whether two findings are of one loss.
func (l *Loss) isSame(other *Loss) bool {
	if l.Kind != other.Kind || l.Stream != other.Stream || l.Replica != other.Replica {
		return false
	}
	switch {
	case l.Kind == Hole && l.Replica == "":
		return l.Absent == other.Absent
	case l.Kind == Tail:
		return l.Last == other.Last
	}
	return true
}

// name adds a player who had reached a version.
func (l *Loss) name(player string, version int64) {
	if l.Players == nil {
		l.Players = map[string]int64{}
	}
	l.Players[player] = max(l.Players[player], version)
}

// IsOpen reports whether it may be of players who are not named.
func (l *Loss) IsOpen() bool {
	return l.Unnamed > 0 || l.Kind == Rewound || l.Kind == Missing && l.Messages == 0
}

// mayHurt reports whether a player's state may lack what was lost,
// given its version and the sequence of its last record.
func (l *Loss) mayHurt(player string, version int64, seq uint64) bool {
	// With a record after the loss, a lack shows in the versions.
	return version < l.Players[player] || l.IsOpen() && seq <= l.Last
}

// Size is the number of lost messages, or the least that it can be.
func (l *Loss) Size() uint64 { return max(l.Messages, uint64(len(l.Players)), 1) }

func (l *Loss) String() string {
	where := "stream " + l.Stream
	if l.Replica != "" {
		where = fmt.Sprintf("replica %s of stream %s", l.Replica, l.Stream)
	}
	count := display.Count(l.Messages, "message")
	switch l.Kind {
	case Hole:
		return fmt.Sprintf("%s has lost %s, within sequences %d to %d%s", where, count, l.First, l.Last, l.whose())
	case Tail:
		return fmt.Sprintf("%s has lost its last %s, sequences %d to %d%s", where, count, l.First, l.Last, l.whose())
	case Rewound:
		return where + " went back in time, and has been written to since"
	case Missing:
		return where + " is gone"
	case Rules:
		return where + " cannot give every revision of the rules"
	}
	return fmt.Sprintf("%s has lost records%s", where, l.whose())
}

func (l *Loss) whose() string {
	const shown = 5
	names := slices.Sorted(maps.Keys(l.Players))
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprint(len(names)-shown, " more"))
	}
	switch {
	case len(names) == 0:
		return ""
	case l.Unnamed > 0:
		names = append(names, "players who are not known")
	}
	return ", of " + strings.Join(names, ", ")
}

// Join returns the losses of two lists. A player whom the first names is not named again for the same copy.
func Join(first, second []Loss) []Loss {
	joined := slices.Clone(first)
	for _, loss := range second {
		loss.Players = maps.Clone(loss.Players)
		maps.DeleteFunc(loss.Players, func(player string, version int64) bool {
			return slices.ContainsFunc(first, func(noted Loss) bool {
				// The records that follow a hole show a higher version, and no further loss.
				isNamed := noted.Players[player] >= version || noted.Kind != History && noted.Players[player] > 0
				return noted.Replica == loss.Replica && isNamed
			})
		})
		at := slices.IndexFunc(joined, func(noted Loss) bool { return noted.isSame(&loss) })
		switch {
		case loss.Kind == History && len(loss.Players) == 0:
		case at < 0:
			joined = append(joined, loss)
		case loss.Kind == History:
			maps.Copy(loss.Players, joined[at].Players)
			joined[at].Players = loss.Players
		}
	}
	return joined
}

// Distinct returns losses as they are reported and counted. A broken history is how another loss of the same
// copy shows, if that names the player or may be of anyone. It is then reported as part of that loss.
func Distinct(losses []Loss) []Loss {
	var distinct []Loss
	for _, loss := range losses {
		if loss.Kind != History {
			loss.Players = maps.Clone(loss.Players)
			distinct = append(distinct, loss)
		}
	}
	for _, history := range losses {
		if history.Kind != History {
			continue
		}
		rest := history
		rest.Players = nil
		for player, version := range history.Players {
			cause := findCause(distinct, &history, player)
			if cause == nil {
				rest.name(player, version)
			} else if cause.Players[player] == 0 {
				cause.name(player, version)
			}
		}
		if len(rest.Players) > 0 || rest.IsOpen() {
			distinct = append(distinct, rest)
		}
	}
	return distinct
}

// findCause returns the loss that explains a player's broken history, or nil.
func findCause(losses []Loss, history *Loss, player string) (cause *Loss) {
	for i := range losses {
		loss := &losses[i]
		switch {
		case loss.Stream != history.Stream || loss.Replica != history.Replica:
		case loss.Players[player] > 0:
			return loss
		case loss.IsOpen():
			cause = loss
		}
	}
	return cause
}

// Gap is the error for a player whose records do not go on from some event. It is an eventlog.ErrDamaged.
type Gap struct {
	Player string
	// After is the last version that follows from the start, and Reached one that the player is known to have had.
	After, Reached int64
	// Seq is that of the player's last record, or 0.
	Seq uint64
}

func (g *Gap) Error() string {
	return fmt.Sprintf("%v: player %s had reached event %d, and event %d is not in its place",
		eventlog.ErrDamaged, g.Player, g.Reached, g.After+1)
}

func (*Gap) Unwrap() error { return eventlog.ErrDamaged }

// Advice is what to do about any loss.
const Advice = "run `idlewell repair`"

// Describe lists losses in one line.
func Describe(losses []Loss) string {
	var lines []string
	for i := range losses {
		lines = append(lines, losses[i].String())
	}
	return strings.Join(append(lines, Advice), "; ")
}
