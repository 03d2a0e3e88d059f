package protocol

import (
	"maps"
	"slices"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
)

// Sender says who may send an action.
type Sender int

// The senders. Anyone sends only reads.
const (
	Anyone Sender = iota
	Player
	Backend
)

// Action describes an action or a read.
type Action struct {
	Sender Sender
	// Required and Optional are its fields, besides those of every request.
	Required, Optional []string
	// Words holds the optional fields that may follow the required ones on a command line.
	Words []string
	// Item says which items it takes, for the refusal of any other.
	Item string
	// Event is what it logs. A read logs nothing.
	Event event.Type
	// IsActivity says that it makes the instance present.
	IsActivity bool
	// OnPlayer says that it is not carried out within an instance, and so installs none first.
	OnPlayer bool
	// NeedsID says that it gives or takes so much that the server must not make its id up.
	NeedsID bool
	// IsAlone says that it cannot be part of a batch.
	IsAlone bool
	// IsForAll says that it is about no one player, and so is sent to Everyone.
	IsForAll bool
}

var (
	instance = []string{"instance"}
	item     = []string{"item"}
	items    = []string{"items"}
	count    = []string{"count"}
	counted  = []string{"instance", "count"}
	reason   = []string{"reason"}
	name     = []string{"name"}
	data     = []string{"data"}
	granting = []string{"instance", "receipt", "reason", "transaction", "purchase"}
	revoking = []string{"instance", "receipt", "reason", "purchase"}
)

var catalogue = map[wire.Action]Action{
	wire.Resume:   {Sender: Player, Event: event.Resumed, IsActivity: true, Optional: instance},
	wire.Pause:    {Sender: Player, Event: event.Paused, Optional: instance},
	wire.Prestige: {Sender: Player, Event: event.Prestiged, IsActivity: true, Optional: instance},
	wire.Buy: {
		Sender: Player, Event: event.Bought, IsActivity: true,
		Required: item, Optional: counted, Words: count, Item: "a generator, an upgrade or a boost",
	},
	wire.Sell: {
		Sender: Player, Event: event.Sold, IsActivity: true,
		Required: item, Optional: counted, Words: count, Item: "a generator",
	},
	wire.Start: {
		Sender: Player, Event: event.Started, IsActivity: true,
		Required: item, Optional: instance, Item: "a timer, or a generator of mode start, repeat or flow",
	},
	wire.Stop: {
		Sender: Player, Event: event.Stopped, IsActivity: true,
		Required: item, Optional: instance, Item: "a timer, or a generator of mode repeat or flow",
	},
	wire.Finish: {
		Sender: Player, Event: event.Finished, IsActivity: true,
		Required: item, Optional: instance, Item: "a timer",
	},
	wire.Collect: {
		Sender: Player, Event: event.Collected, IsActivity: true,
		Required: item, Optional: instance, Item: "a generator of mode collect",
	},
	wire.Redeem: {
		Sender: Player, Event: event.Redeemed, IsActivity: true,
		Required: item, Optional: counted, Words: count, Item: "an offer",
	},
	wire.Call: {
		Sender: Player, Event: event.Called, IsActivity: true,
		Required: name, Optional: []string{"instance", "args"}, Words: []string{"args"},
	},
	wire.Set: {Sender: Player, Event: event.DataSet, OnPlayer: true, Required: data},

	wire.Award: {
		Sender: Backend, Event: event.Awarded, NeedsID: true,
		Required: item, Optional: granting, Item: "an offer",
	},
	wire.Grant: {
		Sender: Backend, Event: event.Granted, NeedsID: true,
		Required: items, Optional: append([]string{"cost", "prize"}, granting...),
	},
	wire.Revoke: {Sender: Backend, Event: event.Revoked, NeedsID: true, Required: items, Optional: revoking},
	wire.Open: {
		Sender: Backend, Event: event.Installed, OnPlayer: true,
		Required: []string{"content"}, Optional: []string{"instance", "reason"}, Words: instance,
	},
	wire.Close: {
		Sender: Backend, Event: event.Closed, OnPlayer: true,
		Optional: []string{"instance", "reason"}, Words: instance,
	},
	wire.Skip: {
		Sender: Backend, Event: event.Skipped, OnPlayer: true,
		Required: []string{"duration"}, Optional: reason,
	},
	wire.Ban:   {Sender: Backend, Event: event.Banned, OnPlayer: true, Optional: reason},
	wire.Unban: {Sender: Backend, Event: event.Unbanned, OnPlayer: true, Optional: reason},
	wire.Write: {Sender: Backend, Event: event.DataWritten, OnPlayer: true, Required: data, Optional: reason},
	wire.Pin:   {Sender: Backend, Event: event.Pinned, OnPlayer: true, Required: name, Optional: reason},
	wire.Seat: {
		Sender: Backend, Event: event.Seated, OnPlayer: true,
		Required: []string{"name", "group"}, Optional: []string{"round", "reason"},
	},
	wire.Import: {
		Sender: Backend, Event: event.Imported, OnPlayer: true, IsAlone: true,
		Required: []string{"save"}, Optional: reason,
	},

	wire.SendGift: {
		Sender: Backend, IsAlone: true, IsForAll: true,
		Required: []string{"name", "duration", "items"}, Optional: []string{"instance", "reason"},
	},
	wire.WithdrawGift: {Sender: Backend, IsAlone: true, IsForAll: true, Required: name},
	wire.ReadGifts:    {Sender: Backend, IsAlone: true, IsForAll: true},

	// Its sender is that of its actions: see SenderOfRequest.
	wire.Batch: {Sender: Player, Required: []string{"actions"}, Optional: []string{"atomic", "version"}},

	wire.ReadState: {Sender: Anyone},
	wire.ReadRules: {Sender: Anyone},
	wire.ReadForecast: {
		Sender:   Anyone,
		Required: item, Optional: []string{"instance", "count", "when", "present"}, Words: count,
	},
	wire.ReadBoard: {
		Sender:   Anyone,
		Required: name, Optional: []string{"top", "around", "back", "group"}, Words: []string{"back"},
	},
}

// otherEvents are those that no action of the catalogue logs as its own.
var otherEvents = []event.Type{
	event.BoostExpired, event.TimerExpired, event.GoalReached, event.GoalActivated, event.GoalReset,
	event.Halted, event.Ended, event.RulesChanged, event.ItemsInstalled, event.Renamed, event.Rescheduled,
	event.Erased, event.Restored, event.CaughtUp, event.Gifted, event.RoundBegan, event.Scored, event.Notified,
}

// byEvent holds the catalogue by what each action logs.
var byEvent = func() map[event.Type]*Action {
	actions := map[event.Type]*Action{}
	for _, action := range catalogue {
		if action.Event != "" {
			actions[action.Event] = &action
		}
	}
	return actions
}()

// Describe returns the description of a known action.
func Describe(action wire.Action) Action { return catalogue[action] }

// Actions lists every action and read, in order.
func Actions() []wire.Action { return slices.Sorted(maps.Keys(catalogue)) }

// IsAction reports whether an action or read of that name exists.
func IsAction(action wire.Action) bool {
	_, known := catalogue[action]
	return known
}

// SenderOf returns who may send a known action.
func SenderOf(action wire.Action) Sender { return catalogue[action].Sender }

// IsActivity reports whether an event makes its instance present.
func IsActivity(e *event.Event) bool { return IsPlayersOwn(e) && byEvent[e.Type].IsActivity }

// IsPlayersOwn reports whether a player's own request caused an event.
func IsPlayersOwn(e *event.Event) bool {
	action := byEvent[e.Type]
	return action != nil && action.Sender == Player && e.By == ""
}

// EventTypes lists every type of event, in order.
func EventTypes() []event.Type {
	types := slices.Clone(otherEvents)
	for _, action := range catalogue {
		if action.Event != "" {
			types = append(types, action.Event)
		}
	}
	slices.Sort(types)
	return types
}

func (a Action) takes(field string) bool {
	return slices.Contains(everyRequest, field) || slices.Contains(a.Required, field) ||
		slices.Contains(a.Optional, field) || field == "device" && a.Sender == Player ||
		field == "version" && a.Sender == Backend && !a.IsForAll
}
