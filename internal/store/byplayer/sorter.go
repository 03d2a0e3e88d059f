// Package byplayer turns a log, which is in order of time, into one player after another. A tool can then work on
// every core, in memory that grows neither with the players nor with the log.
//
// The log is read once. A consumer for each partition would have the broker walk all of it for each.
package byplayer

import (
	"context"
	"errors"
	"hash/maphash"
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	fanOut = 64
	// loadLimit is the most bytes of a bucket that one core holds in memory. A larger one is dealt out again.
	loadLimit = 8 << 20
)

// Item is something that is known of a player, such as a message.
type Item struct {
	Player string
	// Source is the caller's name for where it came from.
	Source int
	Seq    uint64
	Data   []byte
}

// Player has all items of one player.
type Player struct {
	ID    string
	items iter.Seq[Item]
}

// Items yields those from one source, in the order in which they were added.
func (p Player) Items(source int) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for item := range p.items {
			if item.Source == source && !yield(item) {
				return
			}
		}
	}
}

// Sorter deals items into buckets by a hash of their player. It must be closed.
type Sorter struct {
	seed      maphash.Seed
	buckets   [fanOut]bucket
	loadLimit int
}

// NewSorter returns an empty one.
func NewSorter() *Sorter { return &Sorter{seed: maphash.MakeSeed(), loadLimit: loadLimit} }

// Add keeps an item. It is not safe for concurrent use.
func (s *Sorter) Add(item Item) error {
	return s.buckets[maphash.String(s.seed, item.Player)%fanOut].add(item)
}

// Close frees what is left on the disk.
func (s *Sorter) Close() {
	for i := range s.buckets {
		s.buckets[i].discard()
	}
}

// Each visits every player once, several at a time and in no order, and empties the sorter.
func (s *Sorter) Each(ctx context.Context, visit func(Player) error) error {
	return s.each(ctx, runtime.GOMAXPROCS(0), visit)
}

func (s *Sorter) each(ctx context.Context, cores int, visit func(Player) error) error {
	for i := range s.buckets {
		if err := s.buckets[i].seal(); err != nil {
			return err
		}
	}
	visitors, ctx := errgroup.WithContext(ctx)
	visitors.SetLimit(cores)
	for i := range s.buckets {
		visitors.Go(func() error {
			defer s.buckets[i].discard()
			return s.visitBucket(ctx, &s.buckets[i], visit)
		})
	}
	return visitors.Wait()
}

func (s *Sorter) visitBucket(ctx context.Context, b *bucket, visit func(Player) error) error {
	switch {
	case b.weight == 0 || ctx.Err() != nil:
		return ctx.Err()
	case b.weight <= s.loadLimit:
		return visitLoaded(ctx, b, visit)
	case !b.isMixed:
		return visitStreamed(ctx, b, visit)
	}
	finer := &Sorter{seed: maphash.MakeSeed(), loadLimit: s.loadLimit}
	defer finer.Close()
	if err := b.read(ctx, finer.Add); err != nil {
		return err
	}
	b.discard()
	return finer.each(ctx, 1, visit)
}

func visitLoaded(ctx context.Context, b *bucket, visit func(Player) error) error {
	players := map[string][]Item{}
	err := b.read(ctx, func(item Item) error {
		players[item.Player] = append(players[item.Player], item)
		return nil
	})
	if err != nil {
		return err
	}
	for id, items := range players {
		if err := errors.Join(ctx.Err(), visit(Player{id, slices.Values(items)})); err != nil {
			return err
		}
		delete(players, id)
	}
	return nil
}

var errEnough = errors.New("the visitor wants no more")

// visitStreamed is for a player whose past alone is too large to load.
func visitStreamed(ctx context.Context, b *bucket, visit func(Player) error) error {
	var fault error
	items := func(yield func(Item) bool) {
		err := b.read(ctx, func(item Item) error {
			if !yield(item) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			fault = err
		}
	}
	err := visit(Player{b.firstPlayer, items})
	return errors.Join(fault, err)
}
