package protocol_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/protocol"
)

func encode(t *testing.T, request wire.Request) string {
	text, err := json.Marshal(request)
	require.NoError(t, err)
	return string(text)
}

var wellFormed = map[string]string{
	"\uFEFF" + `{"action": "state", "id": null}` + "\r\n": `{"action":"state"}`,
	`{"action": "buy", "item": "a", "count": 9007199254740993}`: "" +
		`{"action":"buy","item":"a","count":"9007199254740993"}`,
	`{"action": "buy", "item": "a", "count": "max", "quiet": true}`: "" +
		`{"action":"buy","item":"a","count":"max","quiet":true}`,
	`{"action": "grant", "items": {"b": "1e3", "a": 0.1}, "id": "x"}`: "" +
		`{"id":"x","action":"grant","items":{"a":"0.1","b":"1000"}}`,
	`{"action": "skip", "duration": "8h"}`: `{"action":"skip","duration":28800000}`,
}

func TestParseRequest(t *testing.T) {
	for body, want := range wellFormed {
		request, refusal := protocol.ParseRequest([]byte(body))
		require.Nil(t, refusal, body)
		assert.Equal(t, want, encode(t, request))
	}
}

func TestBadRequests(t *testing.T) {
	for body, cause := range map[string]string{
		``:                              "expected a JSON object",
		"{\"id\": \"\xff\"}":            "not UTF-8",
		`{"action": resume}`:            "invalid JSON",
		`{"action": "resume"} x`:        "text follows",
		`{{`:                            "beginning of object key",
		`{"action": "resume",`:          "ends too soon",
		`{}`:                            `needs an "action"`,
		`{"action": "resum"}`:           `did you mean "resume"?`,
		`{"Action": "resume"}`:          `did you mean "action"?`,
		`{"action": "resume", "at": 5}`: `unknown field "at"`,
		`{"action": "resume", "action": "pause"}`:    "given twice",
		`{"action": "resume", "item": "a"}`:          `resume takes no "item"`,
		`{"action": "resume", "reason": "a"}`:        `resume takes no "reason"`,
		`{"action": "resume", "instance": "a.b"}`:    "is not an id",
		`{"action": "resume", "quiet": 1}`:           "true or false",
		`{"action": "buy"}`:                          `buy needs "item"`,
		`{"action": "buy", "count": 0}`:              "whole number above 0",
		`{"action": "buy", "count": 1.5}`:            "whole number above 0",
		`{"action": "grant", "items": {}}`:           "at least one id",
		`{"action": "grant", "items": {"a": -1}}`:    "is negative",
		`{"action": "grant", "receipt": ""}`:         "is empty",
		`{"action": "skip", "duration": 0}`:          "above 0",
		`{"id": "` + strings.Repeat("é", 129) + `"}`: "longer than 128",
		strings.Repeat(" ", 16<<10) + "{}":           "16 KiB",
	} {
		_, refusal := protocol.ParseRequest([]byte(body))
		require.NotNil(t, refusal, cause)
		assert.Equal(t, wire.ErrBadRequest, refusal.Code)
		assert.Contains(t, refusal.Message, cause)
	}
}

func TestARefusedRequestKeepsItsID(t *testing.T) {
	request, refusal := protocol.ParseRequest([]byte(`{"action": "dance", "id": "a"}`))
	require.NotNil(t, refusal)
	assert.Equal(t, "a", request.ID)
}

func TestParseWords(t *testing.T) {
	for words, want := range map[string]string{
		"buy stand 10":       `{"id":"x","action":"buy","item":"stand","count":"10"}`,
		"grant gems=5 ad":    `{"id":"x","action":"grant","items":{"ad":"1","gems":"5"}}`,
		"open mine north":    `{"id":"x","action":"open","instance":"north","content":"mine"}`,
		`{"action":"pause"}`: `{"id":"x","action":"pause"}`,
	} {
		request, err := protocol.ParseWords(strings.Fields(words), map[string]*string{"id": new("x"), "instance": nil})
		require.NoError(t, err, words)
		assert.Equal(t, want, encode(t, request))
	}
	for words, cause := range map[string]string{
		"skip 8": "needs a unit", "pause now": "too many", `{"id":"y"}`: "given twice",
	} {
		_, err := protocol.ParseWords(strings.Fields(words), map[string]*string{"id": new("x")})
		assert.ErrorContains(t, err, cause, words)
	}
}

func FuzzParseRequest(f *testing.F) {
	for body := range wellFormed {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		request, refusal := protocol.ParseRequest(body)
		if refusal != nil {
			require.Equal(t, wire.ErrBadRequest, refusal.Code)
		} else if text := encode(t, request); len(text) <= protocol.MaxRequestSize {
			again, refusal := protocol.ParseRequest([]byte(text))
			require.Nil(t, refusal)
			require.Equal(t, text, encode(t, again))
		}
	})
}
