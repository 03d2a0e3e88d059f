package fleet

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSharesAreEvenAndFewPartitionsMove(t *testing.T) {
	var members []*Member
	var before []*Member
	for n := 1; n <= 70; n++ {
		members = append(members, &Member{ID: fmt.Sprint("m", n)})
		owners := assign(members, 64)
		for _, m := range members {
			assert.Contains(t, []int{64 / n, 64/n + 1}, Share(owners, m.ID), "%d members", n)
		}
		moved := 0
		for partition := range before {
			if before[partition] != owners[partition] {
				moved++
			}
		}
		assert.LessOrEqual(t, moved, 64/n+16, "%d members", n)
		before = owners
	}
}

func TestAWorkerThatLacksACallbackOwnsNothing(t *testing.T) {
	view := newView(map[string]*Member{
		"old": {ID: "old", Worker: true}, "new": {ID: "new", Worker: true, Callbacks: []string{"chest"}},
	}, 64)
	assert.Equal(t, 64, Share(view.Workers, "new"))
}
