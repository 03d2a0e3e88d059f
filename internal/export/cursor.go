package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/ident"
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
			return fmt.Errorf("the cursor %s is past the end of the log, so it is of another game, or newer than a restored backup", c.append(nil))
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

const bookmarkFormat = 1

// bookmark is the cursor of a durable replay, as the broker keeps it.
type bookmark struct {
	Format int    `json:"format"`
	Cursor string `json:"cursor"`
	// Filter may not change, as the cursor has passed what it left out.
	Filter string `json:"filter"`

	bucket   jetstream.KeyValue
	name     string
	revision uint64
}

func openBookmark(ctx context.Context, js jetstream.JetStream, log *eventlog.Log, name, filter string) (*bookmark, error) {
	if err := ident.Check(name); err != nil {
		return nil, err
	}
	config := jetstream.KeyValueConfig{
		Bucket: "idlewell_cursors_" + log.Game(), Description: "Positions of durable replays", Replicas: log.Layout().Replicas,
	}
	bucket, err := js.KeyValue(ctx, config.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		bucket, err = js.CreateKeyValue(ctx, config)
	}
	if err != nil {
		return nil, err
	}
	b := &bookmark{Format: bookmarkFormat, Filter: filter, bucket: bucket, name: name}
	entry, err := bucket.Get(ctx, name)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return b, nil
	} else if err != nil {
		return nil, err
	}
	b.revision = entry.Revision()
	switch err := json.Unmarshal(entry.Value(), b); {
	case b.Format != bookmarkFormat:
		return nil, fmt.Errorf("its format is %d, and this release reads %d", b.Format, bookmarkFormat)
	case err != nil:
		return nil, err
	case b.Filter != filter:
		return nil, fmt.Errorf("it was started with the filters %q; give the same, or another name", b.Filter)
	}
	return b, nil
}

func (b *bookmark) save(ctx context.Context, cursor string) (err error) {
	b.Cursor = cursor
	data, _ := json.Marshal(b) // numbers and strings
	if b.revision == 0 {
		b.revision, err = b.bucket.Create(ctx, b.name, data)
	} else {
		b.revision, err = b.bucket.Update(ctx, b.name, data, b.revision)
	}
	if err != nil {
		return fmt.Errorf("saving the position of %s, which only one replay may use at a time: %w", b.name, err)
	}
	return nil
}
