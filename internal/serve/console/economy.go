package console

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/analytics/report"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/projector"
)

const (
	boardLength  = 10
	recentLength = 12
	// recentWindow is how many of a stream's last messages are searched for players to suggest.
	recentWindow = 2000
)

// economy keeps the report and the leaderboard. The log is read once, when they
// are first asked for. After that a request gets the last figures at once, and
// has them brought up to date with only the new records.
type economy struct {
	game   liveops.Game
	latest atomic.Pointer[figures]
	read   atomic.Int64

	mu      sync.Mutex
	cancel  context.CancelFunc // set while a refresh runs
	done    chan struct{}
	closed  bool
	refresh sync.WaitGroup

	// Only the refresh touches these.
	epoch       string
	accumulator *report.Accumulator
	producers   *report.Producers
	timeline    game.Timeline
	after       []uint64
}

type figures struct {
	Ready bool `json:"ready"`
	// Refreshing says that newer figures are on their way.
	Refreshing bool              `json:"refreshing"`
	EventsRead int64             `json:"events_read"`
	Report     *report.Result    `json:"report"`
	Boards     []projector.Board `json:"boards"`
	Problem    string            `json:"problem,omitempty"`
}

// view starts a refresh, unless it is only asked how the running one is doing.
func (e *economy) view(ctx context.Context, r *http.Request) (figures, error) {
	refreshing := false
	select {
	case <-e.refreshed(r.FormValue("waiting") == ""):
	case <-time.After(300 * time.Millisecond):
		refreshing = true
	case <-ctx.Done():
	}
	view := figures{Boards: []projector.Board{}}
	if latest := e.latest.Load(); latest != nil {
		view = *latest
	}
	view.Refreshing = refreshing
	view.EventsRead = e.read.Load()
	return view, nil
}

// refreshed returns a channel that is closed when the latest refresh is over.
func (e *economy) refreshed(start bool) <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.cancel != nil || e.closed || !start && e.done != nil {
		return e.done
	}
	done := make(chan struct{})
	e.done = done
	ctx, cancel := context.WithCancel(context.Background())
	e.cancel = cancel
	e.refresh.Go(func() {
		defer close(done)
		defer cancel()
		next := &figures{Ready: true, Boards: []projector.Board{}}
		if err := e.update(ctx, next); err != nil {
			if last := e.latest.Load(); next.Report == nil && last != nil {
				*next = *last
			}
			next.Problem = err.Error()
		}
		e.latest.Store(next)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.cancel = nil
	})
	return done
}

func (e *economy) update(ctx context.Context, next *figures) error {
	log := e.game.Log
	status, err := log.Status(ctx, 0)
	if err != nil {
		return err
	}
	if epoch, err := eventlog.Epoch(status); err != nil {
		return err
	} else if e.accumulator == nil || epoch != e.epoch {
		e.epoch, e.accumulator, e.after = epoch, report.New(0, 0), make([]uint64, log.Layout().Streams)
		e.producers, e.timeline = report.NewProducers(), nil
		e.read.Store(0)
	}
	var unreadable error
	for entry, err := range log.Replay(ctx, eventlog.ReplayOptions{After: slices.Clone(e.after)}) {
		if errors.Is(err, eventlog.ErrUnreadable) {
			unreadable = err
			continue
		} else if err != nil {
			return err
		}
		if entry.Revision > len(e.timeline) {
			if err := e.extendTimeline(ctx); err != nil {
				return err
			}
		}
		e.accumulator.Add(entry)
		e.producers.Add(e.timeline, entry)
		e.after[entry.Stream] = entry.Seq
		e.read.Add(int64(len(entry.Events)))
	}
	if err := e.extendTimeline(ctx); err != nil {
		return err
	}
	result, err := e.accumulator.Result(e.timeline)
	if err != nil {
		return err
	}
	e.producers.Split(result)
	next.Report = result
	if err := projector.Leaderboard().Update(ctx, e.game.JS, log); err != nil {
		return err
	}
	boards, err := projector.Boards(ctx, e.game.JS, log, boardLength)
	next.Boards = append(next.Boards, boards...)
	return errors.Join(err, unreadable)
}

func (e *economy) extendTimeline(ctx context.Context) error {
	longer, err := catchup.OpenTimeline(ctx, e.game.Log, e.timeline)
	if err == nil {
		e.timeline = longer
	}
	return err
}

func (e *economy) close() {
	e.mu.Lock()
	e.closed = true
	if e.cancel != nil {
		e.cancel()
	}
	e.mu.Unlock()
	e.refresh.Wait()
}

func (e *economy) recentPlayers(ctx context.Context, _ *http.Request) (map[string][]string, error) {
	log, recent := e.game.Log, []string{}
	after := make([]uint64, log.Layout().Streams)
	for stream := range after {
		end, err := log.End(ctx, stream)
		if err != nil {
			return nil, err
		}
		after[stream] = max(end, recentWindow) - recentWindow
	}
	for entry, err := range log.Replay(ctx, eventlog.ReplayOptions{After: after, Shallow: true}) {
		if errors.Is(err, eventlog.ErrUnreadable) { // the Economy page reports it
			continue
		} else if err != nil {
			return nil, err
		}
		if recent = slices.DeleteFunc(recent, func(id string) bool {
			return id == entry.Player
		}); !entry.IsTombstone() {
			recent = slices.Insert(recent[:min(len(recent), recentLength-1)], 0, entry.Player)
		}
	}
	return map[string][]string{"recent": recent}, nil
}
