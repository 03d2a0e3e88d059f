// Package event defines what happens to a player. The same JSON is stored in
// the log, returned in replies and published on the player's live subject.
//
// Events are the ledger: for each currency, Produced + Gained − Spent − Lost − Consumed
// over all of a player's events is the balance, with no game file at hand.
package event

import (
	"encoding/json"

	"github.com/idlewell/idlewell/game/amount"
)

// Type names a kind of event. Later releases may add types.
type Type string

// The events that actions cause.
const (
	Resumed   Type = "resumed"
	Paused    Type = "paused"
	Bought    Type = "bought"
	Started   Type = "started"
	Stopped   Type = "stopped"
	Collected Type = "collected"
	Prestiged Type = "prestiged"
	Granted   Type = "granted"
	Installed Type = "installed"
	Closed    Type = "closed"
	Skipped   Type = "skipped"
	Redeemed  Type = "redeemed"
	Awarded   Type = "awarded"
	Finished  Type = "finished"
	Revoked   Type = "revoked"
	Sold      Type = "sold"
	// GoalReset comes just before a player's first action in a new period, for each goal that has one.
	GoalReset Type = "goal_reset"
	Called    Type = "called"
	// DataSet is the player's own change of their data, and DataWritten the backend's.
	DataSet     Type = "data_set"
	DataWritten Type = "data_written"
	// Gifted comes just before an action that carries a report, for each gift to all that the player has not had.
	Gifted Type = "gifted"
	// Pinned follows RulesChanged, if the player's variant was another.
	Pinned Type = "pinned"
	// Seated puts a player into a group of a board.
	Seated Type = "seated"
	// Imported follows Installed, for each instance of a player who comes from another backend.
	Imported Type = "imported"
)

// Erased is the tombstone of a player, and the only event that the log then
// has of them. Whatever was derived from their earlier events should go too.
const Erased Type = "erased"

// Restored stands for one event that was lost, where a repair had a snapshot from after it. The
// last in a row carries what all of them produced, gained and lost, so the ledger still adds up.
const Restored Type = "restored"

// The events that time causes.
const (
	BoostExpired Type = "boost_expired"
	TimerExpired Type = "timer_expired"
	GoalReached  Type = "goal_reached"
	// GoalActivated says that what a goal requires has been met.
	GoalActivated Type = "goal_activated"
	// Banned and Unbanned have no instance. Between them, the player's own actions are refused.
	Banned   Type = "banned"
	Unbanned Type = "unbanned"
	// Halted says that a repeat generator stopped, as a cycle lacked what it uses.
	Halted Type = "halted"
	// CaughtUp ends a part of a catch-up that takes too much work to be done at once. It has no instance.
	CaughtUp Type = "caught_up"
	// Ended is the end of a limited-time event, which removes the instance.
	Ended        Type = "ended"
	RulesChanged Type = "rules_changed"
	// ItemsInstalled follows RulesChanged for each instance that the new rules
	// give a new currency with a start value.
	ItemsInstalled Type = "items_installed"
	// Renamed comes just before RulesChanged, for each item that takes over the state of the one named From.
	// It has no instance if that is a shared currency, or a table, which has its Content.
	Renamed Type = "renamed"
	// Rescheduled follows RulesChanged for each limited-time event whose end has moved. With no Until, it has none.
	Rescheduled Type = "rescheduled"
	// RoundBegan marks where a board starts to count a player's earnings. Only the latest round of an absence has one.
	RoundBegan Type = "round_began"
	// Scored has a player's score at the close of a round that they had joined.
	Scored Type = "scored"
	// Notified says that a notice went out to a player who is away.
	Notified Type = "notified"
)

// Event is one thing that happened to a player.
type Event struct {
	Type Type `json:"type"`
	// Version counts a player's events from 1, with no gaps.
	Version int64 `json:"version"`
	// At is Unix milliseconds on the player's clock. It never decreases.
	At       int64  `json:"at"`
	Instance string `json:"instance,omitempty"`
	Content  string `json:"content,omitempty"`
	Item     string `json:"item,omitempty"`
	// By is the timer that made this action for the player. It is then no activity.
	By string `json:"by,omitempty"`
	// Device is the one that the player acted on, if the request named it.
	Device string `json:"device,omitempty"`
	// Elsewhere says that a pause left the player present, as they are playing on another device.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Count is the units bought or sold, the copies or intervals that ended, a prestige's gain, the cycles of a
	// halt that paid nothing, or the redemptions if there were several.
	Count amount.Amount `json:"count,omitzero"`
	// Duration is the milliseconds skipped.
	Duration int64 `json:"duration,omitempty"`
	// Warp is how long an offer ran the generators, and Doubled says that it credited the last absence again.
	Warp    int64 `json:"warp,omitempty"`
	Doubled bool  `json:"doubled,omitempty"`
	// Windfall is the part of Produced that the warp or doubling of an award or a timer gave. No report counts it.
	Windfall amount.Map `json:"windfall,omitempty"`
	// Until is the end of an installed limited-time event, or of the period of an offer's limit or of a goal.
	// For a gift it is when that expires, in real time.
	Until int64 `json:"until,omitempty"`
	// From and To are the hashes of a change of rules, and Revision is To's
	// place on the timeline.
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	Revision int    `json:"revision,omitempty"`

	// Produced is what each instance's generators and timers credited since the
	// previous event, this event's own timer reward or collection included.
	Produced map[string]amount.Map `json:"produced,omitempty"`
	// Spilled is shared currency that counts as earned but found the balance at the ceiling.
	Spilled map[string]amount.Map `json:"spilled,omitempty"`
	// Consumed is what each instance's flows and repeat generators used up since the previous event.
	Consumed map[string]amount.Map `json:"consumed,omitempty"`
	// Earned is the part of Produced that is the reward of an offer with earns.
	Earned amount.Map `json:"earned,omitempty"`
	// Spent, Gained and Lost are the currency that this event paid, gave and reset.
	Spent  amount.Map `json:"spent,omitempty"`
	Gained amount.Map `json:"gained,omitempty"`
	Lost   amount.Map `json:"lost,omitempty"`
	// Items is what a grant, a reward or a sale gave besides currency.
	Items amount.Map `json:"items,omitempty"`
	// Taken is what a cost or a revoke took besides currency, and Shortfall what a revoke asked for in vain.
	Taken     amount.Map `json:"taken,omitempty"`
	Shortfall amount.Map `json:"shortfall,omitempty"`
	// Drawn lists, by table, the entries that were drawn, counting from 0. Their rewards are in the fields above.
	Drawn map[string][]int `json:"drawn,omitempty"`
	// Steps lists the redemptions of a Count, where their order matters. The fields above have their sums.
	Steps []Step `json:"steps,omitempty"`

	// Marks is for the next report of each instance that it names.
	Marks map[string]Marks `json:"marks,omitempty"`

	Report   *Report   `json:"report,omitempty"`
	Callback *Callback `json:"callback,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	// Transaction and Purchase are those of the backend's request.
	Transaction string    `json:"transaction,omitempty"`
	Purchase    *Purchase `json:"purchase,omitempty"`

	// Name is that of a custom action, a gift, a notice or a board.
	Name string `json:"name,omitempty"`
	// Experiment and Variant are the player's from here on. They are in the first event, RulesChanged and Pinned.
	Experiment string `json:"experiment,omitempty"`
	Variant    string `json:"variant,omitempty"`
	// Data holds the keys of the player's data that were written. null removes one.
	Data     map[string]json.RawMessage `json:"data,omitempty"`
	Call     *Call                      `json:"call,omitempty"`
	Standing *Standing                  `json:"standing,omitempty"`
	Prize    *Prize                     `json:"prize,omitempty"`
	Import   *Import                    `json:"import,omitempty"`
}

// Step is one redemption, or so many Times the same. Its fields are those of an Event. Clients can ignore it.
type Step struct {
	Times    int64                 `json:"times"`
	Warp     int64                 `json:"warp,omitempty"`
	Windfall amount.Map            `json:"windfall,omitempty"`
	Produced map[string]amount.Map `json:"produced,omitempty"`
	Spilled  map[string]amount.Map `json:"spilled,omitempty"`
	Consumed map[string]amount.Map `json:"consumed,omitempty"`
	Earned   amount.Map            `json:"earned,omitempty"`
	Spent    amount.Map            `json:"spent,omitempty"`
	Gained   amount.Map            `json:"gained,omitempty"`
	Lost     amount.Map            `json:"lost,omitempty"`
	Items    amount.Map            `json:"items,omitempty"`
	Taken    amount.Map            `json:"taken,omitempty"`
	Drawn    map[string][]int      `json:"drawn,omitempty"`
}

// Callback says how a studio's callback on a timer went.
type Callback struct {
	// Staged is what it asked to give. What fitted is in the event's Produced and Items.
	Staged amount.Map `json:"staged,omitempty"`
	// Failed is "error", "panic" or "overrun" if nothing of it was applied.
	Failed string `json:"failed,omitempty"`
}

// Report says what happened in an instance from just after its last activity
// until just before the action that carries it.
type Report struct {
	From int64 `json:"from"`
	// AwaySince is nil if the instance was not away, as at a heartbeat.
	AwaySince *int64     `json:"away_since,omitempty"`
	To        int64      `json:"to"`
	Earned    amount.Map `json:"earned,omitempty"`
	Expired   amount.Map `json:"expired,omitempty"`

	// EarnedAway is the part of Earned that came after AwaySince.
	EarnedAway amount.Map `json:"earned_away,omitempty"`
	// Brief says that the absence was shorter than offline.after, and so replaces none that can still be doubled.
	Brief bool `json:"brief,omitempty"`
	// Gained and Lost are every other change to the instance's items and to shared currencies, but for Made.
	Gained amount.Map `json:"gained,omitempty"`
	Lost   amount.Map `json:"lost,omitempty"`
	// Made is the units that chains made.
	Made amount.Map `json:"made,omitempty"`
	// Goals lists those that were reached, and Ended the player's limited-time events that ended.
	Goals []string `json:"goals,omitempty"`
	Ended []string `json:"ended,omitempty"`
	// Idle lists the repeating timers in Expired that gave nothing, and so are no news.
	Idle []string `json:"idle,omitempty"`
	// Grants lists the backend's last 32 actions in the instance. Their amounts are in Gained and Lost too.
	Grants []Grant `json:"grants,omitempty"`
	// Filled says when production first took a currency to its max, or a generator to what it holds.
	Filled map[string]int64 `json:"filled,omitempty"`
	// CappedSince is when the offline cap first stopped the generators, or nil.
	CappedSince *int64 `json:"capped_since,omitempty"`
	// Consumed is what flows and repeat generators used up, and RanOut says when each currency first fell short.
	Consumed amount.Map       `json:"consumed,omitempty"`
	RanOut   map[string]int64 `json:"ran_out,omitempty"`
	// Halted says when each repeat generator last stopped for that reason.
	Halted map[string]int64 `json:"halted,omitempty"`
	// Tries counts what timers did for the player, and OutOfTries says that they reached offline.actions.
	Tries      int64 `json:"tries,omitempty"`
	OutOfTries bool  `json:"out_of_tries,omitempty"`
	// Bought is the units and levels that they bought. Those are in Gained too.
	Bought amount.Map `json:"bought,omitempty"`
}

// Grant is a grant, an award, a revoke or a gift, as a report lists it.
type Grant struct {
	Type   Type       `json:"type"`
	At     int64      `json:"at"`
	Item   string     `json:"item,omitempty"`
	Gained amount.Map `json:"gained,omitempty"`
	Lost   amount.Map `json:"lost,omitempty"`
	Reason string     `json:"reason,omitempty"`
	// Name is that of a gift, and Prize is set for a board's.
	Name  string `json:"name,omitempty"`
	Prize *Prize `json:"prize,omitempty"`
}

// Marks is what a report will need to know of the time before an event. Clients can ignore it.
type Marks struct {
	Filled map[string]int64 `json:"filled,omitempty"`
	// EarnedPresent is what had been earned since the last activity when the instance went away.
	EarnedPresent amount.Map       `json:"earned_present,omitempty"`
	RanOut        map[string]int64 `json:"ran_out,omitempty"`
}
