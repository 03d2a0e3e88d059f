package storage

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/jsapi"
)

// MaxBytesKey is the metadata of the rules stream that holds a game's limit, if it has one.
const MaxBytesKey = "idlewell.max_bytes"

// MinLimit leaves room for the largest game file.
const MinLimit = 1_000_000

// A broker reserves the whole of each limit, so what stays small gets a small one.
const (
	rulesCeiling  = 256 << 20
	bucketCeiling = 4 << 20
)

// RulesLimit returns the limit of the rules stream in a game that has a limit.
func RulesLimit(limit int64) int64 { return min(limit, rulesCeiling) }

// SideLimit returns that of the registry, and that of the stream of notices.
func SideLimit(limit int64) int64 { return max(limit/10, min(limit, bucketCeiling)) }

func (b Bucket) limit(limit int64) int64 {
	switch b {
	case Cursors, Health:
		return min(limit, bucketCeiling)
	case Registry:
		return SideLimit(limit)
	}
	return limit
}

// Limit returns the limit that the rules stream's config gives its game, or 0.
func Limit(rules jetstream.StreamConfig) int64 {
	limit, _ := strconv.ParseInt(rules.Metadata[MaxBytesKey], 10, 64) // most games have none
	return limit
}

// Open opens a game's bucket. One that is missing is made, with the game's limit.
func (b Bucket) Open(
	ctx context.Context, js jetstream.JetStream, game, description string, replicas int,
) (jetstream.KeyValue, error) {
	bucket, err := js.KeyValue(ctx, b.Name(game))
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return bucket, err
	}
	config := jetstream.KeyValueConfig{Bucket: b.Name(game), Description: description, Replicas: replicas}
	rules, err := jsapi.Info(ctx, js, RulesStream(game), jsapi.Details{})
	if err == nil {
		config.MaxBytes = b.limit(Limit(rules.Config))
	} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, err
	}
	bucket, err = js.CreateKeyValue(ctx, config)
	if errors.Is(err, jetstream.ErrBucketExists) {
		return js.KeyValue(ctx, config.Bucket)
	}
	return bucket, Explain(err)
}

// Explain adds the remedy to the broker's refusal to make or resize a stream.
func Explain(err error) error {
	const codeNoStorage, codeMaxBytesRequired = 10047, 10113
	refusal, _ := errors.AsType[*jetstream.APIError](err)
	switch {
	case refusal == nil:
		return err
	case refusal.ErrorCode == codeMaxBytesRequired:
		return fmt.Errorf("this account wants a limit on every stream; give one with --max-bytes: %w", err)
	case refusal.ErrorCode == codeNoStorage:
		return fmt.Errorf("the broker has no room to reserve --max-bytes for each stream and bucket: %w", err)
	}
	return err
}

// Resize gives all of a game's streams and buckets a new limit, or none if it is negative.
func Resize(ctx context.Context, js jetstream.JetStream, game string, streams int, limit int64) error {
	var configs []jetstream.StreamConfig
	// The notices are no part of stores, as a full stream of them only drops its oldest.
	notices := store{NoticeStream(game), SideLimit(limit)}
	for _, s := range append([]store{notices}, stores(game, streams, limit)...) {
		info, err := jsapi.Info(ctx, js, s.stream, jsapi.Details{})
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue
		} else if err != nil {
			return err
		}
		// The broker would drop the oldest records to fit. The margin is for those that arrive meanwhile.
		isLower := s.limit > 0 && (info.Config.MaxBytes <= 0 || s.limit < info.Config.MaxBytes)
		if isLower && s != notices && float64(info.State.Bytes) > WarnAt*float64(s.limit) {
			return fmt.Errorf("stream %s holds %s, which is too near a limit of %s, or above it",
				s.stream, humanize.Bytes(info.State.Bytes), humanize.Bytes(uint64(s.limit)))
		}
		info.Config.MaxBytes = s.limit
		if s.stream == RulesStream(game) {
			info.Config.Metadata[MaxBytesKey] = strconv.FormatInt(max(limit, 0), 10)
		}
		configs = append(configs, info.Config)
	}
	for _, config := range configs {
		if _, err := js.UpdateStream(ctx, config); err != nil {
			return fmt.Errorf("stream %s: %w", config.Name, Explain(err))
		}
	}
	return nil
}

// store is a stream, which may be a bucket's, and its share of a game's limit.
type store struct {
	stream string
	limit  int64
}

// stores lists the rules stream last, so that a resize that is cut short is done again.
func stores(game string, streams int, limit int64) []store {
	var all []store
	for index := range streams {
		all = append(all, store{LogStream(game, index), limit})
	}
	for _, b := range buckets {
		all = append(all, store{b.Stream(game), b.limit(limit)})
	}
	return append(all, store{RulesStream(game), RulesLimit(limit)})
}
