package projector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/ident"
)

var (
	// ErrOtherVersion means that the stored states were folded by another Version.
	ErrOtherVersion = errors.New("it is stored by another version of its fold; rebuild it")
	// ErrReplaced means that a rebuild took the place of the copy in use. Try again.
	ErrReplaced = errors.New("a rebuild replaced it meanwhile")
)

// Projection folds each player's events into an S, which the broker keeps as
// JSON. A stored state holds each event once, whatever crashes and however many
// processes update it. An erased player is dropped.
type Projection[S any] struct {
	// Name is an id, unique in the game.
	Name string
	// Version must change when Fold or S changes its meaning.
	Version int
	// Fold applies a player's next event to their state, which starts as the zero
	// S. It must touch nothing else, as work that was not stored is done again.
	Fold func(state *S, e *event.Event)
	// Progress, if set, is told of each so many events read.
	Progress func(events int)
}

func (p Projection[S]) open(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) (*store, error) {
	if err := ident.Check(p.Name); err != nil {
		return nil, err
	}
	s, err := openStore(ctx, js, log.Game())
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return s, err
	}
	const description = "Projections of the log; safe to delete"
	if _, err := storage.Projections.Open(ctx, js, log.Game(), description, log.Layout().Replicas); err != nil {
		return nil, err
	}
	return openStore(ctx, js, log.Game())
}

func (p Projection[S]) nameError(err *error) {
	if *err != nil {
		*err = fmt.Errorf("projection %s: %w", p.Name, *err)
	}
}

// live returns the head, which names no generation before the first update.
func (p Projection[S]) live(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) (*store, head, error) {
	s, err := p.open(ctx, js, log)
	if err != nil {
		return nil, head{}, err
	}
	h, err := s.head(ctx, p.Name)
	if err == nil && h.Live != "" && h.Version != p.Version {
		err = ErrOtherVersion
	}
	return s, h, err
}

// Update folds the records stored since the checkpoint. Call it as often as the
// projection should be fresh. It stops at a record that it cannot read.
func (p Projection[S]) Update(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) (err error) {
	defer p.nameError(&err)
	for {
		s, h, err := p.live(ctx, js, log)
		if err != nil {
			return err
		}
		if h.Live == "" {
			if _, err := s.changeHead(ctx, p.Name, func(h *head) error {
				if h.Live == "" {
					h.Live, h.Version = uuid.NewString(), p.Version
				}
				return nil
			}); err != nil {
				return err
			}
			continue
		}
		_, err = p.advance(ctx, s, log, h.Live, h.After, func(after []uint64) error {
			_, err := s.changeHead(ctx, p.Name, func(now *head) error {
				now.After = after
				if now.Live != h.Live {
					return ErrReplaced
				}
				return nil
			})
			return err
		})
		if !errors.Is(err, ErrReplaced) {
			return err
		}
		if err := s.dropGeneration(ctx, p.Name, h.Live); err != nil {
			return err
		}
	}
}

// Rebuild folds the whole log into a new copy, which replaces the live one in
// one step. Until then the live one is read and updated as ever. Of two rebuilds
// at once, the earlier ends with ErrReplaced.
func (p Projection[S]) Rebuild(ctx context.Context, js jetstream.JetStream, log *eventlog.Log) (err error) {
	defer p.nameError(&err)
	s, err := p.open(ctx, js, log)
	if err != nil {
		return err
	}
	generation := uuid.NewString()
	old, err := s.changeHead(ctx, p.Name, func(h *head) error { h.Building = generation; return nil })
	if err != nil {
		return err
	}
	if err := s.dropGeneration(ctx, p.Name, old.Building); err != nil {
		return err
	}
	after, err := p.advance(ctx, s, log, generation, nil, func([]uint64) error { return nil })
	if err != nil {
		return errors.Join(err, s.dropGeneration(context.WithoutCancel(ctx), p.Name, generation))
	}
	old, err = s.changeHead(ctx, p.Name, func(h *head) error {
		if h.Building != generation {
			return ErrReplaced
		}
		h.Version, h.Live, h.Building, h.After = p.Version, generation, "", after
		return nil
	})
	switch {
	case errors.Is(err, ErrReplaced):
		return errors.Join(err, s.dropGeneration(ctx, p.Name, generation))
	case err != nil: // the new copy may be live all the same
		return err
	}
	return s.dropGeneration(ctx, p.Name, old.Live)
}

// Get returns a player's stored state, or the zero S.
func (p Projection[S]) Get(
	ctx context.Context, js jetstream.JetStream, log *eventlog.Log, player string,
) (state S, err error) {
	if err := ident.Check(player); err != nil {
		return state, err
	}
	err = p.visit(ctx, js, log, player, func(_ string, found S) { state = found })
	return state, err
}

// Each visits every player's stored state, in no order. A player who is updated
// meanwhile may be visited again. After an error, some may have been left out.
func (p Projection[S]) Each(
	ctx context.Context, js jetstream.JetStream, log *eventlog.Log, visit func(player string, state S),
) error {
	return p.visit(ctx, js, log, "*", visit)
}

func (p Projection[S]) visit(
	ctx context.Context, js jetstream.JetStream, log *eventlog.Log, players string, visit func(string, S),
) (err error) {
	defer p.nameError(&err)
	s, h, err := p.live(ctx, js, log)
	if err != nil || h.Live == "" {
		return err
	}
	prefix := stateKey(p.Name, h.Live, "")
	for entry, err := range s.entries(ctx, prefix+players) {
		if err != nil {
			return err
		}
		value, err := decodeStored[held[S]](entry)
		if err != nil {
			return err
		}
		visit(strings.TrimPrefix(entry.Key(), prefix), value.State)
	}
	now, err := s.head(ctx, p.Name)
	if err == nil && now.Live != h.Live {
		return ErrReplaced
	}
	return cmp.Or(err, ctx.Err())
}

// advance folds the log from a checkpoint to its end, and returns the new one.
// After a lost race it goes on from its own checkpoint and not the winner's, so
// that it meets the tombstone of anyone whom it has stored.
func (p Projection[S]) advance(
	ctx context.Context, s *store, log *eventlog.Log, generation string, from []uint64, checkpoint func([]uint64) error,
) ([]uint64, error) {
	saved := make([]uint64, log.Layout().Streams)
	copy(saved, from)
	for {
		b := batch[S]{Projection: p, store: s, generation: generation, players: map[string]*slot[S]{}}
		err := b.run(ctx, log, slices.Clone(saved), func(after []uint64) error {
			copy(saved, after)
			return checkpoint(after)
		})
		if !storage.IsConflict(err) {
			return saved, err
		}
	}
}
