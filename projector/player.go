// Package projector turns the log into views of it: a player's state, snapshots of that, and projections across
// all players, such as a leaderboard.
//
// [Player.Apply] does what one event did, at one instant. Moving time between events is the
// work of package catchup, whose Fold and Load build a [Player] from the log.
package projector

import "github.com/idlewell/idlewell/internal/rules"

type (
	// Player is everything that follows from a player's events. Its State method shows them as the protocol does.
	// It is not safe for concurrent use, as even reads fill caches.
	Player = rules.Player
	// Instance is a running copy of a content.
	Instance = rules.Instance
	// Generator is the state of a generator.
	Generator = rules.Generator
	// Timer is the present interval of a running timer.
	Timer = rules.Timer
	// Offer is how an offer has been used.
	Offer = rules.Offer
	// Memory holds the ids and receipts that a player has seen, which make a retry safe.
	Memory = rules.Memory
	// Release credits what generators had held, at the instant of an event.
	//
	// Deprecated: only the rules themselves make events. Pass nil to Player.Apply.
	Release = rules.Release
)

// ErrUnknownRevision means that the log has run ahead of the timeline at hand.
var ErrUnknownRevision = rules.ErrUnknownRevision
