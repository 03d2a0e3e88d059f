package fleet

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
)

// assign returns the owner of each partition, or nil if there are no members.
//
// Each partition goes to the member that scores highest for it among those with
// room. So shares differ by at most one, few partitions move when a member
// comes or goes, and all who know the same members reach the same answer.
func assign(members []*Member, partitions int) []*Member {
	if len(members) == 0 {
		return nil
	}
	owners, load := make([]*Member, partitions), map[*Member]int{}
	share, spare := partitions/len(members), partitions%len(members)
	for partition := range owners {
		var best uint64
		for _, m := range members {
			hasRoom := load[m] < share || load[m] == share && spare > 0
			if s := score(m.ID, partition); hasRoom && s >= best {
				owners[partition], best = m, s
			}
		}
		load[owners[partition]]++
		if load[owners[partition]] > share {
			spare--
		}
	}
	return owners
}

func score(member string, partition int) uint64 {
	sum := sha256.Sum256([]byte(member + "/" + strconv.Itoa(partition)))
	return binary.BigEndian.Uint64(sum[:])
}
