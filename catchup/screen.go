package catchup

import (
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
	"github.com/idlewell/idlewell/internal/rules"
)

// screen makes the checks of the protocol, which come before those of the rules.
func (s *stepper) screen(request wire.Request, body []byte) (duplicateOf uint64, _ *wire.Error) {
	p := s.Player
	readsPlayer := request.Action == wire.ReadState || request.Action == wire.ReadForecast
	if readsPlayer && p.Version == 0 {
		return 0, protocol.Refuse(wire.ErrUnknownPlayer, "player %q has not acted yet", p.ID)
	}
	if readsPlayer && p.Erased {
		return 0, protocol.Refuse(wire.ErrUnknownPlayer, "player %q has been erased", p.ID)
	}
	if request.Action == wire.ReadBoard {
		_, _, refusal := rules.FindBoard(p.Rules, request.Name)
		return 0, refusal
	}
	if protocol.SenderOf(request.Action) == protocol.Anyone {
		return 0, nil
	}
	if protocol.Describe(request.Action).IsForAll {
		return 0, protocol.Refuse(wire.ErrBadRequest, "%s is about all players, so send it to %s",
			request.Action, protocol.Everyone)
	}
	if p.Erased {
		return 0, protocol.Refuse(wire.ErrErased, "player %q has been erased, and the id cannot be used again", p.ID)
	}
	sender := protocol.SenderOfRequest(request)
	isOthers := func(action wire.Request) bool { return protocol.SenderOf(action.Action) != sender }
	if slices.ContainsFunc(request.Actions, isOthers) {
		return 0, protocol.Refuse(wire.ErrForbidden, "a batch has the player's actions or the backend's, not both")
	}
	backend := sender == protocol.Backend
	if backend && request.Device != "" {
		return 0, protocol.Refuse(wire.ErrBadRequest, `the backend's actions take no "device"`)
	}
	if seq, same := p.Memory.Recall(backend, request.ID, body); same {
		return seq, nil
	} else if seq != 0 {
		return 0, protocol.Refuse(wire.ErrIDReused, "the id %q was used for another request", request.ID)
	}
	if seq := p.Memory.RecallReceipt(request.Action, request.Receipt); seq != 0 {
		return seq, nil
	}
	if seq := rules.RecallTransaction(p, request.Transaction); seq != 0 {
		return seq, nil
	}
	if slices.Contains(s.claimed, request.Transaction) {
		return 0, protocol.Refuse(wire.ErrAlreadyClaimed, "the transaction is another player's, or has been refunded")
	}
	if p.Banned && !backend {
		return 0, protocol.Refuse(wire.ErrBanned, "player %q is banned", p.ID)
	}
	if request.Rules != "" && request.Rules != p.Rules.Hash {
		return 0, protocol.Refuse(wire.ErrStaleRules, "the player's rules are now %s", p.Rules.Hash)
	}
	if request.Version != nil && *request.Version != s.knownVersion && !s.isRedoing {
		return 0, protocol.Refuse(wire.ErrStaleVersion, "the player's version is now %d", s.knownVersion)
	}
	return 0, nil
}
