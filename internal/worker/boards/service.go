// Package boards is the role that ranks players. It follows the log, where each record has its player's scores, and
// holds the open rounds in memory. Once a round's last score is final, it stores the result and pays the prizes.
//
// Several may run. Each holds every round, and only the one that leads reads, seats, closes and pays. Should two
// believe that they lead, the first result that is stored decides, and each prize has a receipt.
package boards

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/system/periodic"
)

const (
	pace, longestPause = 200 * time.Millisecond, 30 * time.Second
	// concurrentActions is how many seats or prizes are under way at once.
	concurrentActions = 64
)

// Config says what a service needs. Every field is required.
type Config struct {
	Loader catchup.Loader
	// Epoch is the log's.
	Epoch    string
	Timeline func() game.Timeline
	Now      func() time.Time
	Leads    func() bool
	// Grace is how long after a close a record from before it may still reach the log.
	Grace  time.Duration
	Logger *slog.Logger
}

// Service ranks the players of one game.
type Service struct {
	Config
	log      *eventlog.Log
	registry registry.Registry
	client   *client.Client
	loads    *rate.Limiter
	faults   rate.Sometimes
	isReady  atomic.Bool
	lastRead atomic.Int64

	mu    sync.Mutex
	table *table
	// unsent holds the seats that the log lacks, and unpaid the rounds whose prizes it may lack.
	unsent []seat
	unpaid []registry.Round
	// swept is where in the roster the sweep goes on.
	swept int
	// closeFault and payFault say what holds up a round, or are "".
	closeFault, payFault string
}

// New returns a service that does nothing until Run.
func New(config Config) *Service {
	log := config.Loader.Log
	return &Service{
		Config: config, log: log, registry: registry.Of(log), client: client.New(log.JetStream().Conn(), log.Game()),
		loads: rate.NewLimiter(loadRate, loadRate), faults: rate.Sometimes{First: 3, Interval: 10 * time.Second},
		table: newTable(log.Layout().Streams),
	}
}

// IsReady reports whether it has read the log. That is never so in a game that has had no board.
func (s *Service) IsReady() bool { return s.isReady.Load() }

// Fault says what has long held up a round, or is "".
func (s *Service) Fault() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.closeFault, s.payFault)
}

// Run serves until the context ends, through any fault of the broker.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		s.warn(ctx, "the boards lost the log and start again", s.serve(ctx))
		_ = wait(ctx, time.Second) // the loop looks
	}
}

// wait fails if the context ends first.
func wait(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

// repeat does a job again and again, and less often while it fails.
func (s *Service) repeat(ctx context.Context, job func(context.Context) error) {
	for pause := pace; wait(ctx, pause) == nil; {
		err := job(ctx)
		s.warn(ctx, "the boards will try again", err)
		if pause = min(2*pause, longestPause); err == nil {
			pause = pace
		}
	}
}

func (s *Service) warn(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil {
		s.faults.Do(func() { s.Logger.Warn(message, "error", err) })
	}
}

// serve builds the table and keeps it up to date.
func (s *Service) serve(ctx context.Context) error {
	bookmark, err := s.registry.Bookmark(ctx)
	for err == nil && bookmark == nil && !s.hasBoards() {
		err = wait(ctx, pace)
	}
	if err == nil {
		err = s.load(ctx, bookmark)
	}
	if err != nil {
		return err
	}
	var loops sync.WaitGroup
	defer loops.Wait()
	defer s.isReady.Store(false)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	options := eventlog.ReplayOptions{After: slices.Clone(s.table.followed), Follow: true}
	options.CaughtUp = func() {
		s.isReady.Store(true)
		for _, job := range []func(context.Context) error{s.sendSeats, s.closeRounds, s.payRounds, s.sweep} {
			loops.Go(func() { s.repeat(ctx, job) })
		}
		loops.Go(func() { s.keepBookmark(ctx) })
	}
	return s.replay(ctx, options, func(entry *eventlog.Entry) {
		s.table.follow(entry)
		s.table.followed[entry.Stream] = entry.Seq
	})
}

// hasBoards reports whether the rules in force have any, or the newest.
func (s *Service) hasBoards() bool {
	timeline := s.Timeline()
	return slices.ContainsFunc([]int{timeline.InForce(s.Now().UnixMilli()), len(timeline)}, func(revision int) bool {
		g, _ := timeline.Load(revision) // the worker has said so if it cannot
		return g != nil && rules.HasBoards(g)
	})
}

// load starts a table from each player's last record, which has their open rounds. The final scores are in the
// records after the bookmark. Without one, all of the log is read for those, and has the rest too.
func (s *Service) load(ctx context.Context, bookmark *registry.Bookmark) error {
	fresh := newTable(s.log.Layout().Streams)
	var unpaid []registry.Round
	err := s.registry.EachResult(ctx, func(result *registry.Result) error {
		fresh.close(result.Round)
		unpaid = append(unpaid, result.Round)
		return nil
	})
	s.mu.Lock()
	s.table, s.unsent, s.unpaid, s.swept = fresh, nil, unpaid, 0
	s.mu.Unlock()
	if err != nil || bookmark == nil || bookmark.Epoch != s.Epoch {
		return err
	}
	copy(fresh.followed, bookmark.After)
	return s.replay(ctx, eventlog.ReplayOptions{Latest: true}, fresh.follow)
}

// replay visits records with the table locked.
func (s *Service) replay(ctx context.Context, options eventlog.ReplayOptions, visit func(*eventlog.Entry)) error {
	options.Shallow, options.Borrow = true, true
	for entry, err := range s.log.Replay(ctx, options) {
		if errors.Is(err, eventlog.ErrUnreadable) {
			s.warn(ctx, "the boards cannot read a record", err)
			continue
		}
		if err != nil {
			return err
		}
		s.mu.Lock()
		visit(entry)
		s.mu.Unlock()
	}
	return nil
}

// keepBookmark saves it now and then. One that is old only makes the next start longer.
func (s *Service) keepBookmark(ctx context.Context) {
	const interval = 30 * time.Second
	var saved []uint64
	var savedAt time.Time
	periodic.Run(ctx, pace, func() {
		if !s.Leads() || time.Since(savedAt) < interval {
			return
		}
		s.mu.Lock()
		after := s.table.bookmark()
		s.mu.Unlock()
		if slices.Equal(after, saved) {
			return
		}
		savedAt = time.Now()
		err := s.registry.SaveBookmark(ctx, registry.Bookmark{Epoch: s.Epoch, After: after})
		if s.warn(ctx, "the boards cannot save their place in the log", err); err == nil {
			saved = after
		}
	})
}
