package client_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client"
)

func applied(t *testing.T, options ...nats.Option) *nats.Options {
	result := nats.GetDefaultOptions()
	for _, option := range options {
		require.NoError(t, option(&result))
	}
	return &result
}

func TestSignInSpreadsReconnects(t *testing.T) {
	options := applied(t, client.SignIn("g", "ada", nil))
	assert.Equal(t, 40*time.Second, options.Timeout)
	require.NotNil(t, options.CustomReconnectDelayCB)
	for attempt, seconds := range map[int][2]float64{1: {0, 4}, 2: {2, 8}, 1000: {2, 20}} {
		var delays []float64
		for range 1000 {
			delays = append(delays, options.CustomReconnectDelayCB(attempt).Seconds())
		}
		assert.GreaterOrEqual(t, slices.Min(delays), seconds[0])
		assert.LessOrEqual(t, slices.Max(delays), seconds[1])
		assert.Greater(t, slices.Max(delays)-slices.Min(delays), (seconds[1]-seconds[0])/2)
	}
}

func TestSignInKeepsTheCallersOptions(t *testing.T) {
	signIn := client.SignIn("g", "ada", nil)
	for _, both := range []func(nats.Option) *nats.Options{
		func(own nats.Option) *nats.Options { return applied(t, own, signIn) },
		func(own nats.Option) *nats.Options { return applied(t, signIn, own) },
	} {
		assert.Equal(t, time.Minute, both(nats.Timeout(time.Minute)).Timeout)
		assert.LessOrEqual(t, both(nats.ReconnectWait(time.Millisecond)).CustomReconnectDelayCB(5), 10*time.Millisecond)
		assert.Zero(t, both(nats.ReconnectWait(0)).CustomReconnectDelayCB(5))
		hourly := nats.CustomReconnectDelay(func(int) time.Duration { return time.Hour })
		assert.Equal(t, time.Hour, both(hourly).CustomReconnectDelayCB(1))
	}
}
