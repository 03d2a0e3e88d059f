// Package export writes the log's events as JSON lines, CSV or Parquet, in bounded memory.
package export

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/store/outage"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/text/progress"
)

const (
	// flushInterval bounds how long a line waits in the buffer, and how much a durable replay repeats after a crash.
	flushInterval = 200 * time.Millisecond
	bufferSize    = 256 << 10
	// saveGrace is how long a replay that must end still tries to save its position.
	saveGrace = 10 * time.Second
)

// Options selects events. The zero value is all that are stored, as JSON lines.
type Options struct {
	Format Format
	Player string
	Types  []event.Type
	// Since and Until keep events with Since ≤ at < Until. 0 is no bound.
	Since, Until int64
	// After is a cursor to go on from. Durable names one that the broker keeps instead.
	After, Durable string
	// Follow goes on with new events until the context ends.
	Follow bool
	// Unreadable is told of each record that is passed over. If it is nil, such a record ends the export.
	Unreadable func(error)
	Meter      *progress.Meter
}

func (o *Options) selects(e *event.Event) bool {
	return e.At >= o.Since && (o.Until == 0 || e.At < o.Until) &&
		(len(o.Types) == 0 || slices.Contains(o.Types, e.Type))
}

func (o *Options) filter() string {
	var flags []string
	if o.Player != "" {
		flags = append(flags, "--player="+o.Player)
	}
	for _, t := range slices.Compact(slices.Sorted(slices.Values(o.Types))) {
		flags = append(flags, "--type="+string(t))
	}
	return strings.Join(flags, " ")
}

// Export is a replay whose options have been checked.
type Export struct {
	options  Options
	log      *eventlog.Log
	bookmark *bookmark // nil unless durable

	// mu keeps a flush from falling between an event and the move of the cursor.
	mu      sync.Mutex
	cursor  cursor
	encoder encoder
	buffer  *bufio.Writer
	out     io.Writer
	text    []byte
}

// Prepare finds where to start. It is apart from Run so that a mistake spoils no file.
func Prepare(ctx context.Context, js jetstream.JetStream, log *eventlog.Log, options Options) (_ *Export, err error) {
	if options.Player != "" {
		if err := ident.Check(options.Player); err != nil {
			return nil, err
		}
	}
	x, from := &Export{options: options, log: log}, options.After
	if options.Durable != "" {
		if x.bookmark, err = openBookmark(ctx, js, log, options.Durable, options.filter()); err != nil {
			return nil, fmt.Errorf("durable replay %.70s: %w", options.Durable, err)
		}
		from = x.bookmark.saved.Cursor
		if options.Follow {
			x.bookmark.backoff.Limit = outage.Forever
		}
	}
	if x.cursor, err = parseCursor(from, log.Layout().Streams); err != nil {
		return nil, err
	}
	return x, x.cursor.check(ctx, js, log)
}

// Run writes the events, once. The output is a whole file even if the context ends.
func (x *Export) Run(ctx context.Context, out io.Writer) error {
	x.out, x.buffer = out, bufio.NewWriterSize(out, bufferSize)
	x.encoder = newEncoder(x.options.Format, x.buffer)
	reading, stop := context.WithCancel(ctx)
	defer stop()
	ending := ctx
	if x.options.Follow {
		ending = reading // its saves have no limit of their own
	}
	saving, release := withGrace(ending, saveGrace)
	defer release()
	var flusher sync.WaitGroup
	var flushErr error
	if x.options.Format != Parquet { // which cannot be read until it is closed
		flusher.Go(func() {
			defer stop()
			for flushErr == nil {
				select {
				case <-reading.Done():
					return
				case <-time.After(flushInterval):
					flushErr = x.flush(saving)
				}
			}
		})
	}
	readErr := x.read(reading)
	stop()
	flusher.Wait()
	if flushErr != nil {
		return flushErr
	}
	if err := x.encoder.close(); err != nil {
		return err
	}
	return cmp.Or(x.flush(saving), readErr)
}

// withGrace returns a context that ends a while after its parent.
func withGrace(parent context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	unwatch := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() {
		unwatch()
		cancel()
	}
}

func (x *Export) read(ctx context.Context) error {
	o := &x.options
	options := eventlog.ReplayOptions{
		After: x.cursor.whole(), Player: o.Player, Follow: o.Follow, Shallow: o.Format == JSON, Borrow: true,
	}
	for entry, err := range x.log.Replay(ctx, options) {
		if errors.Is(err, eventlog.ErrUnreadable) && o.Unreadable != nil {
			o.Unreadable(err)
			continue
		}
		if err == nil {
			err = x.write(entry)
		}
		if err != nil {
			return err
		}
		o.Meter.Add(len(entry.Events))
	}
	return nil
}

func (x *Export) write(entry *eventlog.Entry) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	at, count := &x.cursor[entry.Stream], uint64(len(entry.Events))
	var first uint64
	if at.seq == entry.Seq {
		first = at.events
	}
	for i := first; i < count; i++ {
		before := *at
		*at = position{entry.Seq, (i + 1) % count}
		if e := &entry.Events[i]; x.options.selects(e) {
			x.text = x.cursor.append(x.text[:0])
			if err := x.encode(entry, int(i)); err != nil {
				*at = before
				return err
			}
		}
	}
	return nil
}

// encode writes an event under the cursor in x.text. One that is at hand as JSON is copied as it is.
func (x *Export) encode(entry *eventlog.Entry, i int) error {
	if entry.JSON == nil || ident.Check(entry.Player) != nil {
		return x.encoder.encode(line{entry.Player, &entry.Events[i], string(x.text)})
	}
	members := entry.JSON[i][1 : len(entry.JSON[i])-1]
	text := append(append(append(x.buffer.AvailableBuffer(), `{"player":"`...), entry.Player...), `",`...)
	text = append(append(append(text, members...), `,"cursor":"`...), x.text...)
	_, err := x.buffer.Write(append(text, "\"}\n"...))
	return err
}

// flush hands over what was written, and only then saves the position.
func (x *Export) flush(ctx context.Context) error {
	x.mu.Lock()
	err, reached := x.buffer.Flush(), string(x.cursor.append(nil))
	x.mu.Unlock()
	if err != nil || x.bookmark == nil || x.bookmark.saved.Cursor == reached {
		return err
	}
	if file, ok := x.out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if err := file.Sync(); err != nil {
				return err
			}
		}
	}
	return x.bookmark.save(ctx, reached)
}
