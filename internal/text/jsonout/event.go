package jsonout

import (
	"encoding/json"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
)

// Events writes the member "events".
func (t Text) Events(events []event.Event) Text {
	t = t.Key("events").Raw("[")
	for i := range events {
		t = t.Next().Event(&events[i])
	}
	return t.Raw("]")
}

// Event appends an event, with its fields in the order of the struct.
func (t Text) Event(e *event.Event) Text {
	t = t.Raw("{").String("type", string(e.Type)).Int("version", e.Version).Int("at", e.At).
		MaybeString("instance", e.Instance).MaybeString("content", e.Content).MaybeString("item", e.Item).
		MaybeString("by", e.By).MaybeString("device", e.Device).MaybeTrue("elsewhere", e.Elsewhere)
	if !e.Count.IsZero() {
		t = t.Amount("count", e.Count)
	}
	t = t.MaybeInt("duration", e.Duration).MaybeInt("warp", e.Warp).MaybeTrue("doubled", e.Doubled).
		MaybeAmounts("windfall", e.Windfall).MaybeInt("until", e.Until).
		MaybeString("from", e.From).MaybeString("to", e.To).MaybeInt("revision", int64(e.Revision)).
		MaybeNested("produced", e.Produced).MaybeNested("spilled", e.Spilled).
		MaybeNested("consumed", e.Consumed).MaybeAmounts("earned", e.Earned).
		MaybeAmounts("spent", e.Spent).MaybeAmounts("gained", e.Gained).MaybeAmounts("lost", e.Lost).
		MaybeAmounts("items", e.Items).MaybeAmounts("taken", e.Taken).MaybeAmounts("shortfall", e.Shortfall)
	if len(e.Drawn) > 0 {
		t = t.Rare("drawn", e.Drawn)
	}
	if len(e.Steps) > 0 {
		t = t.Rare("steps", e.Steps)
	}
	if len(e.Marks) > 0 {
		t = t.Rare("marks", e.Marks)
	}
	if e.Report != nil {
		t = t.report(e.Report)
	}
	if c := e.Callback; c != nil {
		t = t.Open("callback").MaybeAmounts("staged", c.Staged).MaybeString("failed", c.Failed).Close()
	}
	t = t.MaybeString("reason", e.Reason).payment(e.Transaction, e.Purchase).MaybeString("name", e.Name)
	t = t.MaybeString("experiment", e.Experiment).MaybeString("variant", e.Variant).MaybeData(e.Data)
	t = maybe(t, "call", e.Call)
	t = maybe(t, "standing", e.Standing)
	t = maybe(t, "prize", e.Prize)
	return t.imported(e.Import).Close()
}

func (t Text) imported(i *event.Import) Text {
	if i == nil {
		return t
	}
	t = t.Open("import").MaybeStrings("goals", i.Goals).MaybeAmounts("priced", i.Priced)
	if !i.Prestiged.IsZero() {
		t = t.Amount("prestiged", i.Prestiged)
	}
	return t.Close()
}

// maybe is Rare for a pointer, and writes nothing for nil.
func maybe[T any](t Text, key string, value *T) Text {
	if value == nil {
		return t
	}
	return t.Rare(key, value)
}

// MaybeData writes the member "data". Each value must be as encoding/json writes it.
func (t Text) MaybeData(data map[string]json.RawMessage) Text {
	if len(data) == 0 {
		return t
	}
	return object(t.Key("data"), data, func(t Text, value json.RawMessage) Text {
		if value == nil {
			return t.Raw("null")
		}
		return append(t, value...)
	})
}

func (t Text) payment(transaction string, purchase *event.Purchase) Text {
	return maybe(t.MaybeString("transaction", transaction), "purchase", purchase)
}

func (t Text) report(r *event.Report) Text {
	t = t.Open("report").Int("from", r.From)
	if r.AwaySince != nil {
		t = t.Int("away_since", *r.AwaySince)
	}
	t = t.Int("to", r.To).MaybeAmounts("earned", r.Earned).MaybeAmounts("expired", r.Expired)
	t = t.MaybeAmounts("earned_away", r.EarnedAway).MaybeTrue("brief", r.Brief)
	t = t.MaybeAmounts("gained", r.Gained).MaybeAmounts("lost", r.Lost).MaybeAmounts("made", r.Made)
	t = t.MaybeStrings("goals", r.Goals).MaybeStrings("ended", r.Ended).MaybeStrings("idle", r.Idle)
	if len(r.Grants) > 0 {
		t = t.Rare("grants", r.Grants)
	}
	if len(r.Filled) > 0 {
		t = t.Rare("filled", r.Filled)
	}
	if r.CappedSince != nil {
		t = t.Int("capped_since", *r.CappedSince)
	}
	t = t.MaybeAmounts("consumed", r.Consumed)
	if len(r.RanOut) > 0 {
		t = t.Rare("ran_out", r.RanOut)
	}
	if len(r.Halted) > 0 {
		t = t.Rare("halted", r.Halted)
	}
	return t.MaybeInt("tries", r.Tries).MaybeTrue("out_of_tries", r.OutOfTries).MaybeAmounts("bought", r.Bought).Close()
}

// Rare writes by reflection what few events or states have.
func (t Text) Rare(key string, value any) Text {
	text, _ := json.Marshal(value) // plain data
	return append(t.Key(key), text...)
}

// Results writes the member "results" of a reply.
func (t Text) Results(results []wire.Result) Text {
	t = t.Key("results").Raw("[")
	for _, result := range results {
		t = t.Next().Raw("{")
		if result.Error != nil {
			t = t.Rare("error", result.Error)
		}
		if len(result.Events) > 0 {
			t = t.Events(result.Events)
		}
		t = t.MaybeTrue("duplicate", result.Duplicate).Close()
	}
	return t.Raw("]")
}
