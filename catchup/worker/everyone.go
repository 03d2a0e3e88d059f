package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
	"github.com/idlewell/idlewell/internal/store/registry"
	"github.com/idlewell/idlewell/internal/system/periodic"
)

const giftPoll = 500 * time.Millisecond

func (in incoming) isForAll() bool { return in.via == viaAdmin && in.player == protocol.Everyone }

// acceptForAll queues a request that is about no one player.
func (w *node) acceptForAll(in incoming) {
	request, refusal := protocol.ParseRequest(in.body)
	if refusal == nil && !protocol.Describe(request.Action).IsForAll && request.Action != wire.ReadBoard {
		refusal = protocol.Refuse(wire.ErrBadRequest, "%s takes only gift, withdraw, gifts and board", in.player)
	}
	serve := func() {
		reply, err := w.answerForAll(in, request)
		w.respond(in, request, reply, err)
	}
	if refusal == nil && w.slowReads.Do(in.player+string(request.Action), serve) != nil {
		refusal = protocol.Refuse(wire.ErrUnavailable, "too many requests are waiting")
	}
	if refusal != nil {
		w.refuse(in, request, refusal)
	}
}

func (w *node) answerForAll(in incoming, request wire.Request) (reply wire.Reply, err error) {
	ctx, cancel := context.WithDeadline(context.Background(), in.arrived.Add(requestTimeout))
	defer cancel()
	switch request.Action {
	case wire.ReadBoard:
		reply.Board, err = w.readBoardAsBackend(in, request)
		return reply, err
	case wire.SendGift:
		reply.Duplicate, err = w.sendGift(ctx, request)
	case wire.WithdrawGift:
		err = registry.Of(w.log).WithdrawGift(ctx, request.Name)
	}
	if err == nil {
		reply.Gifts, err = w.readGifts(ctx)
	}
	return reply, err
}

func (w *node) sendGift(ctx context.Context, request wire.Request) (isRepeat bool, err error) {
	g, now := w.rulesInForce(), w.now().UnixMilli()
	content := g.Content(cmp.Or(request.Instance, g.Contents[0].ID))
	if content == nil {
		return false, protocol.Refuse(wire.ErrUnknownInstance, "the game has no content %q", request.Instance)
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(request.Items)), amount.Amount.IsZero) {
		return false, protocol.Refuse(wire.ErrBadRequest, "each amount of a gift must be above 0")
	}
	if refusal := rules.CheckGift(content, request.Items); refusal != nil {
		return false, refusal
	}
	return registry.Of(w.log).SendGift(ctx, wire.Gift{
		Name: request.Name, Instance: content.ID, Items: request.Items, Reason: request.Reason,
		Sent: now, Expires: now + request.Duration,
	})
}

// readGifts also gives them to the decisions from now on.
func (w *node) readGifts(ctx context.Context) ([]wire.Gift, error) {
	w.readingGifts.Lock()
	defer w.readingGifts.Unlock()
	gifts, err := registry.Of(w.log).Gifts(ctx, w.now().UnixMilli())
	if err == nil {
		w.gifts.Store(&gifts)
	}
	return gifts, err
}

// followGifts keeps the last list through an outage, which other parts of the worker report.
func (w *node) followGifts(ctx context.Context) {
	periodic.Run(ctx, giftPoll, func() { _, _ = w.readGifts(ctx) })
}

func (w *node) knownGifts() []wire.Gift {
	if gifts := w.gifts.Load(); gifts != nil {
		return *gifts
	}
	return nil
}
