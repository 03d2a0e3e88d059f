package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/idlewell/idlewell/internal/text/ident"
)

// NameKey is the key of a player's data that boards show.
const NameKey = "name"

const (
	maxNameLength = 32
	maxDepth      = 16
)

var errTooDeep = fmt.Errorf("nests more than %d deep", maxDepth)

// Canonical returns JSON in the one form in which it is stored: keys in order, and numbers as they were written.
// A member that is null counts as absent, as in a reply with since, where null removes one.
func Canonical(text []byte) (json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if err := dropNulls(value, 0); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func dropNulls(value any, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if member == nil {
				delete(value, key)
			} else if err := dropNulls(member, depth+1); err != nil {
				return err
			}
		}
	case []any:
		for _, entry := range value {
			if err := dropNulls(entry, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func readArgs(m Member) (json.RawMessage, error) {
	if m.Value[0] != '{' {
		return nil, errors.New(`must be a JSON object, such as {"enemy": "rat"}`)
	}
	return Canonical(m.Value)
}

func readData(m Member) (map[string]json.RawMessage, error) {
	members, _, fault := ReadObject(m.Value)
	if m.Value[0] != '{' || fault == nil && len(members) == 0 {
		return nil, errors.New(`must map at least one key to a value, such as {"name": "Ada"}`)
	}
	if fault != nil {
		return nil, errors.New(fault.Cause)
	}
	data := make(map[string]json.RawMessage, len(members))
	for _, entry := range members {
		value, err := DataValue(entry.Key, entry.Value)
		if err != nil {
			return nil, err
		}
		data[entry.Key] = value
	}
	return data, nil
}

// DataValue checks what needs no game file of a key of a player's data and its JSON, and returns that as it is stored.
func DataValue(key string, text []byte) (json.RawMessage, error) {
	if err := ident.Check(key); err != nil {
		return nil, err
	}
	value, err := Canonical(text)
	if err == nil && key == NameKey && string(value) != "null" {
		err = checkName(Member{Value: value})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return value, nil
}

// checkName keeps out what would break, or turn around, the line in which other players see it.
func checkName(m Member) error {
	name, err := m.Text()
	isUnfit := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(name) == "" || utf8.RuneCountInString(name) > maxNameLength:
		return fmt.Errorf("must have 1 to %d characters", maxNameLength)
	case strings.ContainsFunc(name, isUnfit):
		return errors.New("must be one line, with no control characters")
	}
	return nil
}
