package byplayer

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/idlewell/idlewell/eventlog"
)

// Scope picks some of a game's players. The zero value is all of them.
type Scope struct {
	// Partitions is in order, and empty for all.
	Partitions []int `json:"partitions,omitempty"`
	// Sample is the fraction of their players to take, or 0 for all. It takes the same players each time.
	Sample float64 `json:"sample,omitempty"`
}

// Check fails if the game lacks one of the partitions.
func (s Scope) Check(log *eventlog.Log) error {
	if count := log.Layout().Partitions; len(s.Partitions) > 0 && slices.Max(s.Partitions) >= count {
		return fmt.Errorf("game %s has partitions 0 to %d, and no %d", log.Game(), count-1, slices.Max(s.Partitions))
	}
	return nil
}

// Has reports whether a player is in the scope.
func (s Scope) Has(log *eventlog.Log, player string) bool {
	if !s.hasPartition(log.Partition(player)) {
		return false
	}
	if s.Sample == 0 {
		return true
	}
	digest := sha256.Sum256([]byte(player))
	return float64(binary.BigEndian.Uint32(digest[:])) < s.Sample*(1<<32)
}

func (s Scope) hasPartition(partition int) bool {
	_, isListed := slices.BinarySearch(s.Partitions, partition)
	return isListed || len(s.Partitions) == 0
}

// PartitionsIn lists those that one of the log's streams holds.
func (s Scope) PartitionsIn(log *eventlog.Log, stream int) (partitions []int) {
	for partition := stream; partition < log.Layout().Partitions; partition += log.Layout().Streams {
		if s.hasPartition(partition) {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}
