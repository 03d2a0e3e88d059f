package console

import (
	"context"
	"io"
	"net/http"

	"github.com/idlewell/idlewell/client"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/ops/liveops"
	"github.com/idlewell/idlewell/internal/protocol"
)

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

func errNoPlay() error {
	return protocol.Refuse(wire.ErrForbidden, "the console plays only on a server with --allow-skip")
}

func (c *Console) act(ctx context.Context, r *http.Request) (*wire.Reply, error) {
	if !c.config.AllowSkip {
		return nil, errNoPlay()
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
