package client

import (
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	// signInTimeout outlasts the time for which a server keeps a sign-in waiting.
	signInTimeout = 40 * time.Second
	// dialTimeout is shorter, so that a node that is gone is soon given up for the next.
	dialTimeout = 5 * time.Second
	// longestBackoff bounds the wait before a reconnect, as a multiple of nats.ReconnectWait.
	longestBackoff = 10
	// longestBusyBackoff takes its place after two sign-ins that the server was too busy for.
	longestBusyBackoff = 30
	// slowFailure tells a busy server from one that is down or refuses the token, which fail at once.
	slowFailure = 2 * time.Second
)

// SignIn makes a connection that of one player. token is called at each
// connect, and so again when the server ends the connection with the last token.
//
// So that a crowd can reconnect at once, it raises the default timeout to 40 s, and waits a random time before each
// reconnect: up to 4 s at first, then 2 to 8 s, and in the end 2 to 20 s. Once the server has twice been too busy to
// answer, it waits 2 to 60 s. Those waits scale with nats.ReconnectWait and take the place of
// nats.ReconnectJitter. A nats.CustomReconnectDelay replaces them.
func SignIn(game, player string, token func() string) nats.Option {
	return func(options *nats.Options) error {
		backoff := new(backoff)
		options.TokenHandler = func() string {
			defer func() { backoff.sendToken(time.Now()) }()
			return token()
		}
		options.InboxPrefix = protocol.Subjects(game).Inbox(player)
		options.IgnoreAuthErrorAbort = true
		if options.Timeout == nats.DefaultTimeout {
			options.Timeout = signInTimeout
			if options.Dialer == nil {
				options.Dialer = &net.Dialer{Timeout: dialTimeout}
			}
		}
		if options.CustomReconnectDelayCB == nil {
			// ReconnectWait is read late, as an option after this one may set it.
			options.CustomReconnectDelayCB = func(attempt int) time.Duration {
				return backoff.delay(options.ReconnectWait, attempt, time.Now())
			}
		}
		return nil
	}
}

// backoff keeps retries rare, as one that fails costs the server half as much as one that gets in.
type backoff struct {
	// tokenSent is when the last attempt sent its token, or nil if it did not get that far.
	tokenSent atomic.Pointer[time.Time]
	// slowFailures counts from the last time that the client was in.
	slowFailures int
}

func (b *backoff) sendToken(now time.Time) { b.tokenSent.Store(&now) }

func (b *backoff) delay(unit time.Duration, attempt int, now time.Time) time.Duration {
	sent := b.tokenSent.Swap(nil)
	if unit <= 0 {
		return 0
	}
	if attempt <= 1 {
		b.slowFailures = 0
		return rand.N(2 * unit)
	}
	units := min(2*attempt, longestBackoff)
	if sent != nil && now.Sub(*sent) >= slowFailure {
		b.slowFailures++
	}
	if b.slowFailures >= 2 {
		units = longestBusyBackoff
	}
	return unit + rand.N(unit*time.Duration(units-1))
}
