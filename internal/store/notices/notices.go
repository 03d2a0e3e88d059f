// Package notices keeps the stream that a push sender reads.
package notices

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

const (
	format = 1
	// kept is how long a sender may be down and miss nothing.
	kept = 7 * 24 * time.Hour
)

// Stream is that of one game.
type Stream struct {
	JS       jetstream.JetStream
	Game     string
	Replicas int
	// MaxBytes is the game's limit, or 0.
	MaxBytes int64
}

func (s Stream) subject(tokens ...string) string {
	return protocol.Subjects(s.Game).Join(append([]string{"notice"}, tokens...)...)
}

// Ensure makes the stream if it is missing.
func (s Stream) Ensure(ctx context.Context) error {
	_, err := s.JS.Stream(ctx, storage.NoticeStream(s.Game))
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	_, err = s.JS.CreateStream(ctx, jetstream.StreamConfig{
		Name: storage.NoticeStream(s.Game), Description: "Notices to players who are away",
		Subjects: []string{s.subject(">")}, Storage: jetstream.FileStorage, Replicas: s.Replicas,
		MaxAge: kept, MaxBytes: storage.SideLimit(s.MaxBytes),
	})
	return storage.Explain(err)
}

// Publish stores a notice, unless the stream has it for that absence already. So it is safe to repeat.
func (s Stream) Publish(ctx context.Context, push wire.Push) error {
	subject := s.subject(push.Player, push.Instance, push.Notice)
	last, err := jsapi.Get(ctx, s.JS, storage.NoticeStream(s.Game), jsapi.Query{LastFor: subject})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = s.Ensure(ctx)
	}
	if err != nil {
		return err
	}
	var after uint64
	if last != nil {
		var earlier wire.Push
		if json.Unmarshal(last.Data, &earlier) == nil && earlier.Since == push.Since {
			return nil
		}
		after = last.Seq
	}
	push.Format = format
	body, _ := json.Marshal(push) // plain data
	_, err = s.JS.Publish(ctx, subject, body, jetstream.WithExpectLastSequencePerSubject(after))
	return err
}

// Forget removes a player's notices.
func (s Stream) Forget(ctx context.Context, player string) error {
	stream, err := s.JS.Stream(ctx, storage.NoticeStream(s.Game))
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(s.subject(player, ">")))
}
