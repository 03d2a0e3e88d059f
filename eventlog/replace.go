package eventlog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	epochKey        = "idlewell.epoch"
	restoringPrefix = "restoring "
)

// ErrRestoring means that the log is being replaced, or that doing so was cut short.
var ErrRestoring = errors.New("a backup is being restored; if that was cut short, run `idlewell restore` again")

// Epoch names the history that the log holds, given the status of its first
// stream. It changes with each Replace, during which the error is ErrRestoring.
func Epoch(status *jetstream.StreamInfo) (string, error) {
	epoch := status.Config.Metadata[epochKey]
	if strings.HasPrefix(epoch, restoringPrefix) {
		return epoch, ErrRestoring
	}
	return epoch, nil
}

// Replace puts another history in place of the game's. It marks the log, calls
// quiesce to wait until no worker uses it, removes all records and game files,
// and calls fill. The mark stays unless all of that succeeds.
//
// Sequences go on from where they were, so no write decided on the old history can succeed.
func (l *Log) Replace(ctx context.Context, quiesce, fill func() error) error {
	epoch := uuid.NewString()
	if err := l.setEpoch(ctx, restoringPrefix+epoch); err != nil {
		return err
	}
	for _, step := range []func() error{quiesce, func() error { return l.empty(ctx) }, fill} {
		if err := step(); err != nil {
			return fmt.Errorf("the game is down until a restore succeeds: %w", err)
		}
	}
	return l.setEpoch(ctx, epoch)
}

func (l *Log) setEpoch(ctx context.Context, epoch string) error {
	status, err := l.Status(ctx, 0)
	if err != nil {
		return err
	}
	if status.Config.Metadata == nil {
		status.Config.Metadata = map[string]string{}
	}
	status.Config.Metadata[epochKey] = epoch
	_, err = l.js.UpdateStream(ctx, status.Config)
	return err
}

func (l *Log) empty(ctx context.Context) error {
	for index := range l.layout.Streams {
		stream, err := l.js.Stream(ctx, l.StreamName(index))
		if err != nil {
			return err
		}
		if err := stream.Purge(ctx); err != nil {
			return err
		}
	}
	rules, err := l.js.Stream(ctx, rulesStreamPrefix+l.game)
	if err != nil {
		return err
	}
	return rules.Purge(ctx)
}
