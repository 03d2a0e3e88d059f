package projector

import (
	"cmp"
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
)

// Earnings is all that a player has earned, by instance. Neither a prestige nor
// a close resets it.
type Earnings map[string]amount.Map

// Leaderboard returns the built-in projection of lifetime earnings.
func Leaderboard() Projection[Earnings] {
	return Projection[Earnings]{Name: "leaderboard", Version: 1, Fold: func(earnings *Earnings, e *event.Event) {
		if *earnings == nil {
			*earnings = Earnings{}
		}
		for _, earned := range []map[string]amount.Map{e.Produced, e.Spilled} {
			for instance, amounts := range earned {
				total := (*earnings)[instance]
				total.AddAll(amounts)
				(*earnings)[instance] = total
			}
		}
	}}
}

// Board ranks the players of one instance by their earnings in one currency.
type Board struct {
	Instance string   `json:"instance"`
	Currency string   `json:"currency"`
	Leaders  []Leader `json:"leaders"`
}

// Leader is a place on a board.
type Leader struct {
	Player string        `json:"player"`
	Earned amount.Amount `json:"earned"`
}

// Boards returns the first top places of each board, as of the last update of
// [Leaderboard]. Ties go by player id.
func Boards(ctx context.Context, js jetstream.JetStream, log *eventlog.Log, top int) ([]Board, error) {
	boards := []Board{}
	err := Leaderboard().Each(ctx, js, log, func(player string, earnings Earnings) {
		for instance, amounts := range earnings {
			for currency, earned := range amounts {
				board := Board{Instance: instance, Currency: currency}
				at, found := slices.BinarySearchFunc(boards, board, func(a, b Board) int {
					return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Currency, b.Currency))
				})
				if !found {
					boards = slices.Insert(boards, at, board)
				}
				boards[at].place(Leader{player, earned}, max(top, 0))
			}
		}
	})
	return boards, err
}

func (b *Board) place(leader Leader, top int) {
	leaders := slices.DeleteFunc(b.Leaders, func(l Leader) bool { return l.Player == leader.Player })
	at, _ := slices.BinarySearchFunc(leaders, leader, func(a, b Leader) int {
		return cmp.Or(b.Earned.Cmp(a.Earned), cmp.Compare(a.Player, b.Player))
	})
	leaders = slices.Insert(leaders, at, leader)
	b.Leaders = leaders[:min(top, len(leaders))]
}
