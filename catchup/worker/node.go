package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nats.go/micro"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/store/damage"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/system/buildinfo"
	"github.com/idlewell/idlewell/internal/system/periodic"
	"github.com/idlewell/idlewell/internal/worker/boards"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/projector"
	"github.com/idlewell/idlewell/timersvc"
	"github.com/idlewell/idlewell/timersvc/feed"
)

const (
	// concurrentPlayers are served at once. Most wait for the broker at any moment.
	concurrentPlayers = 512
	// concurrentWakes of them may be logging expirations that no request waits for.
	concurrentWakes = 32
	// concurrentLoads bounds reads of the log for players who are not cached.
	concurrentLoads = 64
	// handover is how long a stopping worker waits for requests that others
	// forwarded before they heard of it.
	handover = 250 * time.Millisecond
)

// node is a worker's service of one history of the game. A restore ends it.
type node struct {
	config   Config
	id, host string
	nc       *nats.Conn
	js       jetstream.JetStream
	subjects protocol.Subjects
	log      *eventlog.Log
	loader   catchup.Loader
	timeline *timeline
	broker   *brokerWatch
	room     *roomWatch
	damage   *damage.Watch
	stalls   *stallDetector
	metrics  *metrics
	fleet    *fleet.Fleet
	feed     *feed.Feed      // nil without RoleTimers
	boards   *boards.Service // nil without RoleBoards
	cycle    *timersvc.Cycle
	cache    *cache
	flood    *limiter
	limiter  *limiter
	refusals *limiter
	budget   *budget
	lane     *lane
	// slowReads runs forecasts, and reads of boards, outside the players' turns.
	slowReads    *timersvc.Cycle
	rulesReplies rulesReplies
	loads        chan struct{}
	wakes        wakeSet
	// callbacks counts, for each timer and custom action, those that have not returned.
	callbacks    map[string]*atomic.Int64
	gifts        atomic.Pointer[[]wire.Gift]
	readingGifts sync.Mutex

	service  micro.Service
	subs     []*nats.Subscription
	cancel   context.CancelFunc
	loops    sync.WaitGroup
	stopping atomic.Bool
}

func startNode(ctx context.Context, nc *nats.Conn, config Config, metrics *metrics) (*node, error) {
	w := &node{
		config: config, id: uuid.NewString()[:13], nc: nc, subjects: protocol.Subjects(config.Game.ID),
		metrics: metrics,
		flood:   newLimiter(floodRate(config.RateLimit)), limiter: newLimiter(config.RateLimit),
		loads: make(chan struct{}, concurrentLoads),
	}
	w.refusals, w.budget = newLimiter(config.RateLimit), newBudget(config.RateLimit)
	w.lane, w.rulesReplies = newLane(), newRulesReplies()
	w.callbacks = map[string]*atomic.Int64{}
	for timer := range config.Callbacks {
		w.callbacks[timer] = new(atomic.Int64)
	}
	for name := range config.Actions {
		w.callbacks[callName(name)] = new(atomic.Int64)
	}
	w.host, _ = os.Hostname() // only ever shown
	if err := untilElected(ctx, w.config.Logger, w.open); err != nil {
		return nil, err
	}
	if err := w.run(ctx); err != nil {
		return nil, errors.Join(err, w.stop(ctx))
	}
	return w, nil
}

// open reads all that the worker needs from the broker, and starts nothing.
func (w *node) open(ctx context.Context) error {
	js, err := jsapi.New(w.nc, w.config.Domain)
	if err != nil {
		return err
	}
	if err := checkServer(ctx, js); err != nil {
		return err
	}
	if err := damage.CheckHasRules(ctx, js, w.config.Game.ID); err != nil {
		return err
	}
	if w.log, err = eventlog.Create(ctx, js, w.config.Game.ID, w.config.Layout); err != nil {
		return err
	}
	w.js, w.loader.Log = js, w.log
	if w.broker, err = watchBroker(ctx, w.log, w.config); err != nil {
		return err
	}
	if w.loader.Snapshots, err = projector.OpenSnapshots(ctx, js, w.log.Game(), w.log.Layout().Replicas); err != nil {
		return err
	}
	now, _ := w.broker.now()
	if w.timeline, err = openTimeline(ctx, w.log, w.config, now.UnixMilli()); err != nil {
		return err
	}
	w.room = newRoomWatch(js, w.log, w.config.Logger)
	if err := w.room.measure(ctx); err != nil {
		return err
	}
	w.damage, err = damage.Open(ctx, damage.Config{
		Log: w.log, Epoch: w.broker.epoch, Data: w.config.WitnessDir, Logger: w.config.Logger,
	})
	if err != nil {
		return err
	}
	w.cache = newCache(w.config, w.loader.Snapshots, w.timeline.current)
	w.cycle = timersvc.NewCycle(timersvc.CycleConfig{
		Workers: concurrentPlayers, TimerWorkers: concurrentWakes, Logger: w.config.Logger,
	})
	w.slowReads = timersvc.NewCycle(timersvc.CycleConfig{Workers: concurrentSlowReads, Logger: w.config.Logger})
	if w.config.Roles&RoleTimers != 0 {
		w.feed = w.newFeed(now.UnixMilli())
	}
	if w.config.Roles&RoleBoards != 0 {
		w.boards = w.newBoards()
	}
	_, _ = w.readGifts(ctx) // it is read again soon, and a registry that is down must stop no play
	return nil
}

func (w *node) run(starting context.Context) (err error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(starting))
	w.cancel, w.stalls = cancel, newStallDetector()
	// Nothing may be handled before there is a fleet to consult, nor be sent here before someone listens.
	joined := make(chan struct{})
	if w.config.Roles&RoleWorker != 0 {
		err = w.listenToPeers(joined)
	}
	if err == nil && w.boards != nil {
		err = w.listenToReaders()
	}
	if err == nil {
		w.fleet, err = fleet.Join(w.nc, w.log.Game(), w.log.Layout().Partitions, w.describe)
	}
	close(joined)
	if err != nil {
		return err
	}
	w.loops.Go(func() { w.fleet.Run(ctx) })
	w.loops.Go(func() { w.stalls.run(ctx, w.nc) })
	w.loops.Go(func() { w.broker.run(ctx) })
	w.loops.Go(func() { w.room.run(ctx) })
	w.loops.Go(func() { w.damage.Run(ctx) })
	w.loops.Go(func() { w.timeline.follow(ctx, w.fleet.Announce) })
	w.loops.Go(func() { w.cache.run(ctx) })
	w.loops.Go(func() {
		periodic.Run(ctx, time.Second, func() {
			w.flood.forget(time.Now())
			w.limiter.forget(time.Now())
			w.refusals.forget(time.Now())
			w.budget.forget(time.Now())
		})
	})
	if w.feed != nil {
		w.loops.Go(func() { w.feed.Run(ctx) })
	}
	if w.boards != nil {
		w.loops.Go(func() { w.boards.Run(ctx) })
	}
	if w.config.Roles&RoleWorker != 0 {
		w.loops.Go(func() { w.followGifts(ctx) })
		w.loops.Go(func() { w.ensureNoticeStream(ctx) })
		if err := w.listenToClients(); err != nil {
			return err
		}
	}
	return w.nc.Flush()
}

func (w *node) describe() fleet.Member {
	m := fleet.Member{
		ID: w.id, Host: w.host, Version: buildinfo.Version(),
		Worker: w.config.Roles&RoleWorker != 0, Timers: w.feed != nil,
		Revision: len(w.timeline.current()), Callbacks: slices.Sorted(maps.Keys(w.callbacks)),
		Players: w.cache.len(), Packs: w.cache.packs.Load(),
		SignIn: w.config.SignIn, Totals: w.metrics.totals(),
	}
	if _, err := w.broker.now(); err != nil {
		m.Unfit = err.Error()
	}
	if err := w.room.fault(); err != nil {
		m.WriteFault = err.Error()
	}
	if w.feed != nil {
		m.Rebuilding, m.Pending, m.Followed = !w.feed.CaughtUp(), w.feed.Pending(), w.feed.Followed()
	}
	if w.boards != nil {
		m.Ranks, m.BoardFault = w.boards.IsReady(), w.boards.Fault()
	}
	return m
}

func (w *node) ready() error {
	_, skew := w.broker.now()
	switch {
	case w.broker.isReplaced():
		return w.broker.cause
	case w.stopping.Load():
		return errors.New("stopping")
	case !w.nc.IsConnected():
		return errors.New("not connected to NATS")
	case !w.stalls.steady():
		return errors.New("the connection to NATS has stalled")
	case skew != nil:
		return skew
	case w.config.Roles&RoleWorker == 0 && w.feed != nil && !w.feed.CaughtUp():
		return errors.New("the timer service is still reading the log")
	}
	return errors.Join(w.damage.Fault(), w.room.fault(), w.broker.fault())
}

func (w *node) stop(ctx context.Context) error {
	if w.stopping.Swap(true) {
		return nil
	}
	var err error
	if w.service != nil {
		err = w.service.Stop()
	}
	if w.fleet != nil {
		w.fleet.Leave()
		defer w.fleet.Close()
	}
	if w.nc.IsConnected() {
		w.drain(ctx)
	}
	w.cycle.Close()
	w.slowReads.Close()
	w.cancel()
	w.loops.Wait()
	defer w.damage.Close() //nolint:errcheck // its files are not synced, so there is nothing to learn
	if !w.nc.IsConnected() {
		return err
	}
	if !w.broker.isReplaced() {
		_ = w.damage.Save(ctx) // the next worker to start examines the log too
		w.cache.saveAll(ctx)
	}
	if flushErr := w.nc.FlushTimeout(requestTimeout); flushErr != nil {
		return fmt.Errorf("sending the last replies: %w", flushErr)
	}
	return err
}

// drain lets every request that is on its way here reach the cycle.
func (w *node) drain(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(handover):
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, sub := range w.subs {
		closed := sub.StatusChanged(nats.SubscriptionClosed)
		if sub.Drain() == nil {
			select {
			case <-closed:
			case <-ctx.Done():
			}
		}
	}
}
