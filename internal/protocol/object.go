package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Fault is what is wrong with a request, and the byte at which it is.
type Fault struct {
	Offset int
	Cause  string
	// Misspelt marks a field or action of a name that does not exist.
	Misspelt bool
}

// Member is a key of a JSON object and its value, which is a part of the text.
type Member struct {
	Key                    string
	Value                  json.RawMessage
	KeyOffset, ValueOffset int
}

var (
	decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}
	// checkedHere leaves to ReadObject what it has better words for.
	checkedHere = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
)

// ReadObject reads the JSON object at the start of text, and returns its
// members in order and the offset after it. Unlike decoding into a struct, it
// keeps the case of keys and refuses one that is given twice.
func ReadObject(text []byte) (members []Member, end int, fault *Fault) {
	if !utf8.Valid(text) {
		return nil, 0, &Fault{Cause: "the text is not UTF-8"}
	}
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text), checkedHere)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, 0, &Fault{Cause: `expected a JSON object such as {"action": "resume"}`}
	}
	next := func() (value []byte, offset int, err error) {
		value, err = decoder.ReadValue()
		end := int(decoder.InputOffset())
		return text[end-len(value) : end : end], end - len(value), err
	}
	members, seen := make([]Member, 0, 4), map[string]bool{}
	for decoder.PeekKind() != '}' {
		var key, m Member
		var err error
		if kind := decoder.PeekKind(); kind != '"' && kind != 0 {
			err = errors.New("a key must be a string")
		} else if key.Value, m.KeyOffset, err = next(); err == nil {
			m.Value, m.ValueOffset, err = next()
		}
		if err != nil {
			return nil, 0, syntaxFault(text, err)
		}
		m.Key = key.Scalar()
		if seen[m.Key] {
			return nil, 0, &Fault{Offset: m.KeyOffset, Cause: fmt.Sprintf("%.70q is given twice", m.Key)}
		}
		seen[m.Key] = true
		members = append(members, m)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil, 0, syntaxFault(text, err)
	}
	return members, int(decoder.InputOffset()), nil
}

func syntaxFault(text []byte, err error) *Fault {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &Fault{Offset: len(text), Cause: "the JSON ends too soon"}
	}
	// encoding/json has the plainer words.
	offset := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		offset, err = int(syntax.Offset)-1, syntax
	}
	return &Fault{Offset: max(offset, 0), Cause: "invalid JSON: " + err.Error()}
}

// Text returns a value that must be a string.
func (m Member) Text() (string, error) {
	if m.Value[0] == '"' && bytes.IndexByte(m.Value, '\\') < 0 {
		return string(m.Value[1 : len(m.Value)-1]), nil
	}
	var text string
	if m.Value[0] != '"' || json.Unmarshal(m.Value, &text) != nil {
		return "", errors.New("must be a string")
	}
	return text, nil
}

// Scalar returns the text of a number or a string, so that no number passes through a float.
func (m Member) Scalar() string {
	if text, err := m.Text(); err == nil {
		return text
	}
	return string(m.Value)
}
