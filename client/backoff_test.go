package client

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyABusyServerEarnsTheLongestWait(t *testing.T) {
	began := time.Unix(0, 0)
	// longest returns the longest wait before a reconnect, after attempts that each failed after so long.
	longest := func(failedAfter ...time.Duration) (longest time.Duration) {
		for range 1000 {
			var b backoff
			wait := b.delay(2*time.Second, 1, began)
			for i, length := range failedAfter {
				b.sendToken(began)
				wait = b.delay(2*time.Second, 2+i, began.Add(length))
			}
			longest = max(longest, wait)
		}
		return longest
	}
	assert.InDelta(t, 50, longest(2*time.Second, 2*time.Second).Seconds(), 10, "too busy twice")
	assert.LessOrEqual(t, longest(2*time.Second), 8*time.Second, "too busy once")
	assert.LessOrEqual(t, longest(0, 0), 12*time.Second, "refused at once")
}
