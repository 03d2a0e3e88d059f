package fleet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheViewFollowsEachChangeOfFitness(t *testing.T) {
	f := &Fleet{partitions: 1, self: "a", members: map[string]*Member{}, heard: map[string]time.Time{}}
	m := Member{ID: "a", Worker: true, Timers: true, Rebuilding: true}
	for _, step := range []struct {
		change func()
		want   fitness
	}{
		{func() {}, fitness{worker: true}},
		{func() { m.Rebuilding = false }, fitness{worker: true, timers: true}},
		{func() { m.Ranks = true }, fitness{worker: true, timers: true, boards: true}},
		{func() { m.Ranks = false }, fitness{worker: true, timers: true}},
		{func() { m.Unfit = "its clock is wrong" }, fitness{}},
	} {
		step.change()
		f.note(new(m))
		view := f.View()
		assert.Equal(t, step.want, fitness{view.Workers != nil, view.Timers != nil, view.Boards != nil}, "%+v", m)
	}
}
