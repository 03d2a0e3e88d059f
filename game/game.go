// Package game reads a game file and holds the arithmetic of its rules:
// prices, effects and prestige. docs/design says what each key means.
//
// [Load] and [Parse] return a [Game] that has passed every check. It is shared
// between goroutines and must not be changed. Durations are milliseconds, and
// lists keep the order of the file.
package game

import (
	"time"
)

// Game is one version of a game's rules.
type Game struct {
	ID string
	Label
	Tick int64
	// Timezone is where days begin and schedules are set.
	Timezone *time.Location
	// DayStarts is the local time at which a day begins, in milliseconds after midnight.
	DayStarts int64
	// Currencies are shared by all of a player's instances.
	Currencies []*Currency
	// Contents has at least one entry. The first is the default.
	Contents []*Content
	// Data lists the keys that a player may keep.
	Data []*DataKey
	// Experiment is nil if all players have the same rules.
	Experiment *Experiment
	// Hash names the rules. Comments, layout and spelled-out defaults do not change it.
	Hash string
	// Source is the file that the game was read from or, if that includes others, one that stands for them all.
	Source []byte
	// Warnings names designs that players can farm or that cheat them, each as "name:line:column: cause".
	Warnings []string

	// deferred is set in the stand-in for a revision that Timeline.Defer added.
	deferred *deferred
}

// Content returns the content of that id, or nil.
func (g *Game) Content(id string) *Content {
	for _, c := range g.Contents {
		if c.ID == id {
			return c
		}
	}
	return nil
}
