package eventlog

import (
	"bytes"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/idlewell/idlewell/eventlog/event"
)

// decodeShallow reads an ordinary record without decoding its amounts, which is
// most of the cost of reading one. It returns nil for any other message.
func decodeShallow(data []byte) *Entry {
	var m struct {
		Format int              `json:"format"`
		Player string           `json:"player"`
		Events []jsontext.Value `json:"events"`
		Schedule
		Continued bool `json:"continued"`
		Backlog   int  `json:"backlog"`
	}
	if jsonv2.Unmarshal(data, &m, lenient) != nil || m.Format != recordFormat || m.Continued || m.Backlog > 0 || len(m.Events) == 0 {
		return nil
	}
	entry := &Entry{Record: Record{Player: m.Player, Schedule: m.Schedule, Events: make([]event.Event, len(m.Events))}, JSON: make([][]byte, len(m.Events))}
	for i, text := range m.Events {
		// An event is always written with these three first.
		rest, hasType := bytes.CutPrefix(text, []byte(`{"type":"`))
		kind, rest, hasVersion := bytes.Cut(rest, []byte(`","version":`))
		version, rest, hasAt := bytes.Cut(rest, []byte(`,"at":`))
		if !hasType || !hasVersion || !hasAt {
			return nil
		}
		e := &entry.Events[i]
		var versionErr, atErr error
		e.Version, versionErr = strconv.ParseInt(string(version), 10, 64)
		if e.At, atErr = strconv.ParseInt(string(rest[:max(bytes.IndexAny(rest, ",}"), 0)]), 10, 64); versionErr != nil || atErr != nil {
			return nil
		}
		e.Type, entry.JSON[i] = event.Type(kind), text
	}
	return entry
}
