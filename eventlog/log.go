// Package eventlog keeps a game in JetStream: each player's records, the
// timeline of game files, and the layout that says where they are. It knows no
// rules.
//
// All of a player's records share one subject, and [Log.Append] succeeds only
// if the writer has seen the last of them. That one check is what makes an
// action happen once, however many workers believe that they own the player.
//
// Old records may be in an archive, which [Log.Read] and [Log.Replay] read
// unasked. One in an S3 bucket needs package s3archive.
package eventlog

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const (
	defaultPartitions = 64
	rulesStreamPrefix = storage.RulesPrefix

	partitionsKey = "idlewell.partitions"
	streamsKey    = "idlewell.streams"
)

// ErrNoGame means that the broker holds no game of that id.
var ErrNoGame = errors.New("no such game on this server")

// Layout says how a game is spread over the broker. All but MaxBytes is fixed when the game is created.
type Layout struct {
	// Partitions is the number of groups that players hash into. The default is 64.
	Partitions int
	// Streams is the number of streams that share the partitions. The default is 1.
	Streams int
	// Replicas is the number of copies of each stream. The default is 1.
	Replicas int
	// MaxBytes is the most that each stream and bucket may hold, from 1 MB up.
	// A negative number lifts the limit, and by default there is none.
	MaxBytes int64
}

// Log is one game's storage. It is safe for concurrent use.
type Log struct {
	js       jetstream.JetStream
	game     string
	subjects protocol.Subjects
	layout   Layout
	groupers []grouper
	isRecent bool
}

// Open opens a game that exists.
func Open(ctx context.Context, js jetstream.JetStream, game string) (*Log, error) {
	if err := ident.Check(game); err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, rulesStreamPrefix+game)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = ErrNoGame
	}
	if err != nil {
		return nil, fmt.Errorf("opening game %s: %w", game, err)
	}
	config := stream.CachedInfo().Config
	number := func(key string) int {
		n, _ := strconv.Atoi(config.Metadata[key]) // 0 is refused below
		return n
	}
	layout := Layout{number(partitionsKey), number(streamsKey), config.Replicas, storage.Limit(config)}
	if format := number(storage.FormatKey); format > storage.ArchivedLayout {
		return nil, fmt.Errorf("game %s is stored in format %d, and this release reads up to %d; upgrade idlewell",
			game, format, storage.ArchivedLayout)
	} else if format < 1 || layout.Partitions < 1 || layout.Streams < 1 {
		return nil, fmt.Errorf("the metadata of stream %s holds no layout", config.Name)
	}
	return &Log{
		js: js, game: game, subjects: protocol.Subjects(game), layout: layout,
		groupers: make([]grouper, layout.Streams),
	}, nil
}

// Create opens a game, and makes its streams first if it is new. A field of
// want that is not 0 must agree with a game that exists, but for MaxBytes, which becomes its limit.
func Create(ctx context.Context, js jetstream.JetStream, game string, want Layout) (*Log, error) {
	if want.MaxBytes > 0 && want.MaxBytes < storage.MinLimit {
		return nil, fmt.Errorf("a limit of %d bytes is too small; the least is 1 MB", want.MaxBytes)
	}
	l, err := Open(ctx, js, game)
	if errors.Is(err, ErrNoGame) {
		if err = createRulesStream(ctx, js, game, want); err == nil {
			l, err = Open(ctx, js, game)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, field := range []struct {
		name       string
		want, have int
	}{
		{"partitions", want.Partitions, l.layout.Partitions}, {"streams", want.Streams, l.layout.Streams},
		{"replicas", want.Replicas, l.layout.Replicas},
	} {
		if field.want != 0 && field.want != field.have {
			return nil, fmt.Errorf("game %s is stored with %s = %d, not %d", game, field.name, field.have, field.want)
		}
	}
	if want.MaxBytes != 0 && max(want.MaxBytes, 0) != l.layout.MaxBytes {
		if err := storage.Resize(ctx, js, game, l.layout.Streams, max(want.MaxBytes, -1)); err != nil {
			return nil, err
		}
		l.layout.MaxBytes = max(want.MaxBytes, 0)
	}
	return l, l.ensureLogStreams(ctx)
}

func createRulesStream(ctx context.Context, js jetstream.JetStream, game string, layout Layout) error {
	if layout.Partitions == 0 {
		layout.Partitions = defaultPartitions
	}
	if layout.Streams < 0 || layout.Streams > layout.Partitions {
		return fmt.Errorf("a game has from 1 to %d streams, not %d", layout.Partitions, layout.Streams)
	}
	config := jetstream.StreamConfig{
		Name: storage.RulesStream(game), Description: "The timeline of game files",
		Subjects: []string{protocol.Subjects(game).Join("rules", "*")},
		Storage:  jetstream.FileStorage, Replicas: layout.Replicas,
		Discard: jetstream.DiscardNew, DenyDelete: true,
		Metadata: map[string]string{
			storage.FormatKey: strconv.Itoa(storage.WholeLayout),
			partitionsKey:     strconv.Itoa(layout.Partitions),
			streamsKey:        strconv.Itoa(max(layout.Streams, 1)),
		},
	}
	if layout.MaxBytes > 0 {
		config.MaxBytes = storage.RulesLimit(layout.MaxBytes)
		config.Metadata[storage.MaxBytesKey] = strconv.FormatInt(layout.MaxBytes, 10)
	}
	_, err := js.CreateStream(ctx, config)
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return fmt.Errorf("creating game %s: %w", game, storage.Explain(err))
	}
	return nil
}

// ensureLogStreams makes the streams only while the game has no rules. Later, a
// missing one means lost players, who must not quietly start again from nothing.
func (l *Log) ensureLogStreams(ctx context.Context) error {
	rules, err := jsapi.Info(ctx, l.js, storage.RulesStream(l.game), jsapi.Details{})
	if err != nil {
		return err
	}
	if rules.State.Msgs == 0 {
		return l.createMissingStreams(ctx)
	}
	for stream := range l.layout.Streams {
		_, err := l.Status(ctx, stream)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) createMissingStreams(ctx context.Context) error {
	for stream := range l.layout.Streams {
		_, err := l.js.Stream(ctx, l.StreamName(stream))
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			_, err = l.js.CreateStream(ctx, l.streamConfig(stream))
		}
		if err != nil {
			return fmt.Errorf("stream %s: %w", l.StreamName(stream), storage.Explain(err))
		}
	}
	return nil
}

func (l *Log) streamConfig(stream int) jetstream.StreamConfig {
	subjects := []string{l.subjects.Join("log", "*", "*")}
	if l.layout.Streams > 1 {
		subjects = nil
		for partition := stream; partition < l.layout.Partitions; partition += l.layout.Streams {
			subjects = append(subjects, l.subjects.Join("log", strconv.Itoa(partition), "*"))
		}
	}
	return jetstream.StreamConfig{
		Name: l.StreamName(stream), Description: "The event log", Subjects: append(subjects, l.fenceSubject(stream)),
		Storage: jetstream.FileStorage, Replicas: l.layout.Replicas, MaxBytes: l.layout.MaxBytes,
		// At a limit, refuse new records and keep the old.
		Discard: jetstream.DiscardNew, DenyDelete: true,
		AllowDirect: true, AllowAtomicPublish: true, AllowRollup: true,
	}
}

// Games lists the games on a server, in order.
func Games(ctx context.Context, js jetstream.JetStream) ([]string, error) {
	var games []string
	names := js.StreamNames(ctx)
	for name := range names.Name() {
		if game, ok := strings.CutPrefix(name, rulesStreamPrefix); ok {
			games = append(games, game)
		}
	}
	slices.Sort(games)
	return games, names.Err()
}

// Game returns the game's id.
func (l *Log) Game() string { return l.game }

// JetStream returns the broker that the log was opened on.
func (l *Log) JetStream() jetstream.JetStream { return l.js }

// Layout returns the game's layout.
func (l *Log) Layout() Layout { return l.layout }

// StreamName returns the name of one of the log's streams, counted from 0.
func (l *Log) StreamName(stream int) string { return storage.LogStream(l.game, stream) }

// Partition returns the partition of a player: FNV-1a of the id, as in the
// partition function of a NATS subject mapping.
func (l *Log) Partition(player string) int {
	h := fnv.New32a()
	h.Write([]byte(player))
	return int(h.Sum32() % uint32(l.layout.Partitions))
}

// place returns the stream and the subject that hold a player's records.
func (l *Log) place(player string) (stream int, subject string) {
	partition := l.Partition(player)
	return partition % l.layout.Streams, storage.PlayerSubject(l.game, partition, player)
}
