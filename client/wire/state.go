package wire

import (
	"encoding/json"

	"github.com/idlewell/idlewell/game/amount"
)

// State is a player at one instant. Order states by Version: At may differ by
// the workers' clock skew.
type State struct {
	Player  string `json:"player"`
	Version int64  `json:"version"`
	At      int64  `json:"at"`
	Rules   string `json:"rules"`
	// Balances holds the shared currencies.
	Balances  amount.Map          `json:"balances"`
	Instances map[string]Instance `json:"instances"`
	Banned    bool                `json:"banned,omitempty"`
	// Data holds the keys of the game file's data that have a value.
	Data map[string]json.RawMessage `json:"data,omitempty"`
	// Experiment and Variant are set for a player who takes part in one.
	Experiment string `json:"experiment,omitempty"`
	Variant    string `json:"variant,omitempty"`
}

// Instance is a running copy of a content. It lists every generator and
// upgrade, but only active boosts and running timers.
type Instance struct {
	Content      string     `json:"content"`
	LastActivity int64      `json:"last_activity"`
	Away         bool       `json:"away"`
	Balances     amount.Map `json:"balances"`
	Earned       amount.Map `json:"earned,omitempty"`
	// PrestigeGain is what a prestige would give now.
	PrestigeGain amount.Amount        `json:"prestige_gain"`
	Generators   map[string]Generator `json:"generators,omitempty"`
	Upgrades     map[string]Upgrade   `json:"upgrades,omitempty"`
	Boosts       map[string]Boost     `json:"boosts,omitempty"`
	Timers       map[string]Timer     `json:"timers,omitempty"`

	// Ends is when a limited-time event ends, or 0.
	Ends int64 `json:"ends,omitempty"`
	// Max holds the max of each currency whose max an effect has raised.
	Max amount.Map `json:"max,omitempty"`
	// Goals lists those that are reached, in the order of the game file.
	Goals []string `json:"goals,omitempty"`
	// LastAbsence is what doubling would give. It is set only where an offer doubles.
	LastAbsence amount.Map       `json:"last_absence,omitempty"`
	Offers      map[string]Offer `json:"offers,omitempty"`
	// Locked holds, for each item that is locked, how much of each requirement is lacking. That is empty if only
	// its when is 0.
	Locked map[string]amount.Map `json:"locked,omitempty"`
	// Prices holds what each boost, timer and offer that is not free would cost now, after discounts.
	Prices map[string]amount.Map `json:"prices,omitempty"`
	// AtLimit lists the timers and offers that would give nothing now, or are used up for good, and so are refused.
	AtLimit []string `json:"at_limit,omitempty"`
	// Rewards holds what each timer and offer whose reward has a formula would give now, before any limit.
	Rewards map[string]amount.Map `json:"rewards,omitempty"`
	// ActiveGoals holds the goals that can be reached, and are not yet.
	ActiveGoals map[string]Goal `json:"active_goals,omitempty"`
	// GoalResets holds the end of each goal's period. The player's first action after it resets the goal.
	GoalResets map[string]int64 `json:"goal_resets,omitempty"`
	Tables     map[string]Table `json:"tables,omitempty"`
	// Net holds how each balance now changes in a second, as a decimal that may begin with a minus sign. It is set only
	// where there are flows or repeat generators.
	Net map[string]string `json:"net,omitempty"`
	// Tries counts what timers have done for the player since the last activity.
	Tries int64 `json:"tries,omitempty"`
}

// Offer is the state of an offer.
type Offer struct {
	// Ready is when its cooldown, limit and schedule next allow it, or 0 for now or never.
	Ready int64 `json:"ready,omitempty"`
	// Left is the redemptions that its limit still allows, or nil if there is no limit.
	Left *int64 `json:"left,omitempty"`
	// Resets is when Left is whole again, or 0 if it is or never will be.
	Resets int64 `json:"resets,omitempty"`
	// Redeemed counts its redemptions since it was installed or reset.
	Redeemed amount.Amount `json:"redeemed,omitzero"`
	// Streak counts the periods in a row in which it was redeemed, up to this one or the last.
	Streak int64 `json:"streak,omitempty"`
	// Charges is how many it holds, or nil if it never holds more than one. Recharges is when the next comes, or 0.
	Charges   *int64 `json:"charges,omitempty"`
	Recharges int64  `json:"recharges,omitempty"`
	// Closed says that it is outside its schedule. Within it, Closes is when that ends.
	Closed bool  `json:"closed,omitempty"`
	Closes int64 `json:"closes,omitempty"`
}

// Goal says how far an active goal is.
type Goal struct {
	// Progress is the share, from 0 to 1, of the condition that is furthest from being met.
	Progress amount.Amount `json:"progress"`
	// Earned, Spent and Done are what its since has counted.
	Earned amount.Map `json:"earned,omitempty"`
	Spent  amount.Map `json:"spent,omitempty"`
	Done   amount.Map `json:"done,omitempty"`
}

// Table is what a player has drawn from a table.
type Table struct {
	Draws int64 `json:"draws"`
	// Within has, for each entry, the draws within which it must now come, or 0. It is nil if no entry must.
	Within []int64 `json:"within,omitempty"`
}

// Generator is the state of a generator.
type Generator struct {
	Count amount.Amount `json:"count"`
	// Price is that of one more, or nil if there is none to buy.
	Price amount.Map `json:"price,omitempty"`
	// Payout is what a cycle completing now would pay, offline rate included.
	Payout amount.Map    `json:"payout,omitempty"`
	Speed  amount.Amount `json:"speed"`
	Cycle  int64         `json:"cycle"`
	// Progress is in milliseconds of the cycle.
	Progress  amount.Amount `json:"progress"`
	Running   bool          `json:"running"`
	Automated bool          `json:"automated"`
	Held      amount.Map    `json:"held,omitempty"`
	// Refund is what selling one would give, or nil if there is none to sell.
	Refund amount.Map `json:"refund,omitzero"`
	// Uses is what a cycle of a flow or a repeat generator would use up now, if nothing ran short.
	Uses amount.Map `json:"uses,omitempty"`
	// Share is how much of its work a running flow will do in the next tick, from 0 to 1.
	Share *amount.Amount `json:"share,omitempty"`
}

// Upgrade is the state of an upgrade.
type Upgrade struct {
	Level int64 `json:"level"`
	// Price is that of the next level: nil if there is none to buy, and empty if it is free.
	Price amount.Map `json:"price,omitzero"`
}

// Boost is an active boost.
type Boost struct {
	// Ends has one entry for each copy, earliest first.
	Ends []int64 `json:"ends"`
}

// Timer is a running timer.
type Timer struct {
	Ends int64 `json:"ends"`
	// Finish is the price of ending it now, or nil if it has none.
	Finish amount.Map `json:"finish,omitzero"`
}
