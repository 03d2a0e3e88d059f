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
	mendingPrefix   = restoringPrefix + "some players "
)

// ErrRestoring means that the log is being replaced, or that doing so was cut short.
var ErrRestoring = errors.New("a backup is being restored; if that was cut short, run `idlewell restore` again")

// errMending is the ErrRestoring of a Mend.
type errMending struct{}

func (errMending) Is(target error) bool { return target == ErrRestoring }

func (errMending) Error() string {
	return "the game is being repaired; if that was cut short, run `idlewell repair` again"
}

// Epoch names the history that the log holds, given the status of its first
// stream. It changes with each Replace and Mend, during which the error is ErrRestoring.
func Epoch(status *jetstream.StreamInfo) (string, error) {
	epoch := status.Config.Metadata[epochKey]
	if strings.HasPrefix(epoch, mendingPrefix) {
		return epoch, errMending{}
	}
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
	err := l.withMark(ctx, restoringPrefix, quiesce, func() error { return l.empty(ctx) }, fill)
	if err != nil {
		return fmt.Errorf("the game is down until a restore succeeds: %w", err)
	}
	return nil
}

// Mend is Replace for a history that is changed in part: it removes nothing.
// It fails with ErrRestoring while a Replace is unfinished.
func (l *Log) Mend(ctx context.Context, quiesce, change func() error) error {
	if status, err := l.Status(ctx, 0); err == nil {
		if _, err := Epoch(status); errors.Is(err, ErrRestoring) && !errors.Is(err, errMending{}) {
			return err
		}
	}
	if err := l.withMark(ctx, mendingPrefix, quiesce, change); err != nil {
		return fmt.Errorf("the game is down until a repair succeeds: %w", err)
	}
	return nil
}

// withMark runs steps while the log is marked, and then starts a new epoch. A stream that is missing is made again.
func (l *Log) withMark(ctx context.Context, mark string, steps ...func() error) error {
	// Epochs sort by time, so one that comes back with an old copy of the stream is known.
	epoch, err := uuid.NewV7()
	if err != nil {
		return err
	}
	if err := l.createMissingStreams(ctx); err != nil {
		return err
	}
	if err := l.setEpoch(ctx, mark+epoch.String()); err != nil {
		return err
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return l.setEpoch(ctx, epoch.String())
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
