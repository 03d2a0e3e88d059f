package eventlog

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// usualSize has room for a purchase.
const usualSize = 512

// encode returns the message's JSON, in this release's format.
func (m *message) encode() []byte {
	format, events := int64(recordFormat), m.Events
	if m.Checkpoint != nil {
		format, events = checkpointFormat, nil
	}
	t := make(jsonout.Text, 0, usualSize).Raw("{").Int("format", format).
		String("player", m.Player).MaybeString("id", m.ID).MaybeTrue("admin", m.Backend)
	if len(m.Request) > 0 {
		t = append(t.Key("request"), m.Request...)
	}
	t = t.String("rules", m.Rules).Int("revision", int64(m.Revision)).MaybeInt("edition", int64(m.Edition))
	t = t.Events(events)
	if len(m.Results) > 0 {
		t = t.Rare("results", m.Results)
	}
	t = t.MaybeString("seed", m.Seed)
	if len(m.State) > 0 {
		t = append(t.Key("state"), m.State...)
	}
	t = t.MaybeInt("due", m.Due)
	if len(m.Ticking) > 0 {
		ticking, _ := json.Marshal(m.Ticking) // numbers and strings
		t = append(t.Key("ticking"), ticking...)
	}
	if m.Ranking != nil {
		t = t.Rare("ranking", m.Ranking)
	}
	if m.Checkpoint != nil {
		t = t.Rare("checkpoint", m.Checkpoint)
	}
	return t.MaybeTrue("continued", m.Continued).MaybeString("piece", base64.StdEncoding.EncodeToString(m.Piece)).
		MaybeInt("pieces", int64(m.Pieces)).MaybeInt("backlog", int64(m.Backlog)).Close()
}

// encode returns the messages that store r, each of at most limit bytes.
func encode(r Record, limit int) ([][]byte, error) {
	if len(r.Request) > 0 && !json.Valid(r.Request) {
		return nil, errors.New("the record's request is not JSON")
	}
	if len(r.State) > 0 && !json.Valid(r.State) {
		return nil, errors.New("the record's state is not JSON")
	}
	if bytes.ContainsAny(r.Request, "\r\n") { // a worker's never does, and is spared the copy
		r.Request, _ = json.Marshal(r.Request) // valid, and now on one line
	}
	if whole := (&message{Record: r}).encode(); len(whole) <= limit {
		return [][]byte{whole}, nil
	}
	var bodies [][]byte
	last := len(r.Events) - 1
	for start := 0; start < last; {
		end := start + fitting(r.Events[start:last], limit/2)
		backlog := Record{Player: r.Player, Rules: r.Rules, Revision: r.Revision, Edition: r.Edition}
		backlog.Events = r.Events[start:end]
		bodies, start = appendCut(bodies, &message{Record: backlog, Continued: true}, limit), end
	}
	r.Events = r.Events[last:]
	return appendCut(bodies, &message{Record: r, Backlog: len(bodies)}, limit), nil
}

// fitting returns how many leading events fit in size bytes, and at least 1.
func fitting(events []event.Event, size int) int {
	var text jsonout.Text
	for i := range events {
		text = text.Event(&events[i]).Raw(",")
		if len(text) > size {
			return max(i, 1)
		}
	}
	return len(events)
}

func appendCut(bodies [][]byte, m *message, limit int) [][]byte {
	text := m.encode()
	if len(text) <= limit {
		return append(bodies, text)
	}
	bare := Record{Player: m.Player, Rules: m.Rules, Revision: m.Revision}
	pieces := 0
	for ; len(text) > 0; pieces++ {
		size := min(len(text), limit*2/3) // base64 takes four bytes for three
		bodies = append(bodies, (&message{Record: bare, Continued: true, Piece: text[:size]}).encode())
		text = text[size:]
	}
	return append(bodies, (&message{Record: bare, Continued: m.Continued, Pieces: pieces}).encode())
}
