// Package registry holds what is about more than one player, and so fits in nobody's log: who has claimed a
// transaction, which player an account is linked to, who is banned, the gifts to all, and the results of boards. Each
// entry is JSON in a bucket, under a key whose first token says its kind. An empty value stands for none.
package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

const format = 1

// Registry is that of one game. Every read is the leader's, and every write is conditional.
type Registry struct {
	JS       jetstream.JetStream
	Game     string
	Replicas int
}

// Of returns the registry of a log's game.
func Of(log *eventlog.Log) Registry {
	return Registry{log.JetStream(), log.Game(), log.Layout().Replicas}
}

// stored wraps the value of each entry.
type stored[T any] struct {
	Format int `json:"format"`
	Value  *T  `json:"value"`
}

// Open returns the bucket, which it makes if it is missing.
func (r Registry) Open(ctx context.Context) (jetstream.KeyValue, error) {
	return storage.Registry.Open(ctx, r.JS, r.Game, "Claims, links, bans, gifts and results; keep it", r.Replicas)
}

func (r Registry) stream() string { return storage.Registry.Stream(r.Game) }

func (r Registry) subject(key string) string { return storage.Registry.Subject(r.Game, key) }

// digest makes a token of a key out of any texts. No two lists give the same.
func digest(texts ...string) string {
	list, _ := json.Marshal(texts) // strings
	sum := sha256.Sum256(list)
	return hex.EncodeToString(sum[:])
}

// get returns an entry or nil, and the revision that a write in its place must name.
func get[T any](ctx context.Context, r Registry, key string) (value *T, revision uint64, err error) {
	message, err := jsapi.Get(ctx, r.JS, r.stream(), jsapi.Query{LastFor: r.subject(key)})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		_, err = r.Open(ctx)
		return nil, 0, err
	}
	if err != nil || message == nil {
		return nil, 0, err
	}
	value, err = decode[T](message.Data)
	return value, message.Seq, err
}

// peek is get for a reader, who makes no bucket.
func peek[T any](ctx context.Context, r Registry, key string) (*T, error) {
	message, err := jsapi.Get(ctx, r.JS, r.stream(), jsapi.Query{LastFor: r.subject(key)})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, nil
	}
	if message == nil {
		return nil, err
	}
	return decode[T](message.Data)
}

// create stores an entry unless there is one.
func create[T any](ctx context.Context, r Registry, key string, value *T) error {
	_, err := update(ctx, r, key, func(old *T) *T { return cmp.Or(old, value) })
	return err
}

func decode[T any](data []byte) (*T, error) {
	if len(data) == 0 {
		return nil, nil
	}
	var entry stored[T]
	if err := json.Unmarshal(data, &entry); err != nil {
		return nil, fmt.Errorf("an entry of the registry cannot be read: %w", err)
	}
	if entry.Format != format {
		return nil, fmt.Errorf("an entry of the registry is in format %d, and this release reads %d; upgrade idlewell",
			entry.Format, format)
	}
	return entry.Value, nil
}

// update gives an entry, or nil, to a function, and stores what that returns, unless it is the same pointer. It does
// so again if another write came first. It returns the entry as it then is.
func update[T any](ctx context.Context, r Registry, key string, change func(*T) *T) (*T, error) {
	for {
		old, revision, err := get[T](ctx, r, key)
		if err != nil {
			return nil, err
		}
		next := change(old)
		if next == old {
			return old, nil
		}
		var data []byte
		if next != nil {
			data, _ = json.Marshal(stored[T]{format, next}) // plain data
		}
		err = r.put(ctx, key, data, jetstream.WithExpectLastSequencePerSubject(revision))
		if !storage.IsConflict(err) {
			return next, err
		}
	}
}

func (r Registry) put(ctx context.Context, key string, data []byte, condition ...jetstream.PublishOpt) error {
	ctx, cancel := context.WithTimeout(ctx, jsapi.Timeout)
	defer cancel()
	_, err := r.JS.Publish(ctx, jsapi.InDomain(r.JS, r.subject(key)), data, condition...)
	return err
}

// Entry is one as a backup holds it.
type Entry struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

// Each visits the entries whose keys match a pattern of NATS, among them all that were stored before the call.
func (r Registry) Each(ctx context.Context, pattern string, visit func(Entry) error) error {
	for query := (jsapi.Query{Seq: 1, NextFor: r.subject(pattern)}); ; {
		message, err := jsapi.Get(ctx, r.JS, r.stream(), query)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil
		}
		if err != nil || message == nil {
			return err
		}
		query.Seq = message.Seq + 1
		if len(message.Data) == 0 {
			continue
		}
		if err := visit(Entry{strings.TrimPrefix(message.Subject, r.subject("")), message.Data}); err != nil {
			return err
		}
	}
}

// Clear removes every entry.
func (r Registry) Clear(ctx context.Context) error {
	// A purge tells nothing to those who follow the bans.
	err := r.Each(ctx, banKey("*"), func(e Entry) error { return r.put(ctx, e.Key, nil) })
	if err != nil {
		return err
	}
	stream, err := r.JS.Stream(ctx, r.stream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return stream.Purge(ctx)
}

// Restore stores an entry of a backup. The bucket must have been opened.
func (r Registry) Restore(ctx context.Context, e Entry) error { return r.put(ctx, e.Key, e.Value) }
