package eventlog

import (
	"encoding/json"
	"math/big"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/game/amount"
)

// fill draws every field by reflection, so that one which is added is drawn too.
func fill(t *rapid.T, v reflect.Value) {
	if v.Kind() != reflect.Struct && rapid.IntRange(0, 3).Draw(t, "empty") == 0 {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *amount.Amount:
		*target = amount.FromMillionths(new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(t, "amount")), rapid.UintRange(0, 99).Draw(t, "shift")))
		return
	case *json.RawMessage:
		*target = json.RawMessage(`{"action":"buy"}`)
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(rapid.StringOfN(rapid.RuneFrom([]rune("ab\"\\\n{},é")), 0, 4, -1).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(rapid.Int().Draw(t, "number")))
	case reflect.Uint8:
		v.SetUint(uint64(rapid.Byte().Draw(t, "byte")))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	case reflect.Slice:
		for range rapid.IntRange(1, 2).Draw(t, "length") {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			fill(t, v.Index(v.Len()-1))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range rapid.IntRange(0, 3).Draw(t, "size") {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(t, key)
			fill(t, value)
			v.SetMapIndex(key, value)
		}
	default:
		t.Fatalf("cannot draw a %s", v.Type())
	}
}

func drawMessage(t *rapid.T) *message {
	m := new(message)
	fill(t, reflect.ValueOf(m).Elem())
	m.Format, m.Events = recordFormat, append([]event.Event{}, m.Events...)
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
	var s skimmer
	rapid.Check(t, func(t *rapid.T) {
		m := drawMessage(t)
		whole := rapid.Bool().Draw(t, "whole")
		if whole {
			m = &message{Record: m.Record}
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
