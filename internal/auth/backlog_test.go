package auth

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheBacklogServesTheNewestAndDropsTheOldest(t *testing.T) {
	const extra = 10
	b := backlog{vacancies: 2}
	started := 0
	for i := range int64(maxBacklog + extra) {
		if b.push(pending{deadline: time.Unix(i, 0)}) {
			started++
		}
	}
	assert.Equal(t, 2, started)
	for i := int64(maxBacklog + extra - 1); i >= extra; i-- {
		request, ok := b.pop()
		require.True(t, ok)
		require.Equal(t, i, request.deadline.Unix())
	}
	_, ok := b.pop()
	assert.False(t, ok)
	assert.True(t, b.push(pending{}), "one goroutine has ended, so another starts")
	assert.False(t, b.push(pending{}))
}
