package jsonout_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/eventlog/event"
	"github.com/idlewell/idlewell/internal/testkit/drawn"
	"github.com/idlewell/idlewell/internal/text/jsonout"
)

func TestMain(m *testing.M) {
	drawn.FixSeed()
	m.Run()
}

func agrees[T any](t *testing.T, write func(jsonout.Text, *T) jsonout.Text) {
	rapid.Check(t, func(t *rapid.T) {
		value := drawn.Value[T](t)
		want, err := json.Marshal(value)
		require.NoError(t, err)
		require.Equal(t, string(want), string(write(nil, value)))
	})
}

func TestAnEventIsWrittenAsEncodingJSONWould(t *testing.T) {
	agrees[event.Event](t, jsonout.Text.Event)
}

// A retry is told by these very bytes, also where an earlier release stored them.
func TestARequestIsWrittenAsEncodingJSONWould(t *testing.T) {
	agrees[wire.Request](t, jsonout.Text.Request)
}

func TestEveryByteIsQuotedAsEncodingJSONWould(t *testing.T) {
	for b := range 256 {
		text := string([]byte{'a', byte(b)})
		want, err := json.Marshal(text)
		require.NoError(t, err)
		require.Equal(t, string(want), string(jsonout.Text{}.Quote(text)))
	}
}
