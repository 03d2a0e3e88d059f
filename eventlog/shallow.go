package eventlog

import (
	"bytes"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/idlewell/idlewell/eventlog/event"
)

// skimmer reads ordinary records without decoding their amounts, which is most
// of the cost of reading one. It still checks that all of a record is JSON.
type skimmer struct {
	data    []byte
	input   bytes.Buffer
	decoder jsontext.Decoder
	// lent, unless nil, is written over for each record.
	lent *Entry
}

// skim returns a shallow entry, or nil for a message that needs a full decoding.
func (s *skimmer) skim(data []byte) *Entry {
	s.data, s.input = data, *bytes.NewBuffer(data)
	s.decoder.Reset(&s.input, lenient)
	if !s.pass('{') || string(s.value()) != `"format"` || string(s.value()) != strconv.Itoa(recordFormat) {
		return nil
	}
	entry := s.lent
	if entry == nil {
		entry = new(Entry)
	}
	*entry = Entry{Record: Record{Events: entry.Events[:0]}, JSON: entry.JSON[:0]}
	for s.decoder.PeekKind() != '}' {
		if !s.member(entry) {
			return nil
		}
	}
	if !s.pass('}') || s.decoder.InputOffset() != int64(len(data)) || len(entry.Events) == 0 {
		return nil
	}
	return entry
}

func (s *skimmer) member(entry *Entry) (ok bool) {
	var err error
	switch string(s.value()) {
	case `"id"`, `"admin"`, `"request"`, `"rules"`, `"revision"`, `"edition"`, `"results"`:
		err = s.decoder.SkipValue()
	case `"player"`:
		var player []byte
		player, err = jsontext.AppendUnquote(make([]byte, 0, 64), s.value())
		entry.Player = string(player)
	case `"due"`:
		entry.Due, err = strconv.ParseInt(string(s.value()), 10, 64)
	case `"ticking"`:
		err = jsonv2.Unmarshal(s.value(), &entry.Ticking)
	case `"ranking"`:
		err = jsonv2.Unmarshal(s.value(), &entry.Ranking)
	case `"events"`:
		for ok = s.pass('['); ok && s.decoder.PeekKind() != ']'; {
			ok = addEvent(entry, s.value())
		}
		return ok && s.pass(']')
	default:
		return false
	}
	return err == nil
}

func (s *skimmer) pass(kind jsontext.Kind) bool {
	token, err := s.decoder.ReadToken()
	return err == nil && token.Kind() == kind
}

// value returns the next name or value as a part of the data, or nil.
func (s *skimmer) value() []byte {
	value, err := s.decoder.ReadValue()
	if err != nil {
		return nil
	}
	end := int(s.decoder.InputOffset())
	return s.data[end-len(value) : end : end]
}

func addEvent(entry *Entry, text []byte) bool {
	// An event is always written with these three first.
	rest, hasType := bytes.CutPrefix(text, []byte(`{"type":"`))
	kind, rest, _ := bytes.Cut(rest, []byte(`"`))
	rest, hasVersion := bytes.CutPrefix(rest, []byte(`,"version":`))
	version, rest, _ := bytes.Cut(rest, []byte(`,`))
	rest, hasAt := bytes.CutPrefix(rest, []byte(`"at":`))
	if !hasType || !hasVersion || !hasAt || bytes.IndexByte(kind, '\\') >= 0 {
		return false
	}
	e := event.Event{Type: event.Type(kind)}
	var versionErr, atErr error
	e.Version, versionErr = strconv.ParseInt(string(version), 10, 64)
	e.At, atErr = strconv.ParseInt(string(rest[:max(bytes.IndexAny(rest, ",}"), 0)]), 10, 64)
	entry.Events, entry.JSON = append(entry.Events, e), append(entry.JSON, text)
	return versionErr == nil && atErr == nil
}
