package client

import (
	"github.com/nats-io/nats.go"

	"github.com/idlewell/idlewell/internal/protocol"
)

// SignIn makes a connection that of one player. token is called at each
// connect, and so again when the server ends the connection with the last token.
func SignIn(game, player string, token func() string) nats.Option {
	return func(options *nats.Options) error {
		options.TokenHandler, options.InboxPrefix = token, protocol.Subjects(game).Inbox(player)
		options.IgnoreAuthErrorAbort = true
		return nil
	}
}
