package script_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/studio/script"
)

const plain = `{"at": 0, "action": "resume"}
{"at": "1m30s", "action": "buy", "item": "stand", "id": "é"}
`

func TestMistakesAreListedAtOnce(t *testing.T) {
	steps, _, err := script.Parse("s.jsonl", strings.NewReader(`# a comment
{"at": "1m", "action": "resume"}
{"at": "5s", "action": "resume"}
{"action": "resume"}
{"id": "é", "at": "soon", "action": "resume"}
{"at": "2m", "action": "byu"}
{"at": "2m", "action": "resume"} {}
{"at": "2m", "at": "3m"}
{"at": "2m"
resume
`))
	assert.Nil(t, steps)
	assert.EqualError(t, err,
		`s.jsonl:3:8: at: 5s is before the previous line's 1m; times count from the start and never go back
s.jsonl:4:1: the request needs an "at", such as "90s"
s.jsonl:5:19: at: "soon" is not a duration such as 600ms, 90s, 1h30m or 7d
s.jsonl:6:24: unknown action "byu"; did you mean "buy"?
s.jsonl:7:33: text follows the request; write one request a line
s.jsonl:8:14: "at" is given twice
s.jsonl:9:12: the JSON ends too soon
s.jsonl:10:1: expected a JSON object such as {"action": "resume"}`)
}

func TestAMisspeltRequestIsPlayedAsARefusal(t *testing.T) {
	steps, misspelt, err := script.Parse("s", strings.NewReader(`{"at": 0, "action": "buy", "item": "a", "cuont": 2}`))
	require.NoError(t, err)
	assert.EqualError(t, misspelt, `s:1:41: unknown field "cuont"; did you mean "count"?`)
	require.Len(t, steps, 1)
	assert.ErrorIs(t, steps[0].Malformed, wire.ErrBadRequest)
}

func TestLimitsOfAScript(t *testing.T) {
	_, _, err := script.Parse("s", strings.NewReader(plain+strings.Repeat("x", 1<<20+1)))
	assert.EqualError(t, err, "s:3:1: the line is above the limit of 1 MiB")
	_, _, err = script.Parse("s", strings.NewReader(strings.Repeat("x\n", 1000)))
	assert.ErrorContains(t, err, "s: stopped after 200 mistakes")
}

func TestLayoutAndEncodingChangeNothing(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		require.NoError(t, err)
		return text
	}
	want := []script.Step{
		{Request: wire.Request{Action: wire.Resume}},
		{At: 90_000, Request: wire.Request{ID: "é", Action: wire.Buy, Item: "stand"}},
	}
	for name, text := range map[string]string{
		"plain":            plain,
		"no final newline": strings.TrimSpace(plain),
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"BOM":              "\uFEFF" + plain,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"comments":         "# first\n" + strings.ReplaceAll(plain, "\n", " # after\n  // between\n"),
		"blank lines":      strings.ReplaceAll(plain, "\n", "\n\n \t\n"),
	} {
		steps, misspelt, err := script.Parse("s", strings.NewReader(text))
		require.NoError(t, err, name)
		require.NoError(t, misspelt, name)
		for i := range steps {
			steps[i].Line = 0
		}
		assert.Equal(t, want, steps, name)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		plain, "\xff\xfe{\x00", `{"at": 1, "action": "grant", "items": {"a": 1}} # b`, `{"at": [}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		steps, _, err := script.Parse("s", strings.NewReader(text))
		if err != nil {
			require.Regexp(t, `^s:\d+:\d+: `, err.Error())
		}
		var previous script.Step
		for _, step := range steps {
			require.Greater(t, step.Line, previous.Line)
			require.GreaterOrEqual(t, step.At, previous.At)
			previous = step
		}
	})
}
