// Package storage names the streams and buckets that hold a game, and keeps
// each within its limit of bytes.
package storage

import (
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/internal/protocol"
)

// RulesPrefix starts the name of every game's stream of game files.
const RulesPrefix = "IDLEWELL_RULES_"

// RulesStream holds a game's files, and its layout as metadata.
func RulesStream(game string) string { return RulesPrefix + game }

// FormatKey holds the format of a game's layout, in the metadata of its RulesStream.
const FormatKey = "idlewell.format"

// The formats of a layout. A game takes the second when it is first archived.
const (
	WholeLayout    = 1
	ArchivedLayout = 2
)

// RulesSubject holds one revision of a game's rules, counted from 1.
func RulesSubject(game string, revision int) string {
	return protocol.Subjects(game).Join("rules", strconv.Itoa(revision))
}

// LogStream is one of the streams of a game's records, counted from 0.
func LogStream(game string, index int) string {
	return "IDLEWELL_LOG" + strconv.Itoa(index) + "_" + game
}

// NoticeStream holds the notices to players who are away.
func NoticeStream(game string) string { return "IDLEWELL_NOTICES_" + game }

// FenceSubject is the subject of a log stream that holds no records.
func FenceSubject(game string, index int) string {
	return protocol.Subjects(game).Join("fence", strconv.Itoa(index))
}

// MarkSubject is the subject of a log stream that says how far it is archived.
func MarkSubject(game string, index int) string {
	return protocol.Subjects(game).Join("archive", strconv.Itoa(index))
}

// PlayerSubject holds all of a player's records.
func PlayerSubject(game string, partition int, player string) string {
	return protocol.Subjects(game).Join("log", strconv.Itoa(partition), player)
}

// PlayerOf returns the player that a subject of a log stream is of, or "" for a fence or a mark.
func PlayerOf(subject string) string {
	if tokens := strings.Split(subject, "."); len(tokens) == 5 && tokens[2] == "log" {
		return tokens[4]
	}
	return ""
}

// ReplacesHeader says how many messages a tombstone removes, which tells the
// gaps that it leaves from a loss.
const ReplacesHeader = "Idlewell-Replaces"

// Bucket is a kind of key-value bucket. A game has at most one of each.
type Bucket string

// The buckets.
const (
	Snapshots   Bucket = "snapshots"
	Projections Bucket = "projections"
	Cursors     Bucket = "cursors"
	Health      Bucket = "health"
	Registry    Bucket = "registry"
)

var buckets = []Bucket{Snapshots, Projections, Cursors, Health, Registry}

// Name is the name of a game's bucket.
func (b Bucket) Name(game string) string { return "idlewell_" + string(b) + "_" + game }

// Stream is the name of the stream behind a game's bucket.
func (b Bucket) Stream(game string) string { return "KV_" + b.Name(game) }

// Subject is where the stream behind a game's bucket keeps a key.
func (b Bucket) Subject(game, key string) string { return "$KV." + b.Name(game) + "." + key }
