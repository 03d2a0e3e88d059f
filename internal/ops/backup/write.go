package backup

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/store/archive"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/text/progress"
)

// Write copies a game that may be running. The copy has every action that was
// acknowledged before the call, and no half of a later one. Damage does not stop it.
func Write(ctx context.Context, log *eventlog.Log, to io.Writer, meter *progress.Meter) (*Summary, error) {
	return WriteAfter(ctx, log, nil, to, meter)
}

// WriteAfter is Write for only the records that an earlier backup, unless nil, lacks.
func WriteAfter(
	ctx context.Context, log *eventlog.Log, earlier *Summary, to io.Writer, meter *progress.Meter,
) (*Summary, error) {
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // the level is valid
	w := &writer{log: log, lines: json.NewEncoder(zipped), meter: meter}
	if err := w.begin(ctx, earlier); err != nil {
		return nil, err
	}
	// A round is marked as paid after its prizes, so the marks are read before the records.
	if err := registry.Of(log).Each(ctx, registry.PaidMarks, w.addEntry); err != nil {
		return nil, err
	}
	if err := w.addRecords(ctx); err != nil {
		return nil, err
	}
	// A claim is stored before its payment, so the rest of the registry is read after the records.
	err := registry.Of(log).Each(ctx, ">", func(e registry.Entry) error {
		if registry.IsPaidMark(e) {
			return nil
		}
		return w.addEntry(e)
	})
	if err != nil {
		return nil, err
	}
	// The timeline is read last, so that it has every revision that a record names.
	files, err := log.GameFiles(ctx, 0)
	for i := range files {
		err = errors.Join(err, w.lines.Encode(line{GameFile: &files[i]}))
	}
	w.Revisions = len(files)
	return &w.Summary, errors.Join(err, w.lines.Encode(line{End: &w.Summary}), zipped.Close())
}

type writer struct {
	Summary
	log   *eventlog.Log
	lines *json.Encoder
	meter *progress.Meter
	// copied is nil for an increment, as the broker's counts are of the whole log.
	copied *tally
}

func (w *writer) begin(ctx context.Context, earlier *Summary) error {
	status, err := w.log.Status(ctx, 0)
	if err != nil {
		return err
	}
	w.Summary = Summary{Game: w.log.Game(), Taken: status.TimeStamp.UnixMilli(), Streams: w.log.Layout().Streams}
	if earlier == nil {
		if w.copied, err = newTally(ctx, w.log); err != nil {
			return err
		}
	}
	register, err := damage.Check(ctx, w.log, "")
	if err != nil {
		return err
	}
	for _, loss := range damage.Distinct(register.Losses) {
		w.Damage = append(w.Damage, loss.String())
	}
	for index := range w.Streams {
		own, err := archive.Of(w.log, index).Mark(ctx)
		if err != nil {
			return err
		}
		if stream := w.log.StreamName(index); own.Through < register.Streams[stream].Furthest().Through {
			w.Damage = append(w.Damage, "stream "+stream+" has lost its mark, so archived records are left out")
		}
	}
	w.Reached = &Mark{Epoch: register.Epoch, Last: make([]Place, w.Streams)}
	if earlier == nil {
		return w.lines.Encode(line{Format: wholeFormat})
	}
	if err := checkGoesOn(ctx, w.log, register.Epoch, earlier); err != nil {
		return err
	}
	w.Follows = earlier.Reached
	copy(w.Reached.Last, earlier.Reached.Last)
	return w.lines.Encode(line{Format: incrementFormat})
}

func (w *writer) addEntry(e registry.Entry) error {
	w.Entries++
	return w.lines.Encode(line{Entry: &e})
}

func (w *writer) addRecords(ctx context.Context) error {
	options := eventlog.ReplayOptions{Checkpoints: true} // which the broker counts
	for _, last := range w.Reached.Last {
		options.After = append(options.After, last.Seq)
	}
	for entry, err := range w.log.Replay(ctx, options) {
		if errors.Is(err, eventlog.ErrUnreadable) {
			if len(w.Damage) < maxDamage {
				w.Damage = append(w.Damage, err.Error())
			}
			continue
		}
		if err != nil {
			return err
		}
		if w.copied != nil {
			w.copied.add(entry)
		}
		if entry.Checkpoint != nil {
			continue
		}
		if err := w.lines.Encode(line{Record: &entry.Record}); err != nil {
			return err
		}
		w.Records++
		w.Reached.Last[entry.Stream] = Place{entry.Seq, entry.Stored.UnixMilli()}
		w.meter.Add(1)
	}
	if w.copied == nil || len(w.Damage) > 0 {
		return nil
	}
	hidden, err := w.copied.findHidden(ctx)
	for _, loss := range hidden {
		w.Damage = append(w.Damage, loss.String())
	}
	if len(w.Damage) == 0 {
		w.Extent = w.copied.extent(w.Reached.Epoch)
	}
	return err
}
