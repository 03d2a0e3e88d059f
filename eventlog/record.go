package eventlog

import (
	"errors"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/record"
)

// The versions of the JSON of a record. A checkpoint has its own, so that no earlier release takes it for damage.
const recordFormat, checkpointFormat = 1, 2

var (
	// ErrUnreadable marks a stored message that is damaged, or of a newer format.
	ErrUnreadable = errors.New("unreadable record")
	// ErrDamaged means that something that was stored is lost or spoilt.
	ErrDamaged = errors.New("the log is damaged")
)

// newerFormat is the format of a message that only a later release can read.
type newerFormat int

func (f newerFormat) Error() string {
	return fmt.Sprintf("its format is %d, and this release reads up to %d; upgrade idlewell", int(f), checkpointFormat)
}

// spoilt is why a message of a known format cannot be read. It is an ErrDamaged.
type spoilt struct{ error }

func (spoilt) Is(target error) bool { return target == ErrDamaged }

type (
	// Record holds the events of one request, which are stored together or not at all.
	// docs/client/protocol.md lists its fields.
	Record = record.Record
	// Schedule is what the timer service must do for a player until their next record.
	Schedule = record.Schedule
	// Ticking is a running continuous timer. Its times are on the player's clock.
	Ticking = record.Ticking
	// Ranking is what the boards know of a player after a record.
	Ranking = record.Ranking
	// Checkpoint stands in for all of a player's records before it, so that those can be archived.
	Checkpoint = record.Checkpoint
)

// Entry is a record and its place in the log.
type Entry struct {
	Record
	// Stream and Seq are the index of the record's stream and its sequence there.
	Stream int
	Seq    uint64
	// Stored is when the broker received it.
	Stored time.Time
	// JSON holds each event as it is stored, if the entry is shallow.
	JSON [][]byte
}

// message is the JSON of one message in a stream.
//
// A record too large for one message is stored as several, in one atomic batch.
// First go its leading events, as records of their own that are marked
// Continued. An event too large even alone has its record's JSON cut into
// messages that hold a Piece each, followed by one that counts the Pieces.
// Only the last message of a batch carries the request and the schedule.
//
// A single server that meets a limit stores the start of a batch and refuses the
// rest. Such a cut record was never acknowledged, and every reader passes over it.
type message struct {
	Format int `json:"format"`
	Record
	Continued bool   `json:"continued,omitempty"`
	Piece     []byte `json:"piece,omitempty"`
	Pieces    int    `json:"pieces,omitempty"`
	// Backlog counts the messages of the batch before this record's first.
	Backlog int `json:"backlog,omitempty"`
}

// lenient spares the search for duplicate names, which no writer of the log makes.
var lenient = jsontext.AllowDuplicateNames(true)

func decode(data []byte) (message, error) {
	var m message
	err := jsonv2.Unmarshal(data, &m, lenient)
	if m.Checkpoint != nil {
		m.Events = []event.Event{m.Checkpoint.Last}
	}
	switch {
	case m.Format > checkpointFormat:
		return m, newerFormat(m.Format)
	case err != nil:
		return m, spoilt{err}
	case m.Format < 1 || len(m.Events) == 0 && m.Piece == nil && m.Pieces == 0:
		return m, spoilt{errors.New("it has no format or no events")}
	}
	return m, nil
}
