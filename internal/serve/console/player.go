package console

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/ops/history"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/duration"
)

const eventsPerPage = 50

type sender func(context.Context, wire.Request, ...client.Option) (*wire.Reply, error)

// relay sends the body on as a request. A refusal is a reply like any other.
func relay(ctx context.Context, r *http.Request, send sender) (*wire.Reply, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, protocol.MaxRequestSize+1))
	if err != nil {
		return nil, badRequest(err)
	}
	request, refusal := protocol.ParseRequest(body)
	// The client would make an id up, and a page that posts twice would then pay twice.
	if refusal == nil && request.ID == "" && protocol.NeedsID(request) {
		refusal = protocol.Refuse(wire.ErrBadRequest, `%s needs an "id"`, request.Action)
	}
	if refusal != nil {
		return &wire.Reply{ID: request.ID, Error: refusal}, nil
	}
	reply, err := send(ctx, request)
	if reply != nil {
		return reply, nil
	}
	return nil, err
}

func (c *Console) act(ctx context.Context, r *http.Request) (*wire.Reply, error) {
	if !c.config.AllowSkip {
		return nil, protocol.Refuse(wire.ErrForbidden, "the console plays only on a server with --allow-skip")
	}
	player, via := r.PathValue("player"), c.client
	if c.config.DialAs != nil {
		nc, err := c.config.DialAs(player)
		if err != nil {
			return nil, err
		}
		defer nc.Close()
		via = client.New(nc, c.config.Game.Log.Game())
	}
	return relay(ctx, r, via.Player(player).Do)
}

func (c *Console) admin(ctx context.Context, r *http.Request) (*wire.Reply, error) {
	return relay(ctx, r, c.client.Backend(r.PathValue("player")).Do)
}

func (c *Console) everyone(ctx context.Context, r *http.Request) (*wire.Reply, error) {
	return relay(ctx, r, c.client.Everyone().Do)
}

func (c *Console) export(ctx context.Context, r *http.Request) (*liveops.Export, error) {
	return c.config.Game.Export(ctx, r.PathValue("player"))
}

func (c *Console) erase(ctx context.Context, r *http.Request) (map[string]string, error) {
	player := r.PathValue("player")
	return map[string]string{"erased": player}, c.config.Game.Erase(ctx, player)
}

// study opens the game's past for one question.
func study[T any](ctx context.Context, c *Console, ask func(*history.History) (T, error)) (answer T, err error) {
	h, err := history.Open(ctx, c.config.Game.Log)
	if err != nil {
		return answer, err
	}
	return ask(h)
}

// version reads a parameter that is an event's version, or absent.
func version(r *http.Request, name string) (int64, error) {
	if r.FormValue(name) == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(r.FormValue(name), 10, 64)
	if err != nil {
		return 0, badRequest(errors.New(name + " must be the version of an event"))
	}
	return n, nil
}

func (c *Console) history(ctx context.Context, r *http.Request) (*history.Chart, error) {
	return study(ctx, c, func(h *history.History) (*history.Chart, error) {
		return h.Chart(ctx, r.PathValue("player"), time.Now().UnixMilli())
	})
}

func (c *Console) explain(ctx context.Context, r *http.Request) (*history.Absence, error) {
	ended, err := version(r, "event")
	if err != nil {
		return nil, err
	}
	return study(ctx, c, func(h *history.History) (*history.Absence, error) {
		return h.Explain(ctx, r.PathValue("player"), r.FormValue("instance"), ended, time.Now().UnixMilli())
	})
}

func (c *Console) stateAt(ctx context.Context, r *http.Request) (*wire.State, error) {
	at, err := duration.ParseTime(r.FormValue("at"), time.Now().UnixMilli())
	if err != nil {
		return nil, badRequest(err)
	}
	return study(ctx, c, func(h *history.History) (*wire.State, error) {
		return h.StateAt(ctx, r.PathValue("player"), at)
	})
}

type eventPage struct {
	Events []event.Event `json:"events"`
	More   bool          `json:"more"`
	Types  []event.Type  `json:"types"`
}

func (c *Console) events(ctx context.Context, r *http.Request) (eventPage, error) {
	before, err := version(r, "before")
	if err != nil {
		return eventPage{}, err
	}
	only, types := event.Type(r.FormValue("type")), map[event.Type]bool{}
	return study(ctx, c, func(h *history.History) (eventPage, error) {
		page := eventPage{Events: []event.Event{}}
		for entry, err := range h.Records(ctx, r.PathValue("player")) {
			if err != nil {
				return page, err
			}
			for _, e := range entry.Events {
				types[e.Type] = true
				if (only == "" || e.Type == only) && (before == 0 || e.Version < before) {
					page.Events = append(page.Events, e)
				}
			}
			if surplus := len(page.Events) - eventsPerPage; surplus > 0 {
				page.Events, page.More = page.Events[surplus:], true
			}
		}
		slices.Reverse(page.Events)
		page.Types = slices.Sorted(maps.Keys(types))
		return page, nil
	})
}
