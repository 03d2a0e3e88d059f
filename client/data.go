package client

import (
	"context"
	"encoding/json"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

// Call sends a custom action. args is nil, or encodes as a JSON object. Result gives what came of it.
func (p *Player) Call(ctx context.Context, name string, args any, options ...Option) (*wire.Reply, error) {
	text, err := json.Marshal(args)
	if err != nil {
		return nil, protocol.Refuse(wire.ErrBadRequest, "args: %v", err)
	}
	return p.Do(ctx, wire.Request{Action: wire.Call, Name: name, Args: text}, options...)
}

// Result returns the JSON that the code of a custom action gave back, or nil.
func Result(reply *wire.Reply) json.RawMessage {
	for _, e := range protocol.EventsOf(reply) {
		if e.Call != nil {
			return e.Call.Result
		}
	}
	return nil
}

// Set writes keys of the player's data, such as "name". Each value is encoded as JSON, and nil removes a key.
func (p *Player) Set(ctx context.Context, data map[string]any, options ...Option) (*wire.Reply, error) {
	return p.Do(ctx, wire.Request{Action: wire.Set}, append([]Option{withData(data)}, options...)...)
}

// Write is Player.Set for the backend, which may write every key.
func (b *Backend) Write(ctx context.Context, data map[string]any, options ...Option) (*wire.Reply, error) {
	return b.Do(ctx, wire.Request{Action: wire.Write}, append([]Option{withData(data)}, options...)...)
}

func withData(data map[string]any) Option {
	return func(r *wire.Request) error {
		text, err := json.Marshal(data)
		if err != nil {
			return protocol.Refuse(wire.ErrBadRequest, "data: %v", err)
		}
		return json.Unmarshal(text, &r.Data)
	}
}
