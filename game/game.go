// Package game reads a game file and holds the arithmetic of its rules:
// prices, effects and prestige. docs/design says what each key means.
//
// [Load] and [Parse] return a [Game] that has passed every check. It is shared
// between goroutines and must not be changed. Durations are milliseconds, and
// lists keep the order of the file.
package game

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/idlewell/idlewell/game/amount"
)

// Game is one version of a game's rules.
type Game struct {
	ID   string
	Tick int64
	// Timezone is where days begin and schedules are set.
	Timezone *time.Location
	// Currencies are shared by all of a player's instances.
	Currencies []*Currency
	// Contents has at least one entry. The first is the default.
	Contents []*Content
	// Hash names the rules. Comments, layout and spelled-out defaults do not change it.
	Hash string
	// Source is the file that the game was read from.
	Source []byte
	// Warnings names designs that players can farm or that cheat them, each as "name:line:column: cause".
	Warnings []string

	// deferred is set in the stand-in for a revision that Timeline.Defer added.
	deferred *deferred
}

// Content returns the content of that id, or nil.
func (g *Game) Content(id string) *Content {
	for _, c := range g.Contents {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// Content is a set of items that a player runs instances of.
type Content struct {
	ID         string
	Offline    Offline
	Currencies []*Currency
	Generators []*Generator
	Upgrades   []*Upgrade
	Boosts     []*Boost
	Timers     []*Timer
	Goals      []*Goal
	Offers     []*Offer
	Prestige   *Prestige // nil if the content has none
	// Milestones apply while every generator's count is at least At.
	Milestones []Milestone
	Groups     []string
	// Lockable lists the items that have requirements.
	Lockable []string
	// Chains holds the sets of generators that make each other.
	Chains []*Chain

	// Requires names shared currencies, and items of other contents as "content.item".
	Requires Bundle
	// BackendInstalls says that no action of a player installs the content.
	BackendInstalls bool
	Schedule        *Schedule // nil if it is always open
	Final           []Final

	items  map[string]Item
	shared map[string]Item
	// everywhere holds the effects that apply to every generator.
	everywhere []sourcedEffect
	// onLimits holds those that change a max, the offline cap or the offline rate.
	onLimits []sourcedEffect
}

// Item returns the content's item or the shared currency of that id, or nil.
func (c *Content) Item(id string) Item {
	if item, ok := c.items[id]; ok {
		return item
	}
	return c.shared[id]
}

// ItemIDs yields every id that Item knows, in no fixed order.
func (c *Content) ItemIDs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, items := range []map[string]Item{c.items, c.shared} {
			for id := range maps.Keys(items) {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// Offline says what happens while an instance is away.
type Offline struct {
	After int64         `json:"after"`
	Rate  amount.Amount `json:"rate"`
	Cap   *int64        `json:"cap,omitempty"` // nil if generators never stand still
}

// Item is a *Currency, *Generator, *Upgrade, *Boost, *Timer, *Goal or *Offer.
type Item interface {
	// Kind is the item's kind in the words of the game file's manual.
	Kind() string
	base() *Base
}

// Base is what every item has.
type Base struct {
	ID string `json:"-"`
	// Keep says that a prestige leaves the item alone.
	Keep bool `json:"keep"`
	// Requires is what a player needs in order to buy, start or redeem it.
	Requires Bundle `json:"requires,omitempty"`
}

// Requirements returns what an item requires.
func Requirements(item Item) Bundle { return item.base().Requires }

func (b *Base) base() *Base { return b }

// Currency is an item with a balance.
type Currency struct {
	Base
	Shared  bool          `json:"-"`
	Start   amount.Amount `json:"start"`
	Max     amount.Amount `json:"max"`
	Effects []Effect      `json:"effects,omitempty"`
}

// Mode says what makes a generator run.
type Mode string

// The modes of a generator.
const (
	ModeAuto    Mode = "auto"
	ModeStart   Mode = "start"
	ModeCollect Mode = "collect"
)

// Generator is an item that pays each time its cycle completes.
type Generator struct {
	Base
	Pricing
	Start      amount.Amount `json:"start"`
	Cycle      int64         `json:"cycle"`
	Pays       Bundle        `json:"pays"`
	Mode       Mode          `json:"mode"`
	Holds      amount.Amount `json:"holds"`
	Milestones []Milestone   `json:"milestones,omitempty"`

	// targeted holds the effects that name this generator.
	targeted []sourcedEffect
	// Chain is nil unless it makes a generator or, if Fed, is made by one.
	Chain *Chain `json:"-"`
	Fed   bool   `json:"-"`
}

// Milestone has effects while its generator's count is at least At.
type Milestone struct {
	At      amount.Amount `json:"at"`
	Effects []Effect      `json:"effects,omitempty"`
}

// Upgrade is an item whose effects apply once per level.
type Upgrade struct {
	Base
	Pricing
	MaxLevel int64    `json:"max_level"`
	Effects  []Effect `json:"effects,omitempty"`
}

// Stacking says what activating a boost does while it is active.
type Stacking string

// The ways in which a boost stacks.
const (
	StackingExtend  Stacking = "extend"
	StackingRefresh Stacking = "refresh"
	StackingStack   Stacking = "stack"
)

// Boost is an item whose effects apply for a time.
type Boost struct {
	Base
	Cost        Bundle   `json:"cost,omitzero"` // nil if it is not for sale
	Duration    int64    `json:"duration"`
	Stacking    Stacking `json:"stacking"`
	MaxDuration int64    `json:"max_duration"`
	MaxStacks   int64    `json:"max_stacks"`
	Effects     []Effect `json:"effects,omitempty"`
}

// Timer is an item that gives a reward at its end, or at every tick.
type Timer struct {
	Base
	Cost       Bundle `json:"cost,omitzero"` // nil if it is not for sale
	Duration   int64  `json:"duration"`
	Reward     Bundle `json:"reward,omitempty"`
	Continuous bool   `json:"continuous"`
	Repeat     bool   `json:"repeat"`
	Autostart  bool   `json:"autostart"`
	// Refill has it wait while the one currency of its reward is full. It implies Repeat.
	Refill bool    `json:"refill,omitempty"`
	Finish *Finish `json:"finish,omitempty"` // nil if it cannot be paid to end
	// Quiet has it publish no ticks and, if it repeats, wake nobody at its ends. No amount depends on it.
	Quiet bool `json:"quiet,omitempty"`
}

// Kind returns "currency" or "shared currency".
func (c *Currency) Kind() string {
	if c.Shared {
		return "shared currency"
	}
	return "currency"
}

// Kind returns "generator".
func (*Generator) Kind() string { return "generator" }

// Kind returns "upgrade".
func (*Upgrade) Kind() string { return "upgrade" }

// Kind returns "boost".
func (*Boost) Kind() string { return "boost" }

// Kind returns "timer".
func (*Timer) Kind() string { return "timer" }

// Effect changes how generators work, what things cost, or an instance's limits.
type Effect struct {
	// Target is nil for every generator of the content.
	Target   []string      `json:"target,omitempty"`
	Payout   amount.Amount `json:"payout"`
	Bonus    amount.Amount `json:"bonus"`
	Speed    amount.Amount `json:"speed"`
	Automate bool          `json:"automate"`
	// Group is the group within which Payout and Speed add, or "".
	Group string `json:"group,omitempty"`
	// Cost is a factor on the cost of the targets, or 0 for none.
	Cost amount.Amount `json:"cost,omitzero"`
	// Max, OfflineCap and OfflineRate are added to those of the content.
	Max         Bundle        `json:"max,omitempty"`
	OfflineCap  int64         `json:"offline_cap,omitempty"`
	OfflineRate amount.Amount `json:"offline_rate,omitzero"`
}

// Entry is an amount of one item.
type Entry struct {
	ID     string
	Amount amount.Amount
}

// Bundle is a cost, a payout or a reward, in order of id. It is never changed
// once made, so states share it.
type Bundle []Entry

func (b Bundle) has(id string) bool {
	return slices.ContainsFunc(b, func(entry Entry) bool { return entry.ID == id })
}

// Map returns the entries above 0 in a new map, or nil if there are none.
func (b Bundle) Map() amount.Map {
	var m amount.Map
	for _, entry := range b {
		if entry.Amount.IsZero() {
			continue
		}
		if m == nil {
			m = make(amount.Map, len(b))
		}
		m[entry.ID] = entry.Amount
	}
	return m
}
