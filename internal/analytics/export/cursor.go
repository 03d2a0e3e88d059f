package export

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
)

// cursor holds a position in each stream, as c12 or c12.1_40. It starts with a
// letter so that nothing takes it for a number.
type cursor []position

// position is the end of the record at seq or, unless events is 0, the point after that many of its events.
type position struct{ seq, events uint64 }

func (c cursor) append(text []byte) []byte {
	separator := byte('c')
	for _, p := range c {
		text, separator = strconv.AppendUint(append(text, separator), p.seq, 10), '_'
		if p.events > 0 {
			text = strconv.AppendUint(append(text, '.'), p.events, 10)
		}
	}
	return text
}

// parseCursor takes "" as the start of the log.
func parseCursor(text string, streams int) (cursor, error) {
	c := make(cursor, streams)
	if text == "" {
		return c, nil
	}
	parts := strings.Split(strings.TrimPrefix(text, "c"), "_")
	for i, part := range parts[:min(streams, len(parts))] {
		seq, events, _ := strings.Cut(part, ".")
		// What is no number fails the comparison below.
		c[i].seq, _ = strconv.ParseUint(seq, 10, 63)
		if c[i].seq > 0 {
			c[i].events, _ = strconv.ParseUint(events, 10, 31)
		}
	}
	if string(c.append(nil)) != text {
		return nil, fmt.Errorf("%.70q is not a cursor of this game; take one from a line of `idlewell replay`", text)
	}
	return c, nil
}

// check refuses a cursor past the end of the log, which would hide new events.
func (c cursor) check(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) error {
	for i, p := range c {
		stream, err := js.Stream(ctx, log.StreamName(i))
		if err != nil {
			return err
		}
		if p.seq > stream.CachedInfo().State.LastSeq {
			return fmt.Errorf("the cursor %s is past the end of the log, so it is of another game, "+
				"or newer than a restored backup", c.append(nil))
		}
	}
	return nil
}

// whole returns, for each stream, the last sequence of which nothing is left to write.
func (c cursor) whole() []uint64 {
	after := make([]uint64, len(c))
	for i, p := range c {
		after[i] = p.seq - min(p.events, 1)
	}
	return after
}
