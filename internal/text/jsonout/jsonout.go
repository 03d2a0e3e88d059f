// Package jsonout writes the JSON that every action produces: its request, its
// events, and the parts of its record and of the state in its reply. Reflection, and the
// maps that were built only to be encoded, cost more than deciding the action.
//
// Each use is held against encoding/json by a test.
package jsonout

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/idlewell/idlewell/game/amount"
)

// Text is JSON so far. Its methods append, and return the longer text. Those
// that take a key write a member of the open object, and those named Maybe
// write nothing for an empty value.
type Text []byte

// Raw appends what is JSON already.
func (t Text) Raw(text string) Text { return append(t, text...) }

// Next appends a comma, unless an object or array has just been opened.
func (t Text) Next() Text {
	if last := t[len(t)-1]; last == '{' || last == '[' {
		return t
	}
	return append(t, ',')
}

// Key starts a member. The key must need no escape, as no field's name and no id does.
func (t Text) Key(key string) Text { return append(append(append(t.Next(), '"'), key...), '"', ':') }

// Open starts a member that is an object.
func (t Text) Open(key string) Text { return append(t.Key(key), '{') }

// Close ends an object.
func (t Text) Close() Text { return append(t, '}') }

// CloseOrDrop ends an object or, if it is empty, cuts the text back to the length that it had before.
func (t Text) CloseOrDrop(before int) Text {
	if t[len(t)-1] == '{' {
		return t[:before]
	}
	return t.Close()
}

// Quote appends a string.
func (t Text) Quote(s string) Text {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			escaped, _ := json.Marshal(s) // any string encodes
			return append(t, escaped...)
		}
	}
	return append(append(append(t, '"'), s...), '"')
}

// Number appends an integer.
func (t Text) Number(n int64) Text { return strconv.AppendInt(t, n, 10) }

// String writes a string.
func (t Text) String(key, s string) Text { return t.Key(key).Quote(s) }

// Int writes an integer.
func (t Text) Int(key string, n int64) Text { return t.Key(key).Number(n) }

// Bool writes true or false.
func (t Text) Bool(key string, b bool) Text { return strconv.AppendBool(t.Key(key), b) }

// Amount writes an amount.
func (t Text) Amount(key string, a amount.Amount) Text { return t.Key(key).amount(a) }

func (t Text) amount(a amount.Amount) Text {
	t, _ = a.AppendText(append(t, '"')) // it cannot fail
	return append(t, '"')
}

// MaybeString writes a string.
func (t Text) MaybeString(key, s string) Text {
	if s == "" {
		return t
	}
	return t.String(key, s)
}

// MaybeInt writes an integer.
func (t Text) MaybeInt(key string, n int64) Text {
	if n == 0 {
		return t
	}
	return t.Int(key, n)
}

// MaybeTrue writes true.
func (t Text) MaybeTrue(key string, b bool) Text {
	if !b {
		return t
	}
	return t.Bool(key, b)
}

// MaybeAmounts writes a map, in order of id.
func (t Text) MaybeAmounts(key string, m amount.Map) Text {
	if len(m) == 0 {
		return t
	}
	return t.Key(key).amounts(m)
}

// MaybeNested writes a map of maps, in order of id.
func (t Text) MaybeNested(key string, m map[string]amount.Map) Text {
	if len(m) == 0 {
		return t
	}
	return object(t.Key(key), m, Text.amounts)
}

func (t Text) amounts(m amount.Map) Text {
	if m == nil {
		return t.Raw("null")
	}
	return object(t, m, Text.amount)
}

func object[V any](t Text, m map[string]V, write func(Text, V) Text) Text {
	type member struct {
		key   string
		value V
	}
	members := make([]member, 0, 4) // on the stack
	for key, value := range m {
		members = append(members, member{key, value})
	}
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	t = append(t, '{')
	for _, m := range members {
		t = write(append(t.Next().Quote(m.key), ':'), m.value)
	}
	return t.Close()
}

// MaybeStrings writes a list unless it is empty.
func (t Text) MaybeStrings(key string, list []string) Text {
	if len(list) == 0 {
		return t
	}
	t = t.Key(key).Raw("[")
	for _, s := range list {
		t = t.Next().Quote(s)
	}
	return t.Raw("]")
}
