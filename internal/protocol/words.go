package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/idlewell/idlewell/client/wire"
	"github.com/idlewell/idlewell/internal/text/duration"
)

// ParseWords reads a request as it is typed on a command line: an action and
// its arguments, such as "buy stand 10", or one JSON object. fields adds those
// of its values that are not nil.
func ParseWords(words []string, fields map[string]*string) (wire.Request, error) {
	members, err := wordMembers(words)
	if err != nil {
		return wire.Request{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if fields[key] == nil {
			continue
		}
		if *fields[key] == "" { // as from a shell variable that is not set
			return wire.Request{}, fmt.Errorf("--%s is empty", key)
		}
		if slices.ContainsFunc(members, func(m Member) bool { return m.Key == key }) {
			return wire.Request{}, fmt.Errorf("the %s is given twice", key)
		}
		if key == "cost" {
			members = append(members, itemsMember(key, strings.Split(*fields[key], ",")))
		} else {
			members = append(members, textMember(key, *fields[key]))
		}
	}
	request, faults := RequestFrom(members)
	if len(faults) == 0 && request.Instance == "" && (request.Action == wire.Close || request.Action == wire.Open) {
		return request, fmt.Errorf("%s needs the id of an instance", request.Action)
	}
	if len(faults) > 0 {
		return request, Refuse(wire.ErrBadRequest, "%s", faults[0].Cause)
	}
	return request, nil
}

func wordMembers(words []string) ([]Member, error) {
	if len(words) == 1 && strings.HasPrefix(words[0], "{") {
		members, end, fault := ReadObject([]byte(words[0]))
		if fault != nil {
			return nil, Refuse(wire.ErrBadRequest, "%s", fault.Cause)
		} else if strings.TrimSpace(words[0][end:]) != "" {
			return nil, errors.New("text follows the request's JSON object")
		}
		return members, nil
	}
	action, arguments := wire.Action(words[0]), words[1:]
	members := []Member{textMember("action", words[0])}
	described, known := catalogue[action]
	if !known {
		return members, nil
	}
	if action == wire.Batch {
		return nil, errors.New(`write a batch as JSON: {"action": "batch", "actions": [{"action": "resume"}]}`)
	}
	keys := slices.Concat(described.Required, described.Words)
	// These take all the arguments that are left.
	if at := slices.Index(keys, "items"); at >= 0 && len(arguments) >= at {
		members, arguments = append(members, itemsMember("items", arguments[at:])), arguments[:at]
	} else if slices.Contains(keys, "data") {
		return append(members, dataMember(arguments)), nil
	}
	if len(arguments) > len(keys) {
		return nil, fmt.Errorf("%q is one argument too many for %s", arguments[len(keys)], action)
	}
	for i, argument := range arguments {
		// A person who types a bare number rarely means milliseconds.
		if _, err := duration.Parse(argument); keys[i] == "duration" && err != nil {
			return nil, err
		}
		if keys[i] == "args" {
			members = append(members, jsonMember(keys[i], argument))
		} else {
			members = append(members, textMember(keys[i], argument))
		}
	}
	return members, nil
}

// itemsMember reads ITEM=AMOUNT, or ITEM for one of it.
func itemsMember(key string, arguments []string) Member {
	entries := make([]string, len(arguments))
	for i, argument := range arguments {
		id, amount, found := strings.Cut(argument, "=")
		if !found {
			amount = "1"
		}
		entries[i] = fmt.Sprintf("%s:%s", textMember("", id).Value, textMember("", amount).Value)
	}
	return Member{Key: key, Value: []byte("{" + strings.Join(entries, ",") + "}")}
}

// dataMember reads KEY=VALUE.
func dataMember(arguments []string) Member {
	entries := make([]string, len(arguments))
	for i, argument := range arguments {
		key, text, _ := strings.Cut(argument, "=")
		entries[i] = fmt.Sprintf("%s:%s", textMember("", key).Value, TypedValue(key, text))
	}
	return Member{Key: "data", Value: []byte("{" + strings.Join(entries, ",") + "}")}
}

// TypedValue returns the JSON of a value of a player's data as someone typed it. A display name is always text, and no
// value removes the key.
func TypedValue(key, text string) []byte {
	if key == NameKey && text != "" {
		return textMember(key, text).Value
	}
	return jsonMember(key, cmp.Or(text, "null")).Value
}

// jsonMember takes an argument as JSON or, if it is none, as text.
func jsonMember(key, text string) Member {
	if json.Valid([]byte(text)) {
		return Member{Key: key, Value: []byte(strings.TrimSpace(text))}
	}
	return textMember(key, text)
}

func textMember(key, text string) Member {
	value, _ := json.Marshal(text) // a string always encodes
	return Member{Key: key, Value: value}
}
