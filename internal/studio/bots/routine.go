package bots

import (
	"errors"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/text/duration"
)

const (
	maxDays, maxVisits = 3650, 96
	maxPlayTime        = 500 * duration.Hour
)

// Routine says when a lone bot plays: for Days from Start, in Unix milliseconds,
// it makes Visits evenly spaced visits a day, each Length milliseconds long.
type Routine struct {
	Start  int64 `json:"start"`
	Days   int64 `json:"days"`
	Visits int64 `json:"visits"`
	Length int64 `json:"length"`
	// Pays has it buy shared currency each day, and each offer of a store once.
	Pays bool `json:"pays,omitempty"`
	// Seed decides its draws and drops.
	Seed uint64 `json:"seed,omitempty"`
}

// NewRoutine returns 30 days of a kind of player.
func NewRoutine(name string) (Routine, error) {
	switch name {
	case "casual":
		return Routine{Days: 30, Visits: 3, Length: 5 * duration.Minute}, nil
	case "keen":
		return Routine{Days: 30, Visits: 6, Length: 10 * duration.Minute}, nil
	case "payer":
		return Routine{Days: 30, Visits: 3, Length: 5 * duration.Minute, Pays: true}, nil
	}
	return Routine{}, fmt.Errorf("the routines are casual, keen and payer, and not %.40q", name)
}

// DefaultStart returns when the game's first limited-time event opens, so that a bot meets it, or else 0.
func DefaultStart(g *game.Game) int64 {
	var starts []int64
	for _, c := range g.Contents {
		if c.Schedule != nil {
			starts = append(starts, max(c.Schedule.Start, 0))
		}
	}
	if len(starts) == 0 {
		return 0
	}
	return slices.Min(starts)
}

// Check returns why the routine cannot be played, or nil.
func (r Routine) Check() error {
	switch {
	case r.Days < 1 || r.Days > maxDays:
		return fmt.Errorf("--days must be from 1 to %d", maxDays)
	case r.Visits < 1 || r.Visits > maxVisits:
		return fmt.Errorf("--visits must be from 1 to %d", maxVisits)
	case r.Length < 1 || r.Length > duration.Day/r.Visits:
		return errors.New("--length must be above 0, and a day's visits must fit in a day")
	case r.Days*r.Visits*r.Length > maxPlayTime:
		return fmt.Errorf("all visits together may last %d hours; lower --days, --visits or --length",
			maxPlayTime/duration.Hour)
	}
	return nil
}

// InVariant changes a game so that every player is in one variant, and no id decides which is played.
// It returns the rules of that variant, or the game itself if it has no experiment.
func InVariant(g *game.Game, id string) *game.Game {
	if g.Experiment == nil {
		return g
	}
	for _, v := range g.Experiment.Variants {
		if v.Share = (amount.Amount{}); v.ID == id {
			v.Share = amount.New(1)
		}
	}
	return g.Variant(id)
}
