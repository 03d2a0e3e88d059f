package worker

import (
	"encoding/json"
	"sync"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/text/jsonout"
	"github.com/idlewell/idlewell/projector"
)

// draft is the body of a message.
type draft struct {
	body jsonout.Text
	// shows is the player whose state the body has, or nil. Each decision makes its own.
	shows *projector.Player
	// since, unless 0, is the version of the state in base. The body then has only how state differs from that.
	since       int64
	base, state []byte
}

var drafts = sync.Pool{New: func() any { return new(draft) }}

func (d *draft) release() {
	d.shows, d.since, d.base, d.state = nil, 0, d.base[:0], d.state[:0]
	drafts.Put(d)
}

// setBase has a reply leave out what the client knows from a player's state. With nil, it leaves out nothing.
func (d *draft) setBase(p *projector.Player) {
	d.since = 0
	if p != nil {
		d.base, _ = p.AppendState(d.base[:0]) // it cannot fail
		d.since = p.Version
	}
}

// encode writes a reply, unless the body is that of the same decision already.
func (d *draft) encode(reply *wire.Reply, state *projector.Player) (err error) {
	if state != nil && state == d.shows {
		return nil
	}
	d.shows = nil
	if state == nil && len(reply.Events) == 0 {
		whole, err := json.Marshal(*reply)
		d.body = append(d.body[:0], whole...)
		return err
	}
	// A reply that has a state or events has no other field but these.
	text := d.body[:0].Raw("{").MaybeString("id", reply.ID)
	if len(reply.Events) > 0 {
		text = text.Events(reply.Events)
	}
	if len(reply.Results) > 0 {
		text = text.Results(reply.Results)
	}
	text = text.MaybeTrue("duplicate", reply.Duplicate)
	if state != nil {
		text, err = d.appendState(text.Key("state"), state)
	}
	if err == nil {
		d.body, d.shows = text.Close(), state
	}
	return err
}

func (d *draft) appendState(text jsonout.Text, p *projector.Player) (_ jsonout.Text, err error) {
	if d.since == 0 {
		return p.AppendState(text)
	}
	if d.state, err = p.AppendState(d.state[:0]); err != nil {
		return nil, err
	}
	return protocol.AppendChanges(text, d.since, d.base, d.state), nil
}
