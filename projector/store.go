package projector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/ident"
)

// projectionFormat is the version of the JSON of head and held.
const projectionFormat = 1

// head is a projection's checkpoint, and says which copy of it is the live one.
type head struct {
	Format  int `json:"format"`
	Version int `json:"version"`
	// Live and Building name generations: whole copies of the projection.
	Live     string `json:"live"`
	Building string `json:"building,omitempty"`
	// After holds, for each stream, a sequence up to which Live has every record.
	After []uint64 `json:"after"`
}

// held is a player's state and the version of the last event in it. They are
// one value, so no crash can part them.
type held[S any] struct {
	Format  int   `json:"format"`
	Version int64 `json:"version"`
	State   S     `json:"state"`
}

// store is the bucket that all projections of a game share, with the keys
// head.NAME and state.NAME.GENERATION.PLAYER.
type store struct {
	bucket jetstream.KeyValue
	stream jetstream.Stream
}

func projectionBucket(game string) string { return storage.Projections.Name(game) }

func stateKey(name, generation, player string) string {
	return "state." + name + "." + generation + "." + player
}

func openStore(ctx context.Context, js jetstream.JetStream, game string) (*store, error) {
	bucket, err := js.KeyValue(ctx, projectionBucket(game))
	if err != nil {
		return nil, fmt.Errorf("opening the projections of %s: %w", game, err)
	}
	stream, err := js.Stream(ctx, "KV_"+bucket.Bucket())
	return &store{bucket, stream}, err
}

func (s *store) subject(key string) string { return "$KV." + s.bucket.Bucket() + "." + key }

// purge removes the keys that match a pattern. Unlike a delete, it leaves no marker.
func (s *store) purge(ctx context.Context, pattern string) error {
	return s.stream.Purge(ctx, jetstream.WithPurgeSubject(s.subject(pattern)))
}

func (s *store) dropGeneration(ctx context.Context, name, generation string) error {
	if generation == "" {
		return nil
	}
	return s.purge(ctx, stateKey(name, generation, "*"))
}

func decodeStored[T any](entry jetstream.KeyValueEntry) (value T, err error) {
	var stored struct{ Format int }
	if err = json.Unmarshal(entry.Value(), &stored); err == nil && stored.Format != projectionFormat {
		err = fmt.Errorf("its format is %d, and this release reads %d", stored.Format, projectionFormat)
	}
	if err == nil {
		err = json.Unmarshal(entry.Value(), &value)
	}
	if err != nil {
		err = fmt.Errorf("key %s of bucket %s: %w", entry.Key(), entry.Bucket(), err)
	}
	return value, err
}

// loadStored gives a missing key as the zero value at revision 0.
func loadStored[T any](ctx context.Context, s *store, key string) (value T, revision uint64, err error) {
	entry, err := s.bucket.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return value, 0, nil
	} else if err != nil {
		return value, 0, err
	}
	value, err = decodeStored[T](entry)
	return value, entry.Revision(), err
}

// saveStored writes a key that is still at a revision.
func saveStored[T any](ctx context.Context, s *store, key string, value T, revision uint64) error {
	data, err := json.Marshal(value)
	if err == nil {
		_, err = s.bucket.Update(ctx, key, data, revision)
	}
	return err
}

func (s *store) head(ctx context.Context, name string) (head, error) {
	h, _, err := loadStored[head](ctx, s, "head."+name)
	return h, err
}

// changeHead edits a head atomically, and returns it as it was.
func (s *store) changeHead(ctx context.Context, name string, edit func(*head) error) (head, error) {
	for {
		old, revision, err := loadStored[head](ctx, s, "head."+name)
		if err != nil {
			return old, err
		}
		next := old
		next.Format = projectionFormat
		if err := edit(&next); err != nil {
			return old, err
		}
		if err := saveStored(ctx, s, "head."+name, next, revision); !storage.IsConflict(err) {
			return old, err
		}
	}
}

// Projected returns what each stored projection holds of a player, by its name.
// A copy that is not the live one, as in a rebuild, is named NAME@GENERATION.
func Projected(ctx context.Context, js jetstream.JetStream, game, player string) (map[string]json.RawMessage, error) {
	if err := ident.Check(player); err != nil {
		return nil, err
	}
	states := map[string]json.RawMessage{}
	s, err := openStore(ctx, js, game)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return states, nil
	} else if err != nil {
		return nil, err
	}
	info, err := s.stream.Info(ctx, jetstream.WithSubjectFilter(s.subject(stateKey("*", "*", player))))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		key := strings.TrimPrefix(subject, s.subject(""))
		tokens := strings.Split(key, ".")
		name, generation := tokens[1], tokens[2]
		h, headErr := s.head(ctx, name)
		value, revision, err := loadStored[held[json.RawMessage]](ctx, s, key)
		if err := errors.Join(headErr, err); err != nil {
			return nil, err
		}
		if generation != h.Live {
			name += "@" + generation
		}
		if revision != 0 {
			states[name] = value.State
		}
	}
	return states, nil
}

// ForgetPlayer removes a player from every stored projection. Call it once their
// tombstone is in the log: an update under way may yet store events that it had
// read, and it is the tombstone that makes the next one drop them.
func ForgetPlayer(ctx context.Context, js jetstream.JetStream, game, player string) error {
	if err := ident.Check(player); err != nil {
		return err
	}
	s, err := openStore(ctx, js, game)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return s.purge(ctx, stateKey("*", "*", player))
}

// DropProjections deletes all projections of a game. Each comes back from the
// log at its next update.
func DropProjections(ctx context.Context, js jetstream.JetStream, game string) error {
	err := js.DeleteKeyValue(ctx, projectionBucket(game))
	if err != nil && !errors.Is(err, jetstream.ErrBucketNotFound) {
		return fmt.Errorf("dropping the projections of %s: %w", game, err)
	}
	return nil
}
