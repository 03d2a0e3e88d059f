package auth

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALongBacklogServesTheNewestAndDropsTheOldest(t *testing.T) {
	const extra = 10
	b := backlog{vacancies: 2}
	started := 0
	for i := range int64(maxBacklog + extra) {
		if b.push(pending{deadline: time.Unix(i, 0)}) {
			started++
		}
	}
	assert.Equal(t, 2, started)
	for i := int64(maxBacklog + extra - 1); i >= extra+shortBacklog; i-- {
		request, ok := b.pop()
		require.True(t, ok)
		require.Equal(t, i, request.deadline.Unix())
	}
	for i := int64(extra); i < extra+shortBacklog; i++ {
		request, ok := b.pop()
		require.True(t, ok)
		require.Equal(t, i, request.deadline.Unix())
	}
	_, ok := b.pop()
	assert.False(t, ok)
	assert.True(t, b.push(pending{}), "one goroutine has ended, so another starts")
	assert.False(t, b.push(pending{}))
}

func TestASteadyStreamStarvesNoRequest(t *testing.T) {
	const waiting = 64
	var b backlog
	for i := range int64(waiting) {
		b.push(pending{deadline: time.Unix(i, 0)})
	}
	for i := range int64(10 * waiting) {
		b.push(pending{deadline: time.Unix(waiting+i, 0)})
		request, ok := b.pop()
		require.True(t, ok)
		require.Equal(t, i, request.deadline.Unix())
	}
}
