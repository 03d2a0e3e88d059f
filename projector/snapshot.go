package projector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/storage"
)

const snapshotTimeout = 2 * time.Second

// ErrNoSnapshot means that the player has no snapshot that can be used.
var ErrNoSnapshot = errors.New("no usable snapshot")

// DecodeSnapshot decodes a player who is yet to be bound to their rules.
func DecodeSnapshot(data []byte) (*Player, error) {
	p := rules.DecodeSnapshot(data)
	if p == nil {
		return nil, fmt.Errorf("%w: it is damaged, or of another format", ErrNoSnapshot)
	}
	return p, nil
}

// UnmarshalSnapshot decodes a player and binds them to their rules.
func UnmarshalSnapshot(data []byte, timeline game.Timeline) (*Player, error) {
	p, err := DecodeSnapshot(data)
	if err != nil {
		return nil, err
	}
	inForce := timeline.Game(p.Revision)
	if inForce == nil {
		return nil, ErrUnknownRevision
	}
	p.Bind(p.Revision, inForce)
	return p, nil
}

// Snapshots keeps the latest known state of each player in a key-value bucket.
// It gives speed only: the log can replace any snapshot, and all of them.
type Snapshots struct {
	js       jetstream.JetStream
	game     string
	replicas int
	bucket   jetstream.KeyValue
}

// OpenSnapshots opens a game's bucket, and makes it if need be.
func OpenSnapshots(ctx context.Context, js jetstream.JetStream, game string, replicas int) (*Snapshots, error) {
	s := &Snapshots{js: js, game: game, replicas: replicas}
	var err error
	if s.bucket, err = s.ensureBucket(ctx); err != nil {
		return nil, fmt.Errorf("opening the snapshots of %s: %w", game, err)
	}
	return s, nil
}

func (s *Snapshots) ensureBucket(ctx context.Context) (jetstream.KeyValue, error) {
	return storage.Snapshots.Open(ctx, s.js, s.game, "Snapshots of players; safe to delete", s.replicas)
}

// Raw returns a player's snapshot as it is stored, or nil.
func (s *Snapshots) Raw(ctx context.Context, player string) ([]byte, error) {
	data, _, err := s.get(ctx, player)
	return data, err
}

func (s *Snapshots) get(ctx context.Context, player string) (data []byte, revision uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	entry, err := s.bucket.Get(ctx, player)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	return entry.Value(), entry.Revision(), nil
}

// Load returns a player's snapshot. It may be older than the log's last record.
func (s *Snapshots) Load(ctx context.Context, player string, timeline game.Timeline) (*Player, error) {
	data, err := s.Raw(ctx, player)
	if data == nil {
		return nil, errors.Join(ErrNoSnapshot, err)
	}
	p, err := UnmarshalSnapshot(data, timeline)
	if err == nil && p.ID != player {
		return nil, fmt.Errorf("%w: it is of player %q", ErrNoSnapshot, p.ID)
	}
	return p, err
}

// Save replaces a player's snapshot. p must be as of their last record.
//
// The snapshot of an erased player stays: the write is conditional on what was
// there, so a worker that is late cannot bring their state back.
func (s *Snapshots) Save(ctx context.Context, p *Player) error {
	data, err := p.MarshalSnapshot()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	old, revision, err := s.get(ctx, p.ID)
	if errors.Is(err, nats.ErrNoResponders) {
		_, err = s.ensureBucket(ctx)
	}
	switch {
	case err != nil:
	case p.Erased:
		_, err = s.bucket.Put(ctx, p.ID, data)
	case bytes.HasSuffix(old, []byte(`"erased":true}}`)):
	case revision == 0:
		_, err = s.bucket.Create(ctx, p.ID, data)
	default:
		_, err = s.bucket.Update(ctx, p.ID, data, revision)
	}
	return err
}

// Drop deletes all snapshots, for a log that is being replaced.
func (s *Snapshots) Drop(ctx context.Context) error {
	return s.js.DeleteKeyValue(ctx, storage.Snapshots.Name(s.game))
}
