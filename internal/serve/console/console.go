// Package console serves the web console: its pages, and a JSON API over the
// same client, history and projections as the command line. It holds no rules.
package console

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/ops/status"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/ident"
)

//go:embed assets
var assets embed.FS

// Config describes a console.
type Config struct {
	Game liveops.Game
	// AllowSkip turns the Play page on.
	AllowSkip bool
	Access    Access
	// DialAs is set under sign-in, where a player's replies go only to their own inbox.
	DialAs func(player string) (*nats.Conn, error)
}

// Console is an http.Handler.
type Console struct {
	http.Handler
	config  Config
	client  *client.Client
	economy *economy
	// bots admits the runs of the Balance page.
	bots *semaphore.Weighted
}

// New returns a console, which reads nothing until it is asked.
func New(config Config) *Console {
	c := &Console{
		config: config, client: client.New(config.Game.JS.Conn(), config.Game.Log.Game()),
		economy: &economy{game: config.Game}, bots: semaphore.NewWeighted(mostBots),
	}
	mux := http.NewServeMux()
	pages, _ := fs.Sub(assets, "assets") // the name is valid
	mux.Handle("GET /", http.FileServerFS(pages))
	mux.Handle("GET /api/game", api(c.game))
	mux.Handle("GET /api/rules", api(c.rules))
	mux.Handle("GET /api/system", api(c.system))
	mux.Handle("GET /api/economy", api(c.economy.view))
	mux.Handle("GET /api/players", api(c.economy.recentPlayers))
	mux.Handle("POST /api/balance", api(c.balance))
	mux.Handle("POST /api/everyone", api(c.everyone))
	mux.Handle("POST /api/import", api(c.importPlayers))
	mux.Handle("POST /api/players/{player}/act", api(c.act))
	mux.Handle("POST /api/players/{player}/admin", api(c.admin))
	mux.Handle("POST /api/players/{player}/erase", api(c.erase))
	mux.Handle("POST /api/players/{player}/preview", api(c.preview))
	mux.Handle("GET /api/players/{player}/outlook", api(c.outlook))
	mux.Handle("GET /api/players/{player}/history", api(c.history))
	mux.Handle("GET /api/players/{player}/explain", api(c.explain))
	mux.Handle("GET /api/players/{player}/events", api(c.events))
	mux.Handle("GET /api/players/{player}/state", api(c.stateAt))
	mux.Handle("GET /api/players/{player}/export", download(api(c.export)))
	c.Handler = config.Access.guard(mux)
	return c
}

// Close stops following the log.
func (c *Console) Close() { c.economy.close() }

// api answers with what a function returns, as JSON.
func api[T any](answer func(context.Context, *http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if player := r.PathValue("player"); player != "" && ident.Check(player) != nil {
			fail(w, badRequest(ident.Check(player)))
			return
		}
		value, err := answer(r.Context(), r)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // a page that has gone needs no answer
	})
}

func download(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if player := r.PathValue("player"); ident.Check(player) == nil {
			w.Header().Set("Content-Disposition", `attachment; filename="`+player+`.json"`)
		}
		next.ServeHTTP(w, r)
	})
}

func badRequest(cause error) error { return protocol.Refuse(wire.ErrBadRequest, "%v", cause) }

func fail(w http.ResponseWriter, err error) {
	refusal, known := errors.AsType[*wire.Error](err)
	if errors.Is(err, history.ErrNoAbsence) {
		refusal = protocol.Refuse(wire.ErrBadRequest, "%v", err)
	} else if !known {
		refusal = protocol.Refuse(wire.ErrUnavailable, "%v", err)
	}
	status := http.StatusBadRequest
	switch refusal.Code {
	case wire.ErrUnknownPlayer:
		status = http.StatusNotFound
	case wire.ErrForbidden:
		status = http.StatusForbidden
	case wire.ErrUnavailable:
		status = http.StatusServiceUnavailable
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(wire.Reply{Error: refusal}) // as above
}

type gameInfo struct {
	Game      string `json:"game"`
	AllowSkip bool   `json:"allow_skip"`
}

func (c *Console) game(context.Context, *http.Request) (gameInfo, error) {
	return gameInfo{c.config.Game.Log.Game(), c.config.AllowSkip}, nil
}

func (c *Console) system(ctx context.Context, _ *http.Request) (*status.Status, error) {
	s := status.OfLog(ctx, c.config.Game.Log)
	return s, s.AddProcesses(ctx, c.config.Game.JS.Conn())
}
