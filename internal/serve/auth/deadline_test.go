package auth

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDeadlines(t *testing.T) {
	const second = time.Second
	began := time.Unix(1_800_000_000, 0)
	// left is the time for a request that a server made at one offset, and that arrives at another.
	left := func(d *deadlines, server, lang string, issued, arrived time.Duration) time.Duration {
		e := envelope{Server: server, Issued: began.Add(issued).Unix(), Expires: began.Add(issued + 5*second).Unix()}
		e.NATS.Connect.Lang = lang
		now := began.Add(arrived)
		return d.of(e, now).Sub(now) + answerTime
	}

	d := &deadlines{goClientWait: FirstPing}
	assert.Equal(t, 5*second, left(d, "a", "nats.ws", 0, 0))
	assert.Equal(t, 2*second, left(d, "a", "go", 0, 0))
	assert.Equal(t, 2*second, left(d, "a", "nats.ws", 0, 3*second), "the time on its way counts")
	assert.Equal(t, -second, left(d, "a", "go", 0, 3*second))
	assert.Equal(t, 5*second, left(new(deadlines), "a", "go", 0, 0), "a server that sends no early PING")

	assert.Equal(t, 2*second, left(d, "behind", "go", 0, 4*second), "a clock that is off refuses nobody")
	assert.Equal(t, second, left(d, "behind", "go", 0, 5*second))
	assert.Equal(t, 2*second, left(d, "ahead", "go", 9*second, 5*second))
	assert.Equal(t, 2*second, left(d, "ahead", "go", 6*second, 6*second), "nor does one that is set right")
	assert.Negative(t, left(d, "new", "nats.ws", 0, 11*second), "no clock is that far off")
	assert.Equal(t, 2*second, left(d, "a", "go", 2*time.Minute, 2*time.Minute+3*second), "a drift is learnt")
}
