package bench

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/catchup"
	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/game"
	"github.com/idlewell/idlewell/game/amount"
	"github.com/idlewell/idlewell/internal/studio/bots"
	"github.com/idlewell/idlewell/internal/text/duration"
	"github.com/idlewell/idlewell/projector"
)

const (
	// itemsPerGrant keeps a grant within the size of a request.
	itemsPerGrant = 50
	// rehearsals is how often each action must be accepted in a row.
	rehearsals  = 100
	mostActions = 10
)

// workload is what each player does. Every action must be accepted, as a refusal stores nothing and would flatter.
type workload struct {
	// grants make a player mid-game, who then takes the actions in turn.
	grants, actions []wire.Request
	isLemonade      bool
}

func (w workload) String() string {
	var names []string
	for _, action := range w.actions {
		names = append(names, strings.TrimSpace(fmt.Sprint(action.Action, " ", action.Item)))
	}
	return strings.Join(names, ", ")
}

// lemonadeWorkload has a player own all businesses, with their managers, and buy one more of each in turn.
func lemonadeWorkload(g *game.Game) workload {
	w := workload{isLemonade: true}
	items := amount.Map{"cash": amount.MustParse("1e15")}
	for _, business := range g.Contents[0].Generators {
		items[business.ID], items[business.ID+"_manager"] = amount.New(60), amount.New(1)
		w.actions = append(w.actions, wire.Request{Action: wire.Buy, Item: business.ID})
	}
	w.grants = []wire.Request{{Action: wire.Grant, Items: items}}
	return w
}

// findWorkload gives a player what the bot has after ten days, and far more of each currency. The actions are the
// purchases that they can then repeat or, if there are none, a resume.
func findWorkload(ctx context.Context, g *game.Game) (w workload, err error) {
	bot, err := newVeteran(ctx, g)
	if err != nil {
		return w, err
	}
	v := veteran{bot.rules, &projector.Player{ID: "player", At: bot.player.At}}
	for ids := range slices.Chunk(slices.Sorted(g.Contents[0].ItemIDs()), itemsPerGrant) {
		grant := wire.Request{Action: wire.Grant}
		for _, id := range ids {
			grant.Items.Add(id, bot.toGrant(g.Contents[0], id))
		}
		if next, err := v.decide(grant, 0); err == nil && len(grant.Items) > 0 {
			v, w.grants = next, append(w.grants, grant)
		}
	}
	for _, generator := range g.Contents[0].Generators {
		more := append(slices.Clone(w.actions), wire.Request{Action: wire.Buy, Item: generator.ID})
		if len(more) <= mostActions && v.canRepeat(more) {
			w.actions = more
		}
	}
	if len(w.actions) == 0 {
		w.actions = []wire.Request{{Action: wire.Resume}}
	}
	if !v.canRepeat(w.actions) {
		return w, fmt.Errorf("the benchmark finds no action that a player of %s can repeat", g.ID)
	}
	return w, nil
}

// veteran is a player after the bot's first ten days. They have just left.
type veteran struct {
	rules  catchup.Rules
	player *projector.Player
}

func newVeteran(ctx context.Context, g *game.Game) (veteran, error) {
	routine := bots.Routine{Start: bots.DefaultStart(g), Days: 10, Visits: 3, Length: 5 * duration.Minute}
	player, err := bots.PlayerAfter(ctx, g, routine)
	return veteran{catchup.Rules{Timeline: game.Timeline{{Game: g}}}, player}, err
}

// decide makes a decision so long after the player's last, as a worker does, and returns the player after it.
func (v veteran) decide(request wire.Request, after int64) (veteran, error) {
	outcome := catchup.Decide(v.rules, v.player, request, v.player.At+after)
	if outcome.Refusal != nil {
		return v, outcome.Refusal
	}
	return veteran{v.rules, outcome.Next}, nil
}

// toGrant returns how much of an item makes another player like this one.
func (v veteran) toGrant(content *game.Content, id string) (n amount.Amount) {
	if in := v.player.Instance(content.ID); in != nil {
		n = in.Quantity(content.Item(id))
	}
	switch content.Item(id).(type) {
	case *game.Currency:
		plenty := new(big.Int).Mul(n.Add(amount.New(1000)).Millionths(), big.NewInt(1e12))
		return amount.FromMillionths(plenty).Capped()
	case *game.Generator, *game.Upgrade:
		return amount.FromMillionths(new(big.Int).Mul(n.Units(), big.NewInt(1e6))).Min(amount.New(1000))
	case *game.Boost, *game.Timer, *game.Goal, *game.Table, *game.Offer:
	}
	return amount.Amount{}
}

func (v veteran) canRepeat(actions []wire.Request) bool {
	var err error
	for n := 0; n < rehearsals*len(actions) && err == nil; n++ {
		v, err = v.decide(actions[n%len(actions)], 1)
	}
	return err == nil
}
