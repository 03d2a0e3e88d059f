package protocol

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/text/ident"
)

const (
	defaultTop, maxTop       = 10, 100
	defaultAround, maxAround = 3, 25
	maxPlace                 = math.MaxInt32
)

// RowsAsked returns how many rows a read of a board wants from the top, and on each side of the player's.
func RowsAsked(request wire.Request) (top, around int) {
	top, around = defaultTop, defaultAround
	if request.Top != nil {
		top = int(*request.Top)
	}
	if request.Around != nil {
		around = int(*request.Around)
	}
	return top, around
}

// readRound takes any time, as a schedule may start a few hours before 1970.
func readRound(m Member) (int64, error) {
	round, err := readWhole(m, math.MinInt64, math.MaxInt64)
	if err != nil {
		return 0, errors.New("must be the time at which the round began, in Unix milliseconds")
	}
	return round, nil
}

func readPrize(m Member) (*event.Prize, error) {
	prize := new(event.Prize)
	if json.Unmarshal(m.Value, prize) != nil || ident.Check(prize.Board) != nil || prize.Rank < 1 {
		return nil, errors.New(`must be such as {"board": "weekly", "round": 1798416000000, "rank": 1}`)
	}
	return prize, nil
}
