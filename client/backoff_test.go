package client

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyABusyServerEarnsTheLongestWait(t *testing.T) {
	began := time.Unix(0, 0)
	longest := func(attempt int, failedAfter time.Duration) (longest time.Duration) {
		for range 1000 {
			var b backoff
			b.sendToken(began)
			longest = max(longest, b.delay(2*time.Second, attempt, began.Add(failedAfter)))
			assert.LessOrEqual(t, b.delay(2*time.Second, 2, began.Add(time.Hour)), 8*time.Second, "the server is down")
		}
		return longest
	}
	assert.InDelta(t, 50, longest(2, 2*time.Second).Seconds(), 10, "too busy")
	assert.LessOrEqual(t, longest(2, time.Millisecond), 8*time.Second, "refused at once")
	assert.LessOrEqual(t, longest(1, time.Hour), 4*time.Second, "connected for an hour")
}
