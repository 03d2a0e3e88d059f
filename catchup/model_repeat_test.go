package catchup_test

import (
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
)

// payForCycle takes what a cycle of a repeat generator uses, or else halts it.
func (in *modelInstance) payForCycle(def *game.Generator) bool {
	uses := in.uses(def, in.awayRate())
	if in.affords(uses) {
		for id, n := range uses {
			in.consume(id, n)
		}
		return true
	}
	for id, n := range uses {
		if in.quantity(id).Cmp(n) < 0 {
			in.noteRanOut(id)
		}
	}
	in.generators[def.ID].halt()
	in.halted[def.ID] = in.now
	return false
}

func (g *modelGenerator) halt() { g.running, g.progress = false, whole(0) }

func (in *modelInstance) startWork(def *game.Generator) wire.Code {
	switch g := in.generators[def.ID]; {
	case def.Mode == game.ModeFlow && !def.Stoppable:
		return wire.ErrNotForSale
	case def.Mode == game.ModeFlow && !g.stopped:
		return wire.ErrAlreadyRunning
	case def.Mode == game.ModeFlow:
		g.stopped = false
	case g.count.Sign() == 0:
		return wire.ErrNotOwned
	case in.isLocked(def):
		return wire.ErrLocked
	case g.running:
		return wire.ErrAlreadyRunning
	case !in.affords(in.uses(def, whole(1))):
		return wire.ErrCannotAfford
	default:
		for _, other := range in.Generators {
			if other.Slot != "" && other.Slot == def.Slot {
				in.generators[other.ID].halt()
			}
		}
		g.running, g.progress = true, whole(0)
	}
	in.noteDone(def.ID)
	return accepted
}

func (in *modelInstance) stopWork(def *game.Generator) wire.Code {
	switch g := in.generators[def.ID]; {
	case def.Mode == game.ModeFlow && !def.Stoppable:
		return wire.ErrNotForSale
	case def.Mode == game.ModeFlow && !g.stopped:
		g.stopped = true
	case def.Mode == game.ModeFlow || !g.running:
		return wire.ErrNotRunning
	default:
		g.halt()
	}
	return accepted
}

func isWork(item game.Item) bool {
	def, ok := item.(*game.Generator)
	return ok && (def.Mode == game.ModeFlow || def.Mode == game.ModeRepeat)
}
