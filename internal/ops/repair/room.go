package repair

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/storage"
)

const (
	// raisedKey is the metadata of a stream whose limit a repair has raised: the limit before, and the one after.
	raisedKey = "idlewell.raised_limit"
	// messageOverhead is more than the broker stores beside a body: its frame, subject and headers.
	messageOverhead = 512
	// fillerSize is more than the broker stores for an empty message of storage.SkipTo.
	fillerSize = 256
	// largeRecord is a size from which a record may be stored in pieces, which take more room than its JSON.
	largeRecord = 4 << 10
)

// makeRoom raises the limit of each stream that might refuse a write of the repair.
// It does not lift the limit, as an account may require one.
func (p *Plan) makeRoom(ctx context.Context) error {
	for _, stream := range p.streams() {
		info, err := jsapi.Info(ctx, p.game.JS, stream, jsapi.Details{})
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue // it is made again once the log is marked
		} else if err != nil {
			return err
		}
		if info.Config.MaxBytes <= 0 {
			continue
		}
		needed := int64(info.State.Bytes) + p.growth(info) + storage.LeastRoom
		if needed <= info.Config.MaxBytes {
			continue
		}
		config := info.Config
		if config.Metadata == nil {
			config.Metadata = map[string]string{}
		}
		config.Metadata[raisedKey] = fmt.Sprint(usualLimit(config), needed)
		config.MaxBytes = needed
		if _, err := p.game.JS.UpdateStream(ctx, config); err != nil {
			return fmt.Errorf("stream %s needs a limit of %s; give the broker or the account more storage: %w",
				stream, humanize.Bytes(uint64(needed)), err)
		}
	}
	return nil
}

// growth returns the most bytes that the repair can add to a stream.
func (p *Plan) growth(info *jetstream.StreamInfo) (bytes int64) {
	stream := info.Config.Name
	if stream == storage.RulesStream(p.game.Log.Game()) {
		if !p.rules.isChanged {
			return 0
		}
		return storedSize(p.rules.files) - int64(info.State.Bytes)
	}
	for _, player := range slices.Concat(p.Players, p.bystanders) {
		if p.streamOf(player.ID) != stream {
			continue
		}
		added := storedSize(player.records)
		if player.checkpoint != nil {
			added += storedSize([]*eventlog.Record{player.checkpoint})
		}
		for _, body := range p.evidence[player.ID].logged {
			added -= int64(len(body))
		}
		bytes += max(added, 0)
	}
	end := info.State.LastSeq
	for _, loss := range p.Losses {
		if loss.Stream == stream {
			end = max(end, loss.Last)
		}
	}
	return bytes + int64(end-info.State.LastSeq)*fillerSize
}

// storedSize returns the most bytes that some records or game files take in a stream.
func storedSize[T any](values []T) (bytes int64) {
	for _, value := range values {
		body, _ := json.Marshal(value) // plain data
		bytes += int64(len(body)) + messageOverhead
		if len(body) >= largeRecord {
			bytes += int64(len(body))
		}
	}
	return bytes
}

// lowerLimits undoes makeRoom, also that of a repair which was cut short.
// A stream that has outgrown its limit keeps a higher one, as the broker would drop its oldest records.
func (p *Plan) lowerLimits(ctx context.Context) error {
	for _, stream := range p.streams() {
		info, err := jsapi.Info(ctx, p.game.JS, stream, jsapi.Details{})
		if err != nil {
			return err
		}
		config := info.Config
		if config.Metadata[raisedKey] == "" {
			continue
		}
		usual := usualLimit(config)
		if held := int64(info.State.Bytes); usual > 0 && held > usual {
			config.MaxBytes = min(config.MaxBytes, held+storage.LeastRoom)
			p.Outgrown = append(p.Outgrown, stream)
		} else {
			config.MaxBytes = usual
		}
		delete(config.Metadata, raisedKey)
		if _, err := p.game.JS.UpdateStream(ctx, config); err != nil {
			return fmt.Errorf("stream %s: %w", stream, err)
		}
	}
	return nil
}

// usualLimit returns a stream's limit before any repair raised it, unless someone has set another since.
func usualLimit(config jetstream.StreamConfig) int64 {
	var before, after int64
	if _, err := fmt.Sscan(config.Metadata[raisedKey], &before, &after); err != nil || after != config.MaxBytes {
		return config.MaxBytes
	}
	return before
}

// streams lists those of the log, and that of the rules.
func (p *Plan) streams() (names []string) {
	for index := range p.game.Log.Layout().Streams {
		names = append(names, p.game.Log.StreamName(index))
	}
	return append(names, storage.RulesStream(p.game.Log.Game()))
}

// isFull reports whether a stream refused a write for want of room.
func isFull(err error) bool {
	const codeStoreFailed = 10077
	refusal, isRefusal := errors.AsType[*jetstream.APIError](err)
	return isRefusal && refusal.ErrorCode == codeStoreFailed
}
