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
	"slices"
	"time"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/outage"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// defaultFileSize is about 230,000 records, which take 10 MB once they are compressed.
const defaultFileSize = 128 << 20

// Options describes a run.
type Options struct {
	// To is a folder, or s3://BUCKET/PREFIX.
	To string
	// Move says that To may be a copy of the game's archive, which then takes its place.
	Move bool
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
	if err != nil {
		return totals, err
	}
	for index := range log.Layout().Streams {
		r := &run{
			Options: options, log: log, totals: &totals, stream: archive.Of(log, index),
			voucher: damage.Voucher{Log: log, Epoch: epoch, Stream: index},
		}
		if err == nil {
			err = r.archiveAll(ctx)
		}
		// What stops the trims is no reason to keep an erased player.
		err = cmp.Or(err, r.forgetPending(ctx))
	}
	return totals, err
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
		isDone, err := r.open(ctx)
		for err == nil && !isDone {
			if isDone, err = r.archiveNext(ctx); err == nil {
				backoff.Reset()
			}
		}
		if err == nil && r.mark.URL != "" {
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

// open reads the mark, and has it name this archive. It reports whether nothing is left to do.
func (r *run) open(ctx context.Context) (isDone bool, err error) {
	if r.mark, err = r.stream.Mark(ctx); err != nil {
		return false, err
	}
	census, _, err := r.voucher.Vouch(ctx)
	switch {
	case err != nil:
	case census.Trim.Through > r.mark.Through:
		err = fmt.Errorf("%w: stream %s has lost its mark; %s",
			eventlog.ErrDamaged, r.log.StreamName(r.stream.Index), damage.Advice)
	case r.mark.URL == "":
		return r.start(ctx)
	case r.mark.URL != r.To:
		err = r.moveHere(ctx)
	default: // an archive that has lost files, or is not mounted, must not be given more
		err = r.tidy(ctx)
	}
	if err != nil {
		return false, err
	}
	return false, r.trim(ctx)
}

// start stores a stream's first mark, unless nothing is old enough. The game then stays as earlier releases know it.
func (r *run) start(ctx context.Context) (isDone bool, err error) {
	first := archive.Mark{URL: r.To, Folder: r.stream.NewFolder(), Seq: r.mark.Seq}
	files, err := archive.OpenAt(first, r.To)
	if err == nil {
		err = files.Check(ctx)
	}
	if err != nil {
		return false, err
	}
	status, err := r.log.Status(ctx, r.stream.Index)
	if err != nil || status.State.Msgs == 0 || status.State.FirstTime.After(r.Before) {
		return true, err
	}
	return false, r.save(ctx, first)
}

func (r *run) moveHere(ctx context.Context) error {
	if r.mark.Head != "" && !r.Move {
		return fmt.Errorf(
			"the game's archive is at %s, and not at %s; to move it, copy it and run `idlewell archive --move`",
			r.mark.URL, r.To)
	}
	files, err := archive.OpenAt(r.mark, r.To)
	if err == nil {
		err = files.Check(ctx)
	}
	if err != nil {
		return fmt.Errorf("to move the archive from %s, copy all of it first: %w", r.mark.URL, err)
	}
	if err := r.forgetAll(ctx, files); err != nil {
		return err
	}
	next := r.mark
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
	// Whoever stored a tombstone may have died before they told the archive.
	next.Erased = slices.Concat(next.Erased, part.erased)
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
