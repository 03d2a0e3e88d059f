package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/outage"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const (
	bookmarkFormat = 1
	// bookmarkTimeout bounds one request, so that a lost one is soon sent again.
	bookmarkTimeout = 2 * time.Second
)

var (
	errSecondReplay = errors.New("it was deleted, or moved by another replay; only one may use a name at a time")
	errNotSaved     = errors.New("the broker did not answer in time, so the next replay may repeat events")
)

// savedPosition is the value of a bookmark's key.
type savedPosition struct {
	Format int    `json:"format"`
	Cursor string `json:"cursor"`
	// Filter may not change, as the cursor has passed what it left out.
	Filter string `json:"filter"`
	// Writer names the run that saved it. Two runs that read one log save equal cursors.
	Writer string `json:"writer,omitempty"`
}

// bookmark is the cursor of a durable replay, which the broker keeps.
type bookmark struct {
	name    string
	writer  string
	bucket  jetstream.KeyValue
	js      jetstream.JetStream
	game    string
	backoff outage.Backoff

	saved    savedPosition
	revision uint64
}

func openBookmark(
	ctx context.Context, js jetstream.JetStream, log *eventlog.Log, name, filter string,
) (*bookmark, error) {
	if err := ident.Check(name); err != nil {
		return nil, err
	}
	b := &bookmark{
		name: name, writer: uuid.NewString(), js: js, game: log.Game(),
		backoff: outage.Backoff{Conn: js.Conn(), Limit: outage.Limit},
	}
	var value []byte
	err := b.backoff.Retry(ctx, func() (err error) {
		b.bucket, err = storage.Cursors.Open(ctx, js, b.game, "Positions of durable replays", log.Layout().Replicas)
		if err != nil {
			return err
		}
		value, b.revision, err = b.read(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(value) == 0 {
		b.saved = savedPosition{Format: bookmarkFormat, Filter: filter}
		return b, nil
	}
	switch err := json.Unmarshal(value, &b.saved); {
	case err != nil && b.saved.Format <= bookmarkFormat:
		return nil, err
	case b.saved.Format != bookmarkFormat:
		return nil, fmt.Errorf("its format is %d, and this release reads %d", b.saved.Format, bookmarkFormat)
	case b.saved.Filter != filter:
		return nil, fmt.Errorf("it was started with the filters %q; give the same, or another name", b.saved.Filter)
	}
	return b, nil
}

// read returns the key's value, which is empty if it is new or deleted, and its revision.
// It asks the leader. The bucket's own Get asks any replica, which may lag.
func (b *bookmark) read(ctx context.Context) ([]byte, uint64, error) {
	query := jsapi.Query{LastFor: storage.Cursors.Subject(b.game, b.name)}
	msg, err := jsapi.Get(ctx, b.js, storage.Cursors.Stream(b.game), query)
	if msg == nil {
		return nil, 0, err
	}
	return msg.Data, msg.Seq, nil
}

// save stores a cursor, through an outage if need be.
func (b *bookmark) save(ctx context.Context, cursor string) error {
	next := b.saved
	next.Cursor, next.Writer = cursor, b.writer
	value, _ := json.Marshal(next) // numbers and strings
	err := b.backoff.Retry(ctx, func() error {
		err := b.write(ctx, value)
		if errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return b.resolveConflict(ctx)
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		err = errNotSaved // and not the context's error, which a follower takes for a clean end
	}
	if err != nil {
		return fmt.Errorf("saving the position of %s: %w", b.name, err)
	}
	b.saved = next
	return nil
}

func (b *bookmark) write(ctx context.Context, value []byte) error {
	ctx, cancel := context.WithTimeout(ctx, bookmarkTimeout)
	defer cancel()
	revision, err := b.bucket.Update(ctx, b.name, value, b.revision)
	if err == nil {
		b.revision = revision
	}
	return err
}

// resolveConflict asks for another attempt, unless the key has a later value
// from someone else. The conflict may be with this run's own write, if that is
// still in flight or its acknowledgement was lost.
func (b *bookmark) resolveConflict(ctx context.Context) error {
	value, revision, err := b.read(ctx)
	if err != nil {
		return err
	}
	var found savedPosition
	_ = json.Unmarshal(value, &found) // what cannot be read has no writer
	if revision > b.revision && found.Writer != b.writer {
		return errSecondReplay
	}
	b.revision = revision
	return fmt.Errorf("%w: by an earlier save of its own", outage.ErrInterrupted)
}
