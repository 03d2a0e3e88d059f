package boards

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/testkit/drawn"
)

func TestMain(m *testing.M) {
	drawn.FixSeed()
	m.Run()
}

var theRound = registry.Round{Board: "b"}

func recordOf(player string, version int64, ranking eventlog.Ranking) *eventlog.Entry {
	return &eventlog.Entry{Record: eventlog.Record{
		Player: player, Events: []event.Event{{Version: version, At: version}}, Ranking: &ranking,
	}}
}

func standing(score amount.Amount, joined, groupsOf int64) []event.Standing {
	return []event.Standing{{Board: "b", Ends: 1000, Joined: joined, GroupsOf: groupsOf, Score: score}}
}

func read(s *Service, player string) *wire.Board {
	board, _ := s.view(Query{Request: wire.Request{Name: "b"}, Reader: Sighting{Player: player}, IsOpen: true})
	return board
}

// modelled is a player of the model, which sorts all of them for each read.
type modelled struct {
	id                   string
	score, joined, group int64
	isBanned             bool
}

// exactScore has the high ones differ only in the last of 3,000 digits.
func (p *modelled) exactScore() amount.Amount {
	if p.score < 3 {
		return amount.New(p.score)
	}
	high, _ := amount.Parse("1e2999")
	return high.Add(amount.New(p.score))
}

func rowsOf(players []*modelled, group int64) (rows []string) {
	players = slices.DeleteFunc(slices.Clone(players), func(p *modelled) bool { return p.isBanned || p.group != group })
	slices.SortFunc(players, func(a, b *modelled) int { return int(cmp.Or(b.score-a.score, a.joined-b.joined)) })
	for _, p := range players {
		higher := slices.IndexFunc(players, func(other *modelled) bool { return other.score == p.score })
		rows = append(rows, fmt.Sprint(higher+1, " ", p.id, " ", p.exactScore()))
	}
	return rows
}

func show(rows ...wire.Row) (shown []string) {
	for _, row := range rows {
		shown = append(shown, fmt.Sprint(row.Rank, " ", row.Player, " ", row.Score))
	}
	return shown
}

func TestReadsAgreeWithASortOfAllPlayers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &Service{table: newTable(1)}
		groupsOf := rapid.SampledFrom([]int64{0, 0, 1, 4, 15}).Draw(t, "groups of")
		var players []*modelled
		for version := range int64(rapid.IntRange(1, 120).Draw(t, "records")) {
			at := min(rapid.IntRange(0, 40).Draw(t, "player"), len(players))
			if at == len(players) {
				players = append(players, &modelled{id: fmt.Sprint("p", 99-at), joined: version})
				if groupsOf > 0 {
					players[at].group = int64(at)/groupsOf + 1
				}
			} else {
				players[at].isBanned = rapid.IntRange(0, 9).Draw(t, "ban") == 0
			}
			p := players[at]
			p.score = rapid.Int64Range(0, 6).Draw(t, "score")
			open := standing(p.exactScore(), p.joined, groupsOf)
			s.table.follow(recordOf(p.id, version+1, eventlog.Ranking{Banned: p.isBanned, Open: open}))

			reader := rapid.SampledFrom(players).Draw(t, "reader")
			board, want := read(s, reader.id), rowsOf(players, reader.group)
			if reader.isBanned {
				require.Nil(t, board.Own)
				continue
			}
			own := slices.Index(want, show(*board.Own)[0])
			require.Equal(t, want[:min(10, len(want))], show(board.Top...))
			require.Equal(t, want[max(own-3, 0):min(own+4, len(want))], show(board.Around...))
			require.Equal(t, []any{reader.id, reader.group, len(want)},
				[]any{board.Own.Player, board.Group, int(board.Players)})
		}
	})
}

func TestARoundWaitsForEveryFinalScoreAndTakesNoOlderOne(t *testing.T) {
	table := newTable(1)
	score := func(n int64) []event.Standing { return standing(amount.New(n), 0, 0) }
	for _, player := range []string{"ada", "bo", "cheat"} {
		table.follow(recordOf(player, 1, eventlog.Ranking{Open: score(1)}))
	}
	table.followed[0] = 3
	table.follow(recordOf("ada", 2, eventlog.Ranking{Final: score(5)}))
	table.followed[0] = 4
	table.follow(recordOf("cheat", 2, eventlog.Ranking{Open: score(99), Banned: true}))
	table.sight(Sighting{Player: "ada", Version: 1, At: 999, Ranking: &eventlog.Ranking{Open: score(4)}}, 0)
	table.sight(Sighting{Player: "bo", Version: 1, At: 1001}, 0) // past a close that the log lacks
	assert.Equal(t, 1, table.rounds[theRound].unscored)
	assert.Equal(t, []uint64{3}, table.bookmark(), "a new start must read ada's final score again")

	table.follow(recordOf("bo", 2, eventlog.Ranking{Final: score(7)}))
	assert.Zero(t, table.rounds[theRound].unscored)
	assert.Equal(t, "[{bo 0 1 7} {ada 0 2 5}]", fmt.Sprint(table.rounds[theRound].places()))

	table.close(theRound)
	table.follow(recordOf("late", 1, eventlog.Ranking{Open: score(1)}))
	assert.Empty(t, table.rounds)
	assert.Equal(t, []uint64{4}, table.bookmark())
}

func heapSize() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkRank reads the top 10, a random player's rank and the 3 on each side. Each player has an id of 36
// characters, a name of 12 and a score of up to 40 digits.
func BenchmarkRank(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		random, before := rand.New(rand.NewPCG(1, 2)), heapSize()
		s := &Service{table: newTable(1)}
		for i := range size {
			score, _ := amount.Parse(fmt.Sprintf("%de%d", random.IntN(1e9), random.IntN(32)))
			ranking := eventlog.Ranking{Name: fmt.Sprintf("%012d", i), Open: standing(score, int64(i), 0)}
			s.table.follow(recordOf(fmt.Sprintf("%036d", i), 1, ranking))
		}
		held := heapSize() - before
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				read(s, s.table.roster[random.IntN(size)].id)
			}
			b.ReportMetric(held/float64(size), "B/player")
		})
	}
}
