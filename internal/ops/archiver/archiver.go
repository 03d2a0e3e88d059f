// Package archiver moves old records from the log's streams to its archive.
//
// For each file it copies the records, reads the copy back, gives each player who needs one a checkpoint, stores a
// mark, and only then trims. Up to the mark nothing has changed for any reader, and after it anyone can finish the
// trim. So it can be killed at any point, and several can run at once.
package archiver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/outage"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// defaultFileSize is about 230,000 records, which take 10 MB once they are compressed.
const defaultFileSize = 128 << 20

// Options describes a run.
type Options struct {
	// To is a folder, or s3://BUCKET/PREFIX.
	To string
	// OlderThan is counted from when the broker stored a record, on its clock.
	OlderThan time.Duration
	// Before, unless zero, is the time that records must be older than instead.
	Before time.Time
	// FileSize is the bytes of records after which a file ends, or 0 for the default.
	FileSize int
	// Meter, which may be nil, counts the messages.
	Meter *progress.Meter
}

// Totals counts what a run has done.
type Totals struct {
	Records int `json:"records"`
	Files   int `json:"files"`
	// Bytes is the size of the files.
	Bytes       int `json:"bytes"`
	Checkpoints int `json:"checkpoints"`
	// Erased counts the players whose erasure it has finished.
	Erased int `json:"erased"`
}

// Run archives all that is old enough now. The game may be running. It waits for the broker as a replay does.
func Run(ctx context.Context, log *eventlog.Log, options Options) (totals Totals, err error) {
	if options.To, err = archive.Locate(options.To); err != nil {
		return totals, err
	}
	options.FileSize = cmp.Or(options.FileSize, defaultFileSize)
	status, err := log.Status(ctx, 0)
	if err != nil {
		return totals, err
	}
	options.Before = cmp.Or(options.Before, status.TimeStamp.Add(-options.OlderThan))
	epoch, err := eventlog.Epoch(status)
	for index := 0; index < log.Layout().Streams && err == nil; index++ {
		r := &run{
			Options: options, log: log, totals: &totals,
			stream:  streamOf(log, index),
			voucher: damage.Voucher{Log: log, Epoch: epoch, Stream: index},
		}
		err = r.archiveAll(ctx)
	}
	// Damage stops the trims, and is no reason to keep an erased player.
	if err == nil || errors.Is(err, eventlog.ErrDamaged) {
		var forgetErr error
		totals.Erased, forgetErr = forget(ctx, log, options.To)
		err = cmp.Or(err, forgetErr)
	}
	return totals, err
}

func streamOf(log *eventlog.Log, index int) archive.Stream {
	return archive.Stream{JS: log.JetStream(), Game: log.Game(), Index: index}
}

// run is the work on one stream.
type run struct {
	Options
	log     *eventlog.Log
	stream  archive.Stream
	voucher damage.Voucher
	totals  *Totals

	// mark is the last that was read or stored.
	mark     archive.Mark
	timeline game.Timeline
}

func (r *run) archiveAll(ctx context.Context) error {
	backoff := outage.Backoff{Conn: r.log.JetStream().Conn(), Limit: outage.Limit}
	return backoff.Retry(ctx, func() error {
		err := r.open(ctx)
		for isDone := false; err == nil && !isDone; {
			if isDone, err = r.archiveNext(ctx); err == nil {
				backoff.Reset()
			}
		}
		if err == nil {
			err = r.tidy(ctx)
		}
		return r.explain(ctx, err)
	})
}

// explain turns what another process may have caused into a reason to try again.
func (r *run) explain(ctx context.Context, err error) error {
	if err == nil || outage.IsTransient(err) || errors.Is(err, eventlog.ErrRestoring) {
		return err
	}
	now, markErr := r.stream.Mark(ctx)
	if errors.Is(err, archive.ErrRaced) || markErr == nil && now.Seq != r.mark.Seq {
		return fmt.Errorf("%w: %w", outage.ErrInterrupted, err)
	}
	return err
}

// open reads the mark, and stores one that names this archive if it is the first, or has been moved here whole.
func (r *run) open(ctx context.Context) (err error) {
	if r.mark, err = r.stream.Mark(ctx); err != nil {
		return err
	}
	census, _, err := r.voucher.Vouch(ctx)
	if err != nil {
		return err
	}
	if census.Trim.Through > r.mark.Through {
		return fmt.Errorf("%w: stream %s has lost its mark; %s",
			eventlog.ErrDamaged, r.log.StreamName(r.stream.Index), damage.Advice)
	}
	if r.mark.URL != r.To {
		if err := r.moveHere(ctx); err != nil {
			return err
		}
	}
	// An archive that has lost files, or is not mounted, must not be given more.
	if err := r.tidy(ctx); err != nil {
		return err
	}
	return r.trim(ctx)
}

func (r *run) moveHere(ctx context.Context) error {
	next := r.mark
	if next.Folder == "" {
		next.Folder = r.stream.NewFolder()
	}
	files, err := archive.OpenAt(next, r.To)
	if err == nil {
		err = files.Check(ctx)
	}
	if err != nil && next.Head != "" {
		return fmt.Errorf("the game's archive is at %s; to move it to %s, copy all of it there first: %w",
			next.URL, r.To, err)
	} else if err != nil {
		return err
	}
	next.URL = r.To
	return r.save(ctx, next)
}

func (r *run) save(ctx context.Context, next archive.Mark) error {
	saved, err := r.stream.Save(ctx, next)
	if err == nil {
		r.mark = saved
	}
	return err
}

// archiveNext archives one file's worth, or reports that nothing is left to.
func (r *run) archiveNext(ctx context.Context) (isDone bool, err error) {
	part, err := r.read(ctx)
	if err != nil || !part.isWorthTrimming {
		return true, err
	}
	next, size := r.mark, 0
	next.Time = part.time.UnixMilli()
	if part.records > 0 {
		if next.Head, size, err = r.copy(ctx, part); err != nil {
			return false, err
		}
		next.Sealed = false
	}
	if err := r.checkpoint(ctx, part); err != nil {
		return false, err
	}
	if next, err = r.voucher.Cover(ctx, next, part.through, part.seqs); err != nil {
		return false, err
	}
	if err := r.save(ctx, next); err != nil {
		return false, err
	}
	r.totals.Records += part.records
	r.totals.Files += min(part.records, 1)
	r.totals.Bytes += size
	return false, r.trim(ctx)
}

func (r *run) copy(ctx context.Context, part *part) (head string, size int, err error) {
	// Whoever stored a tombstone may have died before they told the archive.
	for _, player := range part.erased {
		if err := registry.Of(r.log).BeginErasure(ctx, player); err != nil {
			return "", 0, err
		}
	}
	files, err := archive.OpenAt(r.mark, r.To)
	if err != nil {
		return "", 0, err
	}
	return files.Add(ctx, part.draft)
}

// trim has the register note the trim too, so that it outlasts a loss of the mark.
func (r *run) trim(ctx context.Context) error {
	if err := r.stream.Trim(ctx, r.mark); err != nil {
		return err
	}
	_, _, err := r.voucher.Vouch(ctx)
	return err
}

func (r *run) tidy(ctx context.Context) error {
	files, err := archive.OpenAt(r.mark, r.To)
	if err != nil {
		return err
	}
	return files.Tidy(ctx)
}
