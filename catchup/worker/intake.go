package worker

import (
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/system/buildinfo"
	"github.com/idlewell/idlewell/internal/text/ident"
	"github.com/idlewell/idlewell/internal/worker/fleet"
	"github.com/idlewell/idlewell/timersvc"
)

// What may wait in one subscription. Past that, NATS drops messages and clients retry.
const (
	pendingMessages = 65_536
	pendingBytes    = 32 << 20
)

// maxReplySubject keeps a forwarded request under the server's limit on a
// line, past which it would close the worker's connection.
const maxReplySubject = 512

// These are the tokens of a subject that say who is asking.
const (
	viaAct   = "act"
	viaAdmin = "admin"
	viaWake  = "wake"
)

// incoming is a request as it arrived. None of its headers is kept.
type incoming struct {
	via, player, replyTo string
	body                 []byte
	arrived              time.Time
}

// listenToClients joins the queue that all workers share. Clients name no
// partition, so a request is forwarded if another worker owns its player.
func (w *node) listenToClients() (err error) {
	w.service, err = micro.AddService(w.nc, micro.Config{
		Name: "idlewell", Version: buildinfo.Version(), Description: "Worker of the game " + w.log.Game(),
		Metadata: map[string]string{"game": w.log.Game(), "worker": w.id}, QueueGroup: "idlewell",
		// The library's own figures cover only the routing, as the reply is sent later.
		StatsHandler: func(*micro.Endpoint) any { return w.metrics.totals() },
	})
	if err != nil {
		return err
	}
	for _, via := range []string{viaAct, viaAdmin} {
		prefix := w.subjects.Join(via, "")
		handler := micro.HandlerFunc(func(r micro.Request) {
			w.route(incoming{via, r.Subject()[len(prefix):], r.Reply(), r.Data(), time.Now()})
		})
		err := w.service.AddEndpoint(via, handler, micro.WithEndpointSubject(prefix+">"),
			micro.WithEndpointPendingLimits(pendingMessages, pendingBytes))
		if err != nil {
			return err
		}
	}
	return nil
}

// listenToPeers takes what other processes send to this one, once joined is
// closed. Each token has its own subscription, so no burst of wakes holds up an action.
func (w *node) listenToPeers(joined <-chan struct{}) error {
	for _, via := range []string{viaAct, viaAdmin, viaWake} {
		prefix := w.subjects.Join("worker", w.id, via, "")
		sub, err := w.nc.Subscribe(prefix+"*", func(msg *nats.Msg) {
			<-joined
			in := incoming{via, msg.Subject[len(prefix):], msg.Reply, msg.Data, time.Now()}
			if via == viaWake {
				w.wake(in.player)
			} else if w.screen(in) {
				// It is served even if this worker disagrees about the owner, so nothing goes in circles.
				w.accept(in)
			}
		})
		if err != nil {
			return err
		}
		w.subs = append(w.subs, sub)
		if err := sub.SetPendingLimits(pendingMessages, pendingBytes); err != nil {
			return err
		}
	}
	return nil
}

// screen reports whether a request is worth a look at its body.
func (w *node) screen(in incoming) bool {
	// NATS does not hold a reply subject against the sender's permissions, so a
	// client could otherwise have the worker write anywhere, the log included.
	inbox := nats.InboxPrefix
	if (w.config.SignIn || w.fleet.View().SignIn) && in.via == viaAct {
		inbox = w.subjects.Inbox(in.player) + "."
	}
	if in.replyTo != "" && !strings.HasPrefix(in.replyTo, inbox) || len(in.replyTo) > maxReplySubject {
		w.metrics.requests.WithLabelValues("invalid", "dropped").Inc()
		return false
	}
	if err := ident.Check(in.player); err != nil && !in.isForAll() {
		w.refuse(in, wire.Request{}, protocol.Refuse(wire.ErrBadRequest, "player: %v", err))
		return false
	}
	if !w.stalls.steady() {
		w.refuse(in, wire.Request{},
			protocol.Refuse(wire.ErrUnavailable, "the worker has stalled, and the request may be stale"))
		return false
	}
	return true
}

func (w *node) route(in incoming) {
	// Answering a flood, even with rate_limited, would hold up everyone behind it.
	if in.via == viaAct && ident.Check(in.player) == nil && !w.flood.allow(in.player, in.arrived) {
		w.metrics.requests.WithLabelValues("invalid", "dropped").Inc()
		return
	}
	if !w.screen(in) {
		return
	}
	owner := w.ownerOf(in.player)
	if owner == nil || owner.ID == w.id || len(in.body) > protocol.MaxRequestSize {
		w.accept(in)
		return
	}
	w.metrics.forwarded.Inc()
	forward := &nats.Msg{
		Subject: w.subjects.Join("worker", owner.ID, in.via, in.player), Reply: in.replyTo, Data: in.body,
	}
	if w.nc.PublishMsg(forward) != nil {
		w.accept(in)
	}
}

// ownerOf returns the worker that caches a player, or nil.
func (w *node) ownerOf(player string) *fleet.Member {
	if owners := w.fleet.View().Workers; owners != nil {
		return owners[w.log.Partition(player)]
	}
	return nil
}

// accept queues a request for its player's turn, or refuses it at once.
func (w *node) accept(in incoming) {
	if in.isForAll() {
		w.acceptForAll(in)
		return
	}
	request, refusal := protocol.ParseRequest(in.body)
	if limited := w.checkLimits(in, request); limited != nil {
		w.refuseAsLimited(in, request, limited)
		return
	}
	if refusal == nil {
		refusal = authorize(in.via, &request)
	}
	if refusal == nil {
		if err := w.cycle.Do(in.player, func() { w.serve(in, request) }); errors.Is(err, timersvc.ErrBusy) {
			refusal = protocol.Refuse(wire.ErrUnavailable, "too many requests are waiting")
		} else if err != nil {
			refusal = protocol.Refuse(wire.ErrUnavailable, "the worker is stopping")
		}
	}
	if refusal != nil {
		w.refuse(in, request, refusal)
	}
}

// checkLimits counts a player's request. The backend has no limit, so a player cannot starve their own purchases.
func (w *node) checkLimits(in incoming, request wire.Request) *wire.Error {
	if in.via == viaAct && !w.limiter.allow(in.player, in.arrived) {
		return protocol.Refuse(wire.ErrRateLimited, "a player may send %g requests a second", w.config.RateLimit)
	}
	return w.checkBudget(in, request)
}

// authorize checks that an action came on its subject, and sees that it has an id.
func authorize(via string, request *wire.Request) *wire.Error {
	action := protocol.ActionsOf(*request)[0].Action
	switch sender := protocol.SenderOfRequest(*request); {
	case sender == protocol.Backend && via != viaAdmin:
		return protocol.Refuse(wire.ErrForbidden, "only the backend may %s, on the admin subject", action)
	case sender == protocol.Player && via != viaAct:
		return protocol.Refuse(wire.ErrForbidden, "only the player may %s, on the act subject", action)
	case request.ID != "" || sender == protocol.Anyone:
	case protocol.NeedsID(*request):
		return protocol.Refuse(wire.ErrBadRequest, `%s needs an "id", so that a retry does not count twice`,
			request.Action)
	default:
		request.ID = uuid.NewString()
	}
	return nil
}
