package server

import (
	"context"
	"time"

	"github.com/idlewell/idlewell/eventlog"
	"github.com/idlewell/idlewell/internal/serve/auth"
	"github.com/idlewell/idlewell/internal/store/jsapi"
	"github.com/idlewell/idlewell/internal/store/registry"
)

// evictAgainAfter outlasts the time in which a sign-in that was under way at a ban gets in.
const evictAgainAfter = 2 * time.Second

// serveSignIn uses a connection of its own. The server reads each connection in order,
// so on the worker's a crowd that signs in would hold up the players who are in.
func (s *Server) serveSignIn(options Options) (err error) {
	logger := options.Worker.Logger
	if s.signIn, err = s.dialLasting(logger.With("connection", "sign-in")); err != nil {
		return err
	}
	config := auth.Config{Keys: options.Keys, Game: options.Worker.Game.ID, Logger: logger}
	config.APIPrefix = jsapi.Prefix(s.js)
	config.IsBanned = func(player string) bool { return s.bans.Load().Has(player) }
	if s.broker == nil {
		config.GoClientWait = auth.FirstPing
	}
	return auth.Serve(s.signIn, config)
}

// followBans has every process end a banned player's connections, so it is done even if one of them dies.
func (s *Server) followBans(ctx context.Context, log *eventlog.Log, options Options) error {
	evict := func(player string) {
		if s.Conn.IsClosed() || !s.bans.Load().Has(player) {
			return
		}
		if err := options.Keys.Evict(s.dialAnonymously, player); err != nil && !s.Conn.IsClosed() {
			options.Worker.Logger.Warn("a banned player's connections were not ended", "player", player, "error", err)
		}
	}
	bans, err := registry.Of(log).FollowBans(ctx, func(player string) {
		go evict(player)
		time.AfterFunc(evictAgainAfter, func() { evict(player) })
	})
	if err == nil {
		s.bans.Store(bans)
	}
	return err
}
