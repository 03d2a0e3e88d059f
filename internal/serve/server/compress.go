package server

import (
	"context"
	"errors"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/storage"
)

var errNeedsRestart = errors.New("the embedded server must open its streams again")

func (s *Server) compress(ctx context.Context, log *eventlog.Log, options Options) error {
	changed, err := storage.Compress(ctx, s.js, log.Game(), log.Layout().Streams)
	if !changed {
		return err
	}
	if s.broker != nil {
		return errNeedsRestart
	}
	options.Worker.Logger.Warn("each NATS server compresses the log once it has been restarted")
	return nil
}
