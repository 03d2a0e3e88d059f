package worker

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/internal/system/periodic"
	"github.com/idlewell/idlewell/internal/worker/loop"
	"github.com/idlewell/idlewell/projector"
)

const (
	// snapshotEvery bounds the records that a load must fold after a crash.
	snapshotEvery = 64
	// dormantAfter is how long a player stays cached with no request.
	dormantAfter = 5 * time.Minute
	// packAfter is how long a player waits before they are packed. Packing and unpacking cost about as much as an
	// action, so packPause lies between two players.
	packAfter, packPause = 20 * time.Second, time.Millisecond
	snapshotQueue        = 4096
	snapshotWriters      = 16
)

// cached is what a worker keeps of a player between turns.
type cached struct {
	loop.Cached
	// ticked holds how far continuous timers' callbacks have been told. Only the player's turn touches it.
	ticked map[tickKey]tickMark
	base   base
}

// cache holds the players who were active lately, and writes their snapshots.
type cache struct {
	players   *lru.Cache[string, *slot]
	snapshots *projector.Snapshots
	logger    *slog.Logger
	now       func() time.Time
	timeline  func() game.Timeline
	toSave    chan *projector.Player
	// packs counts how often a player has been packed.
	packs atomic.Int64
}

func newCache(config Config, snapshots *projector.Snapshots, timeline func() game.Timeline) *cache {
	c := &cache{
		snapshots: snapshots, logger: config.Logger, now: config.Now, timeline: timeline,
		toSave: make(chan *projector.Player, snapshotQueue),
	}
	c.players, _ = lru.NewWithEvict(config.CacheSize, func(_ string, s *slot) { // the size is above 0
		entry, packed := s.take()
		if packed != nil && entry.Unsaved > 0 {
			entry.Player = unpack(packed, timeline())
		}
		c.save(&entry)
	})
	return c
}

func (c *cache) len() int { return c.players.Len() }

// take returns what is cached of a player. The caller must put it back.
func (c *cache) take(id string) cached {
	s, ok := c.players.Get(id)
	if !ok {
		return cached{}
	}
	entry, packed := s.take()
	if packed != nil {
		entry.Player = unpack(packed, c.timeline())
	}
	return entry
}

// put keeps a player. leaving says that their next request may be long in coming.
func (c *cache) put(entry cached, leaving bool) {
	if entry.Player == nil || entry.Player.Version == 0 {
		return
	}
	if leaving || entry.Unsaved >= snapshotEvery {
		c.save(&entry)
	}
	c.players.Add(entry.Player.ID, &slot{cached: entry, used: c.now()})
}

// save asks for a snapshot, unless the writers are behind.
func (c *cache) save(entry *cached) {
	if entry.Unsaved > 0 && entry.Player != nil {
		select {
		case c.toSave <- entry.Player:
			entry.Unsaved, entry.IsLent = 0, true
		default:
		}
	}
}

// run writes snapshots, packs idle players and drops dormant ones until the context ends.
func (c *cache) run(ctx context.Context) {
	var writers sync.WaitGroup
	defer writers.Wait()
	for range snapshotWriters {
		writers.Go(func() {
			for {
				select {
				case <-ctx.Done():
					return
				case p := <-c.toSave:
					c.write(context.WithoutCancel(ctx), p)
				}
			}
		})
	}
	writers.Go(func() { periodic.Run(ctx, time.Second, func() { c.packIdle(ctx) }) })
	periodic.Run(ctx, time.Second, func() { c.dropIdle(dormantAfter) })
}

// packIdle goes through the players from the one who has waited longest.
func (c *cache) packIdle(ctx context.Context) {
	for _, s := range c.players.Values() {
		if ctx.Err() != nil || c.now().Sub(s.used) < packAfter {
			return
		}
		if s.pack() {
			c.packs.Add(1)
			time.Sleep(packPause)
		}
	}
}

// dropIdle drops players unused for so long, while their snapshots can be queued.
func (c *cache) dropIdle(idle time.Duration) {
	for len(c.toSave) < snapshotQueue/2 {
		id, oldest, ok := c.players.GetOldest()
		if !ok || idle > 0 && c.now().Sub(oldest.used) < idle {
			return
		}
		c.players.Remove(id)
	}
}

// saveAll empties the cache into snapshots. run must have returned.
func (c *cache) saveAll(ctx context.Context) {
	var writers sync.WaitGroup
	defer writers.Wait()
	for range snapshotWriters {
		writers.Go(func() {
			for ctx.Err() == nil && c.len()+len(c.toSave) > 0 {
				select {
				case p := <-c.toSave:
					c.write(ctx, p)
				default:
					c.dropIdle(0)
				}
			}
		})
	}
}

func (c *cache) write(ctx context.Context, p *projector.Player) {
	if err := c.snapshots.Save(ctx, p); err != nil {
		c.logger.Debug("no snapshot was saved; the next load reads more of the log", "player", p.ID, "error", err)
	}
}
