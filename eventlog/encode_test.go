package eventlog

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/testkit/drawn"
)

func drawMessage(t *rapid.T) *message {
	m := drawn.Value[message](t)
	m.Format, m.Events = recordFormat, append([]event.Event{}, m.Events...)
	if m.Checkpoint != nil {
		m.Format, m.Events = checkpointFormat, []event.Event{}
	}
	return m
}

func TestAMessageIsWrittenAsEncodingJSONWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMessage(t)
		want, err := json.Marshal(m)
		require.NoError(t, err)
		require.Equal(t, string(want), string(m.encode()))
	})
}

func TestARequestThatIsNotJSONIsNotStored(t *testing.T) {
	_, err := encode(Record{Request: json.RawMessage(`{"action"`)}, maxMessageSize)
	require.ErrorContains(t, err, "not JSON")
}

func TestARequestIsStoredOnOneLine(t *testing.T) {
	bodies, err := encode(Record{Request: json.RawMessage("{\n  \"action\": \"pause\"\n}\n")}, maxMessageSize)
	require.NoError(t, err)
	require.Contains(t, string(bodies[0]), `"request":{"action":"pause"},`)
}

// requireAgrees holds a shallow entry against the full decoding of its data.
func requireAgrees(t require.TestingT, entry *Entry, data []byte) {
	require.True(t, json.Valid(data))
	m, err := decode(data)
	if err != nil { // a skim does not look into amounts
		return
	}
	require.Equal(t, m.Player, entry.Player)
	require.Equal(t, m.Schedule, entry.Schedule)
	require.Len(t, entry.Events, len(m.Events))
	for i, e := range m.Events {
		require.Equal(t, event.Event{Type: e.Type, Version: e.Version, At: e.At}, entry.Events[i])
		var again event.Event
		require.NoError(t, json.Unmarshal(entry.JSON[i], &again))
		require.Equal(t, e, again)
	}
}

func TestSkimmingAgreesWithDecoding(t *testing.T) {
	s := skimmer{lent: new(Entry)}
	rapid.Check(t, func(t *rapid.T) {
		m := drawMessage(t)
		whole := rapid.Bool().Draw(t, "whole")
		if whole {
			m = &message{Record: m.Record}
			m.State, m.Seed = nil, "" // both are rare, and are decoded in full
			for i := range m.Events {
				m.Events[i].Type = event.Bought
			}
		}
		data := m.encode()
		if entry := s.skim(data); entry != nil {
			require.False(t, m.Continued || m.Backlog != 0 || m.Pieces != 0)
			requireAgrees(t, entry, data)
		} else {
			require.False(t, whole && len(m.Events) > 0)
		}
		assert.Nil(t, s.skim(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]))
		assert.Nil(t, s.skim(append(data, '}')))
	})
}
