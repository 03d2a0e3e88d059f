package storage

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/internal/store/jsapi"
)

// Compress has the broker compress each file of a game's log once it is full. Readers notice nothing.
// It reports whether that is a change. A broker acts on one only once it has been restarted.
func Compress(ctx context.Context, js jetstream.JetStream, game string, streams int) (changed bool, err error) {
	for index := range streams {
		info, err := jsapi.Info(ctx, js, LogStream(game, index), jsapi.Details{})
		if err == nil && info.Config.Compression != jetstream.S2Compression {
			changed, info.Config.Compression = true, jetstream.S2Compression
			_, err = js.UpdateStream(ctx, info.Config)
		}
		if err != nil {
			return false, fmt.Errorf("compressing the log: %w", err)
		}
	}
	return changed, nil
}
