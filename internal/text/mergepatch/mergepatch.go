// Package mergepatch writes the difference between two JSON objects as a merge patch (RFC 7386).
//
// evanphx/json-patch, which clients apply the patch with, can also make one. But it decodes both objects first:
// see BenchmarkDiff.
package mergepatch

import (
	"bytes"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/idlewell/idlewell/internal/text/jsonout"
)

// member holds parts of a JSON text. The key has its quotes.
type member struct{ key, value []byte }

// Members appends, to an open object, the members of the patch that turns one object into another. Both must come
// from the same writer, as values are compared as text, and neither may hold a null.
func Members(t jsonout.Text, from, to []byte) jsonout.Text {
	old := split(from)
	for _, m := range split(to) {
		before := take(&old, m.key)
		switch {
		case bytes.Equal(before, m.value):
		case isObject(before) && isObject(m.value):
			start := len(t)
			t = Members(appendKey(t, m.key).Raw("{"), before, m.value).CloseOrDrop(start)
		default:
			t = append(appendKey(t, m.key), m.value...)
		}
	}
	for _, m := range old {
		t = appendKey(t, m.key).Raw("null")
	}
	return t
}

// take removes a member and returns its value, or nil. It is quick where keys are taken in order.
func take(members *[]member, key []byte) []byte {
	list := *members
	i := slices.IndexFunc(list, func(m member) bool { return bytes.Equal(m.key, key) })
	if i < 0 {
		return nil
	}
	value := list[i].value
	copy(list[1:], list[:i])
	*members = list[1:]
	return value
}

func isObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }

func appendKey(t jsonout.Text, key []byte) jsonout.Text { return append(append(t.Next(), key...), ':') }

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// split returns the members of a valid object.
func split(object []byte) (members []member) {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true))
	next := func() []byte {
		value, _ := decoder.ReadValue()
		end := int(decoder.InputOffset())
		return object[end-len(value) : end]
	}
	_, _ = decoder.ReadToken()
	for decoder.PeekKind() == '"' {
		members = append(members, member{key: next(), value: next()})
	}
	return members
}
