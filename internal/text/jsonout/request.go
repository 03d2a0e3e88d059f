package jsonout

import "github.com/idlewell/idlewell/client/wire"

// Request appends a request, with its fields in the order of the struct.
func (t Text) Request(r *wire.Request) Text {
	t = t.Raw("{").MaybeString("id", r.ID).String("action", string(r.Action)).
		MaybeString("instance", r.Instance).MaybeString("content", r.Content).MaybeString("item", r.Item).
		MaybeString("count", r.Count).MaybeAmounts("items", r.Items).MaybeInt("duration", r.Duration).
		MaybeString("receipt", r.Receipt).MaybeString("rules", r.Rules).MaybeString("reason", r.Reason).
		MaybeTrue("quiet", r.Quiet).MaybeString("when", string(r.When)).MaybeTrue("present", r.Present)
	if len(r.Actions) > 0 {
		t = t.Key("actions").Raw("[")
		for i := range r.Actions {
			t = t.Next().Request(&r.Actions[i])
		}
		t = t.Raw("]")
	}
	t = t.MaybeTrue("atomic", r.Atomic).MaybeString("device", r.Device).MaybeInt("since", r.Since)
	t = t.payment(r.Transaction, r.Purchase).MaybeAmounts("cost", r.Cost)
	t = maybe(t, "version", r.Version).MaybeString("name", r.Name)
	if len(r.Args) > 0 {
		t = t.Rare("args", r.Args)
	}
	t = maybe(t.MaybeData(r.Data), "top", r.Top)
	t = maybe(t, "around", r.Around).MaybeInt("back", r.Back).MaybeInt("group", r.Group).MaybeInt("round", r.Round)
	t = maybe(t, "prize", r.Prize)
	return t.save(r.Save).Close()
}

func (t Text) save(s *wire.Save) Text {
	if s == nil {
		return t
	}
	return t.Open("save").MaybeInt("last_seen", s.LastSeen).MaybeAmounts("items", s.Items).
		MaybeAmounts("earned", s.Earned).MaybeAmounts("bought", s.Bought).MaybeAmounts("prestiged", s.Prestiged).
		MaybeStrings("goals", s.Goals).MaybeData(s.Data).Close()
}
