package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/idlewell/idlewell/client/wire"
)

const (
	outboxFormat = 1
	// mostInABatch is below the 64 ids that the server remembers, as each action of a batch has one.
	mostInABatch = 32
	mostTaps     = 100
	// tapInterval is between requests that have only taps. The estimate shows each tap at once all the same.
	tapInterval = 250 * time.Millisecond
	// deviceLength is short, as each event has the name, which need only differ from the player's other devices.
	deviceLength = 8
)

// Pending is an action that a Session has taken on.
type Pending struct {
	request wire.Request
	// sending is the id of the request that it goes in. Once that is set, it may have been sent, and goes in no other.
	sending string
	// joins says that it is a tap which is counted with the one before.
	joins bool
	// isSplit says that it was refused as part of a count.
	isSplit bool
	// isRestored says that it is from an earlier run of the app, and hasOwnID that the caller chose its id.
	isRestored, hasOwnID bool

	done  chan struct{}
	reply *wire.Reply
	err   error
}

// Action returns the action, with its id.
func (p *Pending) Action() wire.Request { return p.request }

// Wait returns what Player.Do would. Taps that were counted together share their events. If the context ends first,
// the session goes on trying.
func (p *Pending) Wait(ctx context.Context) (*wire.Reply, error) {
	select {
	case <-p.done:
		return p.reply, p.err
	case <-ctx.Done():
		return nil, &UnsettledError{p.request.ID, ctx.Err()}
	}
}

func (p *Pending) end(reply *wire.Reply, err error) {
	p.reply, p.err = reply, err
	close(p.done)
}

// isPresence holds for what is about now. It is sent alone, and not kept for the next start of the app.
func isPresence(request wire.Request) bool {
	return request.Action == wire.Resume || request.Action == wire.Pause
}

// outbox is the unsettled actions, in order.
type outbox struct {
	storage     Storage
	key, device string
	actions     []*Pending
	// gathersUntil ends the interval after a request that ended with a tap.
	gathersUntil time.Time
}

type storedOutbox struct {
	Format  int            `json:"format"`
	Device  string         `json:"device"`
	Actions []storedAction `json:"actions"`
}

// storedAction is what the storage keeps of a Pending.
type storedAction struct {
	Request wire.Request `json:"request"`
	Sending string       `json:"sending,omitempty"`
	Joins   bool         `json:"joins,omitempty"`
}

func openOutbox(storage Storage, game, player string) (*outbox, error) {
	o := &outbox{storage: storage, key: "idlewell.outbox." + game + "." + player, device: rand.Text()[:deviceLength]}
	if storage == nil {
		return o, nil
	}
	text, err := storage.Load(o.key)
	if err != nil {
		return nil, err
	}
	if text == nil {
		return o, o.save()
	}
	var stored storedOutbox
	if json.Unmarshal(text, &stored) != nil || stored.Format == 0 { // no player could mend it, so it is set aside
		return o, cmp.Or(storage.Save(o.key+".damaged", text), o.save())
	}
	if stored.Format != outboxFormat {
		return nil, fmt.Errorf("%s has the format %d, which is of a later client", o.key, stored.Format)
	}
	o.device = stored.Device
	for _, l := range stored.Actions {
		o.actions = append(o.actions, &Pending{
			request: l.Request, sending: l.Sending, joins: l.Joins, isRestored: true, done: make(chan struct{}),
		})
	}
	return o, nil
}

func (o *outbox) save() error {
	if o.storage == nil {
		return nil
	}
	stored := storedOutbox{Format: outboxFormat, Device: o.device}
	for _, p := range o.actions {
		if !isPresence(p.request) {
			stored.Actions = append(stored.Actions, storedAction{p.request, p.sending, p.joins})
		}
	}
	text, _ := json.Marshal(stored) // plain data
	return o.storage.Save(o.key, text)
}

// group is the entries of one action: several, if they are taps.
type group []*Pending

// next returns the actions of the next request, unless there are none or only taps that may wait for more.
func (o *outbox) next(isTap func(wire.Request) bool) (groups []group) {
	cannotWait := func(p *Pending) bool { return p.sending != "" || p.isSplit || !isTap(p.request) }
	if len(o.actions) == 0 || time.Now().Before(o.gathersUntil) && !slices.ContainsFunc(o.actions, cannotWait) {
		return nil
	}
	if o.actions[0].sending == "" {
		o.seal(isTap)
	}
	for i, p := range o.actions {
		if p.sending != o.actions[0].sending || i > 0 && p.sending == p.request.ID {
			break
		}
		if p.joins && i > 0 {
			groups[len(groups)-1] = append(groups[len(groups)-1], p)
		} else {
			groups = append(groups, group{p})
		}
	}
	o.gathersUntil = time.Time{}
	if isTap(groups[len(groups)-1][0].request) {
		o.gathersUntil = time.Now().Add(tapInterval)
	}
	return groups
}

// seal chooses the entries of the next request. Only taps at its end are counted together: a count is all or nothing,
// and if it is refused they go again one by one, which nothing may have overtaken.
func (o *outbox) seal(isTap func(wire.Request) bool) {
	waiting := o.actions
	if i := slices.IndexFunc(waiting, func(p *Pending) bool { return p.sending != "" }); i >= 0 {
		waiting = waiting[:i]
	}
	areEqualTaps := func(i, j int) bool {
		a, b := waiting[i].request, waiting[j].request
		isSame := a.Item == b.Item && a.Instance == b.Instance && a.Rules == b.Rules
		return isSame && !waiting[i].isSplit && !waiting[j].isSplit && isTap(a) && isTap(b)
	}
	size := min(len(waiting), mostInABatch)
	lastAction := size - 1
	for lastAction > 0 && areEqualTaps(lastAction-1, lastAction) {
		lastAction--
	}
	for size < len(waiting) && size-lastAction < mostTaps && areEqualTaps(lastAction, size) {
		size++
	}
	sending := waiting[0].request.ID
	if lastAction > 0 {
		sending = uuid.NewString()
	}
	for i, p := range waiting[:size] {
		p.sending, p.joins = sending, i > lastAction
	}
}

// requestOf returns the request that carries some groups.
func requestOf(groups []group) wire.Request {
	actions := make([]wire.Request, len(groups))
	for i, g := range groups {
		actions[i] = g[0].request
		if len(g) > 1 {
			actions[i].Count = fmt.Sprint(len(g))
		}
	}
	if len(actions) == 1 {
		return actions[0]
	}
	return wire.Request{ID: groups[0][0].sending, Action: wire.Batch, Actions: actions}
}

// conclude ends the entries of each group with their part of a reply, or has them sent again.
func (o *outbox) conclude(groups []group, reply *wire.Reply) {
	if len(groups) == 1 {
		o.concludeGroup(groups[0], *reply)
		return
	}
	for i, g := range groups {
		if i < len(reply.Results) {
			result := reply.Results[i]
			o.concludeGroup(g, wire.Reply{Error: result.Error, Events: result.Events, State: reply.State})
			continue
		}
		// One malformed action has a whole batch refused. Sent alone, each gets its own answer.
		for _, p := range g {
			p.sending, p.joins = p.request.ID, false
		}
	}
}

func (o *outbox) concludeGroup(g group, reply wire.Reply) {
	isUntried := reply.Error != nil && reply.Error.Code == wire.ErrRateLimited
	if isUntried || reply.Error != nil && len(g) > 1 {
		for _, p := range g {
			p.sending, p.joins, p.isSplit = "", false, p.isSplit || !isUntried
		}
		return
	}
	o.actions = slices.DeleteFunc(o.actions, func(p *Pending) bool { return slices.Contains(g, p) })
	for _, p := range g {
		own := response{Reply: reply}
		own.ID, own.Duplicate = p.request.ID, reply.Duplicate && p.hasOwnID
		p.end(&own.Reply, own.refusal())
	}
}
