package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/idlewell/idlewell/game/amount"
)

// The result of a round is its places in order, cut into pages, and an index of them by player and by group. So a read
// costs the same however many took part. A head names them, and is written last: the first head decides the ranks.
const (
	// pageSize keeps a page of the largest scores within one message.
	pageSize   = 128
	indexSize  = 256
	pageWrites = 32
)

// PaidMarks matches the keys that say that a round's prizes are all in the log.
const PaidMarks = "paid.*.*"

// IsPaidMark reports whether an entry is one of PaidMarks.
func IsPaidMark(e Entry) bool { return strings.HasPrefix(e.Key, "paid.") }

// Round names one of a board, by when it began.
type Round struct {
	Board string `json:"board"`
	Start int64  `json:"round"`
}

func (r Round) key(kind string) string { return fmt.Sprintf("%s.%s.%d", kind, r.Board, r.Start) }

// Result is the head of a round that has closed.
type Result struct {
	Round
	Ends    int64 `json:"ends"`
	Players int   `json:"players"`
	Groups  int64 `json:"groups,omitempty"`
	// Prizes are those of the rules at the close, and go into Instance.
	Prizes   []Prize `json:"prizes,omitempty"`
	Instance string  `json:"instance,omitempty"`
	// Digest is of the places. Two writers who disagree about those do not write over each other's pages.
	Digest string `json:"digest"`
}

// Prize is the reward for each rank from From to To.
type Prize struct {
	From   int64      `json:"from"`
	To     int64      `json:"to"`
	Reward amount.Map `json:"reward"`
}

// Place is a player's in a result. Player is "" once they are erased.
type Place struct {
	Player string        `json:"player,omitempty"`
	Group  int64         `json:"group,omitempty"`
	Rank   int64         `json:"rank"`
	Score  amount.Amount `json:"score,omitzero"`
}

// Span is the places from First to just before End.
type Span struct {
	First int `json:"first"`
	End   int `json:"end"`
}

// index is one shard of where each player and each group is.
type index struct {
	Players map[string]int `json:"players"`
	Groups  map[int64]Span `json:"groups"`
}

func (r *Result) pageKey(page int) string {
	return fmt.Sprintf("%s.%s.%d", r.key("page"), r.Digest, page)
}

func (r *Result) shards() int { return r.Players/indexSize + 1 }

func (r *Result) shardOf(name string) int {
	h := fnv.New32a()
	h.Write([]byte(name))
	return int(h.Sum32() % uint32(r.shards()))
}

func (r *Result) shardOfGroup(group int64) int { return r.shardOf(strconv.FormatInt(group, 10)) }

func (r *Result) indexKey(shard int) string {
	return fmt.Sprintf("%s.%s.%d", r.key("index"), r.Digest, shard)
}

// StoreResult stores places that are in order of group and rank, unless the round has a result already.
func (r Registry) StoreResult(ctx context.Context, result Result, places []Place) error {
	if _, err := r.Open(ctx); err != nil {
		return err
	}
	digest := sha256.New()
	for page := range slices.Chunk(places, pageSize) {
		_ = json.NewEncoder(digest).Encode(page) // plain data
	}
	result.Players, result.Digest = len(places), hex.EncodeToString(digest.Sum(nil)[:8])
	keys, err := r.storePlaces(ctx, &result, places)
	if err != nil {
		return err
	}
	head, err := update(ctx, r, result.key("round"), func(old *Result) *Result {
		if old != nil {
			return old
		}
		return &result
	})
	if err != nil || head.Digest == result.Digest {
		return err
	}
	for _, key := range keys {
		err = errors.Join(err, r.put(ctx, key, nil))
	}
	return err
}

func (r Registry) storePlaces(ctx context.Context, result *Result, places []Place) (keys []string, err error) {
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(pageWrites)
	// An entry that is there is left, as it is the same or has lost an erased player.
	for page := 0; page*pageSize < len(places); page++ {
		key, part := result.pageKey(page), places[page*pageSize:min((page+1)*pageSize, len(places))]
		keys = append(keys, key)
		writers.Go(func() error { return create(ctx, r, key, &part) })
	}
	for shard, part := range result.indexOf(places) {
		key := result.indexKey(shard)
		keys = append(keys, key)
		writers.Go(func() error { return create(ctx, r, key, &part) })
	}
	return keys, writers.Wait()
}

func (r *Result) indexOf(places []Place) []index {
	shards := make([]index, r.shards())
	for i := range shards {
		shards[i] = index{map[string]int{}, map[int64]Span{}}
	}
	first := 0
	for i, place := range places {
		shards[r.shardOf(place.Player)].Players[place.Player] = i
		if i+1 == len(places) || places[i+1].Group != place.Group {
			shards[r.shardOfGroup(place.Group)].Groups[place.Group] = Span{first, i + 1}
			first = i + 1
		}
	}
	return shards
}

// Result returns the head of a round, or nil.
func (r Registry) Result(ctx context.Context, round Round) (*Result, error) {
	return peek[Result](ctx, r, round.key("round"))
}

// EachResult visits the head of every round that has closed.
func (r Registry) EachResult(ctx context.Context, visit func(*Result) error) error {
	return r.Each(ctx, "round.*.*", func(e Entry) error {
		result, err := decode[Result](e.Value)
		if err != nil {
			return err
		}
		return visit(result)
	})
}

// part returns a page or a shard, which a head has promised.
func part[T any](ctx context.Context, r Registry, key string) (value T, err error) {
	found, err := peek[T](ctx, r, key)
	if found == nil {
		return value, cmp.Or(err, fmt.Errorf("the registry lacks its entry %s", key))
	}
	return *found, nil
}

// Places returns a span of a result.
func (r Registry) Places(ctx context.Context, result *Result, span Span) (places []Place, err error) {
	for at := span.First; at < span.End; at = span.First + len(places) {
		page, err := part[[]Place](ctx, r, result.pageKey(at/pageSize))
		if err != nil {
			return nil, err
		}
		if at%pageSize >= len(page) {
			return nil, fmt.Errorf("the entry %s of the registry is too short", result.pageKey(at/pageSize))
		}
		places = append(places, page[at%pageSize:min(len(page), at%pageSize+span.End-at)]...)
	}
	return places, nil
}

// FindPlayer returns where a player is in a result.
func (r Registry) FindPlayer(ctx context.Context, result *Result, player string) (at int, isIn bool, err error) {
	shard, err := part[index](ctx, r, result.indexKey(result.shardOf(player)))
	at, isIn = shard.Players[player]
	return at, isIn, err
}

// FindGroup returns the places of a group, which is 0 on a board that has none.
func (r Registry) FindGroup(ctx context.Context, result *Result, group int64) (Span, error) {
	shard, err := part[index](ctx, r, result.indexKey(result.shardOfGroup(group)))
	return shard.Groups[group], err
}

// ForgetPlaces takes a player out of every result. The others keep their ranks.
func (r Registry) ForgetPlaces(ctx context.Context, player string) error {
	return r.EachResult(ctx, func(result *Result) error {
		at, isIn, err := r.FindPlayer(ctx, result, player)
		if !isIn {
			return err
		}
		_, err = update(ctx, r, result.pageKey(at/pageSize), func(old *[]Place) *[]Place {
			if old == nil || at%pageSize >= len(*old) {
				return old
			}
			page := slices.Clone(*old)
			page[at%pageSize].Player, page[at%pageSize].Score = "", amount.Amount{}
			return &page
		})
		if err != nil {
			return err
		}
		_, err = update(ctx, r, result.indexKey(result.shardOf(player)), func(old *index) *index {
			if old == nil {
				return old
			}
			delete(old.Players, player)
			return new(*old)
		})
		return err
	})
}

// IsPaid reports whether all prizes of a round are known to be in the log.
func (r Registry) IsPaid(ctx context.Context, round Round) (bool, error) {
	mark, err := peek[Round](ctx, r, round.key("paid"))
	return mark != nil, err
}

// MarkPaid notes that they are.
func (r Registry) MarkPaid(ctx context.Context, round Round) error {
	return create(ctx, r, round.key("paid"), &round)
}

// MarkUnpaid has them sent again.
func (r Registry) MarkUnpaid(ctx context.Context, round Round) error {
	return r.put(ctx, round.key("paid"), nil)
}

// RemoveResult makes a round one that has not closed. No process may be serving the game.
func (r Registry) RemoveResult(ctx context.Context, result *Result) error {
	for _, pattern := range []string{result.key("page") + ".>", result.key("index") + ".>"} {
		if err := r.Each(ctx, pattern, func(e Entry) error { return r.put(ctx, e.Key, nil) }); err != nil {
			return err
		}
	}
	return errors.Join(r.MarkUnpaid(ctx, result.Round), r.put(ctx, result.key("round"), nil))
}

// Bookmark says that every final score up to some sequences of a log belongs to a round that has a result.
type Bookmark struct {
	// Epoch is the log's. In another, the sequences mean other records.
	Epoch string   `json:"epoch"`
	After []uint64 `json:"after"`
}

const bookmarkKey = "boards"

// Bookmark returns that of the boards, or nil if they have never run.
func (r Registry) Bookmark(ctx context.Context) (*Bookmark, error) {
	return peek[Bookmark](ctx, r, bookmarkKey)
}

// SaveBookmark replaces it.
func (r Registry) SaveBookmark(ctx context.Context, bookmark Bookmark) error {
	_, err := update(ctx, r, bookmarkKey, func(*Bookmark) *Bookmark { return &bookmark })
	return err
}
