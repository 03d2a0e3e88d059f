package client

import (
	"math/rand/v2"
	"net"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	// signInTimeout outlasts the time for which a server keeps a sign-in waiting.
	signInTimeout = 20 * time.Second
	// dialTimeout is shorter, so that a node that is gone is soon given up for the next.
	dialTimeout = 5 * time.Second
	// longestBackoff bounds the wait before a reconnect, as a multiple of nats.ReconnectWait.
	longestBackoff = 10
)

// SignIn makes a connection that of one player. token is called at each
// connect, and so again when the server ends the connection with the last token.
//
// So that a crowd can reconnect at once, it raises the default timeout to 20 s, and waits a random time
// before each reconnect: up to 4 s at first, then 2 to 8 s, and in the end 2 to 20 s. Those waits scale with
// nats.ReconnectWait and take the place of nats.ReconnectJitter. A nats.CustomReconnectDelay replaces them.
func SignIn(game, player string, token func() string) nats.Option {
	return func(options *nats.Options) error {
		options.TokenHandler, options.InboxPrefix = token, protocol.Subjects(game).Inbox(player)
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
				return reconnectDelay(options.ReconnectWait, attempt)
			}
		}
		return nil
	}
}

// reconnectDelay keeps retries rare, as one that fails costs the server half as much as one that gets in.
func reconnectDelay(unit time.Duration, attempt int) time.Duration {
	if unit <= 0 {
		return 0
	}
	if attempt <= 1 {
		return rand.N(2 * unit)
	}
	longest := unit * time.Duration(min(2*attempt, longestBackoff))
	return unit + rand.N(longest-unit)
}
