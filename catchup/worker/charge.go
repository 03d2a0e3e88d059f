package worker

import (
	"time"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

const (
	// lateRefusal is how long the answer waits for a player who goes on asking while they are limited.
	lateRefusal = 100 * time.Millisecond
	// heavyDebt is what a state of 250 KB costs. Ordinary requests are paid off before the next may come.
	heavyDebt = 100 * time.Millisecond
)

func accountOf(in incoming, request wire.Request) account {
	return account{player: in.player, isRead: protocol.SenderOf(request.Action) == protocol.Anyone}
}

// checkBudget refuses a player who is overdrawn. The backend has no budget.
func (w *node) checkBudget(in incoming, request wire.Request) *wire.Error {
	if in.via != viaAct || !w.budget.isOverdrawn(accountOf(in, request), time.Now()) {
		return nil
	}
	return protocol.Refuse(wire.ErrRateLimited, "the player's requests have caused too much work; wait a moment")
}

func (w *node) charge(in incoming, request wire.Request, work int64) {
	w.metrics.work.Add(float64(work))
	if in.via == viaAct {
		w.budget.charge(accountOf(in, request), work, time.Now())
	}
}

// isHeavy reports whether a player has lately caused so much work that their state is written in the lane.
func (w *node) isHeavy(in incoming, request wire.Request) bool {
	return in.via == viaAct && w.budget.debt(accountOf(in, request), time.Now()) > heavyDebt
}

// ranking returns what gives a request its place in the lane.
func (w *node) ranking(in incoming, request wire.Request) func() rank {
	return func() rank {
		a := accountOf(in, request)
		return rank{isRead: a.isRead, debt: w.budget.debt(a, time.Now())}
	}
}

// refuseAsLimited answers at once, unless the player is refused more often than
// they may ask. A client that sends its next request on each answer would otherwise take a whole core.
func (w *node) refuseAsLimited(in incoming, request wire.Request, refusal *wire.Error) {
	if w.refusals.allow(in.player, time.Now()) {
		w.refuse(in, request, refusal)
		return
	}
	time.AfterFunc(lateRefusal, func() { w.refuse(in, request, refusal) })
}
